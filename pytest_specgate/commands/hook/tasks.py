"""The gate's result as fix tasks: plain text, worst first, enough to act on without a rerun."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from pytest_specgate.commands.hook.agents import MOST_CHARACTERS
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.gaps import Gap
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.changes.spec_change import wording
from specgate_analyzers.core.text import count, shorten
from specgate_analyzers.verdict.result import Result

_LONGEST_LINE = 400
_LONGEST_DETAILS = 1500
_TAKE_BACK = "take this edit back; if the person asked for it, leave it and say so"


@dataclass(frozen=True)
class FixTask:
    key: str  # the same for as long as the gap is the same
    headline: str
    parts: tuple[str, ...]  # the details of each of its findings, the most telling first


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
    """Within the agent's limit. Gaps are named first, then each gets its first details."""
    room = MOST_CHARACTERS - len(opening) - len(closing) - 100
    entries: list[str] = []
    for number, task in enumerate(tasks, 1):
        headline = shorten(f"{number}. {task.headline}", _LONGEST_LINE)
        # Where there are very many, half of the room is kept for the details of the first.
        if len("\n".join([*entries, headline])) > room // 2:
            break
        entries.append(headline)
    room -= len("\n".join(entries))
    depth = max((len(task.parts) for task in tasks), default=0) if in_full else 0
    for part, position in product(range(depth), range(len(entries))):
        text = "".join(tasks[position].parts[part : part + 1])
        if len(text) <= room:
            entries[position] += text
            room -= len(text)
    if left_out := len(tasks) - len(entries):
        entries.append(f"And {count(left_out, 'more gap')}.")
    return "\n\n".join(filter(None, (opening, "\n".join(entries), closing)))


def indented(*lines: str) -> str:
    text = "".join(f"\n   {shorten(_flat(line), _LONGEST_LINE)}" for line in lines)
    return shorten(text, _LONGEST_DETAILS)


def _task(gap: Gap) -> FixTask:
    parts = [part for part in gap.parts if part is gap or part.level == "error"]
    headline = f"{gap.subject}: {gap.message}" if gap.subject else gap.message
    key = " ".join(part.fingerprint or f"{part.test} {part.message}" for part in parts)
    return FixTask(key, one_line(headline), tuple(indented(*_lines(gap, part)) for part in parts))


def _lines(gap: Gap, part: Gap) -> Iterator[str]:
    if part is not gap:
        yield f"also: {part.message}"
    for place in gap.places_of(part):
        if mutant := part.mutant_at(place):
            yield f"{place}  with this fault:"
            yield from (f"  {line}" for line in small_diff(mutant))
        else:
            yield f"{place}  {place.text}"
    yield f"fix: {_TAKE_BACK if part.relaxes_the_gate else part.fix}"


def _flat(line: str) -> str:
    return f"  {one_line(line)}" if line.startswith("  ") else one_line(line)


def _rewordings(result: Result, former: Mapping[str, str]) -> Iterator[FixTask]:
    """Bending the spec to the code closes any gap, and the gate alone cannot tell it from work."""
    for judged in result.features:
        for criterion in judged.feature.criteria:
            was = former.get(criterion.key)
            if was is not None and was != wording(criterion):
                headline = f"{criterion.key}: the criterion was reworded while it had a gap"
                details = indented(f"{criterion.place}  it said: {was}", f"fix: {_TAKE_BACK}")
                yield FixTask(f"{criterion.key} {wording(criterion)}", headline, (details,))
