"""The section that shows, for each promise, its written faults and what caught them."""

from collections.abc import Sequence

from pytest_specgate.reports import backing
from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.overview import Overview
from specgate_analyzers.core.text import count
from specgate_analyzers.judgement.model import Challenge, Judgement

_MARKS = {"caught": "✅", "survived": "❌"}


def promises_and_faults(judgements: Sequence[Judgement], overview: Overview, cite: md.Citer) -> str:
    """A criterion with a fault that asks for work is in view, and the others are folded."""
    in_view, folded = [], []
    for judgement in judgements:
        if judgement.status == "deferred" or not backing.challenges_by_promise(judgement):
            continue
        block = _criterion(judgement, overview, cite)
        if any(each.state not in ("caught", "unmeasured") for each in judgement.challenges):
            in_view.append(block)
        elif judgement.challenges or judgement.criterion.gates:
            folded.append(block)
    if not folded:
        return md.blocks(*in_view)
    criteria = count(len(folded), "criterion", "criteria")
    label = f"The promises of {criteria}"
    return md.blocks(*in_view, md.fold(label, md.blocks(*folded)))


def _criterion(judgement: Judgement, overview: Overview, cite: md.Citer) -> str:
    criterion = judgement.criterion
    standing = backing.LABELS.get(judgement.backing, judgement.status)
    lines = []
    for promise in backing.challenges_by_promise(judgement):
        words = f"“{md.prose(promise.text)}”" if promise.text else "Faults that quote no promise"
        lines.append(f"- {words}" if promise.challenges else f"- {words}: no fault yet")
        for challenge in promise.challenges:
            lines.append(f"  - {_challenge(challenge, cite)}")
            result = overview.mutant_named(challenge.mutant)
            if result and challenge.state == "survived":
                lines += [f"    {line}" for line in md.diff(small_diff(result)).split("\n")]
    return md.blocks(f"**{cite(criterion.place, criterion.id)}**: {standing}", "\n".join(lines))


def _challenge(challenge: Challenge, cite: md.Citer) -> str:
    state = backing.STATE_LABELS[challenge.state]
    if challenge.state == "caught" and challenge.caught_by:
        state += f" by {cite.quoting(challenge.caught_by.place)}"
    if challenge.note:
        state += f" ({md.prose(challenge.note)})"
    name = cite(challenge.place, challenge.name)
    return f"{_MARKS.get(challenge.state, '⚠️')} {name}, {md.prose(challenge.why)}: {state}"
