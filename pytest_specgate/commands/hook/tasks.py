"""The gate's result as fix tasks: plain text, worst first, enough to act on without a rerun."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_specgate.commands.hook.agents import MOST_CHARACTERS
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.gaps import Gap
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.changes.spec_change import wording
from specgate_analyzers.core.text import count, shorten
from specgate_analyzers.verdict.result import Result

_LONGEST_LINE = 400
_LONGEST_TASK = 1800
_TAKE_BACK = "take this edit back; if the person asked for it, leave it and say so"


@dataclass(frozen=True)
class FixTask:
    key: str  # the same for as long as the gap is the same
    headline: str
    details: tuple[str, ...]


def tasks_of(result: Result, former_wording: Mapping[str, str]) -> list[FixTask]:
    """Whatever relaxes the gate is a task too: only a person may accept that."""
    gaps = Overview(result).gaps
    tasks = list(_rewordings(result, former_wording))
    tasks += [_task(gap) for gap in gaps if gap.relaxes_the_gate]
    tasks += [_task(g) for g in gaps if g.level in ("error", "blocker") and not g.relaxes_the_gate]
    return tasks


def wording_of_gaps(result: Result) -> dict[str, str]:
    failing = {f.criterion_key for f in result.findings if f.fails}
    criteria = (each for judged in result.features for each in judged.feature.criteria)
    return {each.key: wording(each) for each in criteria if each.key in failing}


def listed(opening: str, tasks: Sequence[FixTask], closing: str, *, in_full: bool) -> str:
    """Within the agent's limit. Tasks that do not fit whole are named, and the rest counted."""
    headlines = [shorten(f"{n}. {task.headline}", _LONGEST_LINE) for n, task in enumerate(tasks, 1)]
    room = MOST_CHARACTERS - len(opening) - len(closing) - 100
    entries: list[str] = []
    for headline, task in zip(headlines, tasks, strict=True):
        whole = shorten("\n   ".join((headline, *task.details)), _LONGEST_TASK)
        in_full = in_full and len(whole) + 1 <= room
        entry = whole if in_full else headline
        if len(entry) + 1 > room:
            entries.append(f"And {count(len(tasks) - len(entries), 'more gap')}.")
            break
        entries.append(entry)
        room -= len(entry) + 1
    return "\n\n".join(filter(None, (opening, "\n".join(entries), closing)))


def _task(gap: Gap) -> FixTask:
    parts = [part for part in gap.parts if part is gap or part.level == "error"]
    details: list[str] = []
    for part in parts:
        if part is not gap:
            details.append(f"also: {part.message}")
        for place in gap.places_of(part):
            mutant = part.mutant_at(place)
            details.append(f"{place}  {'with this fault:' if mutant else place.text}")
            if mutant:
                details += [f"  {line}" for line in small_diff(mutant)]
        details.append(f"fix: {_TAKE_BACK if part.relaxes_the_gate else part.fix}")
    headline = f"{gap.subject}: {gap.message}" if gap.subject else gap.message
    key = " ".join(part.fingerprint or f"{part.test} {part.message}" for part in parts)
    lines = (shorten(_flat(line), _LONGEST_LINE) for line in details)
    return FixTask(key, one_line(headline), tuple(lines))


def _flat(line: str) -> str:
    return f"  {one_line(line)}" if line.startswith("  ") else one_line(line)


def _rewordings(result: Result, former: Mapping[str, str]) -> Iterator[FixTask]:
    """Bending the spec to the code closes any gap, and the gate alone cannot tell it from work."""
    for judged in result.features:
        for criterion in judged.feature.criteria:
            was = former.get(criterion.key)
            if was is not None and was != wording(criterion):
                headline = f"{criterion.key}: the criterion was reworded while it had a gap"
                details = (f"{criterion.place}  it said: {was}", f"fix: {_TAKE_BACK}")
                yield FixTask(f"{criterion.key} {wording(criterion)}", headline, details)
