"""How reports tell a challenged criterion from one that is only asserted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_specgate.reports.wording import STATUS_MEANINGS
from specgate_analyzers.judgement.model import Challenge, Judgement

LABELS: Mapping[str, str] = {"written": "challenged", "derived": "asserted, not challenged"}
MEANINGS: Mapping[str, str] = {
    "written": "its tests caught written faults for each of its promises",
    "derived": "written faults do not yet show that its tests guard each promise",
}
STATE_LABELS: Mapping[str, str] = {
    "caught": "caught",
    "survived": "got through",
    "broke-setup": "only broke set-up, which does not count",
    "stale": "stale, which does not count",
    "unmeasured": "not measured",
}


@dataclass(frozen=True)
class ChallengedPromise:
    text: str  # empty for the faults that quote no promise, as a stale one may
    challenges: tuple[Challenge, ...]


def challenges_by_promise(judgement: Judgement) -> list[ChallengedPromise]:
    promises = [
        ChallengedPromise(promise.text, tuple(c for c in judgement.challenges if n in c.promises))
        for n, promise in enumerate(judgement.outcome.promises)
    ]
    if others := tuple(each for each in judgement.challenges if not each.promises):
        promises.append(ChallengedPromise("", others))
    return promises


def legend(judgements: Sequence[Judgement]) -> list[tuple[str, str]]:
    """The statuses and backings that occur, each with its meaning."""
    statuses = {each.status for each in judgements}
    backings = {each.backing for each in judgements}
    words: list[tuple[str, str]] = [pair for pair in STATUS_MEANINGS.items() if pair[0] in statuses]
    return words + [(LABELS[name], MEANINGS[name]) for name in LABELS if name in backings]


def next_step(judgements: Sequence[Judgement]) -> str:
    """Empty where no covered criterion waits for written faults."""
    asserted = sum(each.backing == "derived" and each.criterion.gates for each in judgements)
    if not asserted:
        return ""
    them = "it" if asserted == 1 else "them"
    advice = f"run `pytest-specgate challenge` to write faults for {them}"
    return f"{asserted} {LABELS['derived']}: {advice}"
