"""The gaps, worst first, each once and with what to do."""

from collections.abc import Iterator, Sequence

from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.gaps import Gap, rules_sentence, top_gaps
from pytest_specgate.reports.validation.summary import LEVEL_MARKS, headline


def fix_tasks(gaps: Sequence[Gap], cite: md.Citer) -> str:
    """The ten worst that stop the merge are in view. Relaxations stand in the Summary."""
    open_gaps = [gap for gap in gaps if gap.level != "accepted" and not gap.relaxes_the_gate]
    top, rest = top_gaps([gap for gap in open_gaps if gap.level != "warning"])
    warnings = [gap for gap in open_gaps if gap.level == "warning"]
    parts = [_listed(top, 1, cite)]
    if rest:
        label = f"{len(rest)} more: {rules_sentence(rest)}"
        parts.append(md.fold(label, _listed(rest, len(top) + 1, cite)))
    if warnings:
        label = f"Warnings: {rules_sentence(warnings)}"
        parts.append(md.fold(label, _listed(warnings, len(top) + len(rest) + 1, cite)))
    return md.blocks(*parts)


def _listed(gaps: Sequence[Gap], first_rank: int, cite: md.Citer) -> str:
    tasks = []
    for rank, gap in enumerate(gaps, first_rank):
        number = f"{rank}. "
        head = f"{number}{LEVEL_MARKS[gap.level]} {headline(gap)} (`{gap.rules}`)"
        details = (" " * len(number) + line for line in _details(gap, cite))
        tasks.append("\n".join([head, *details]))
    return md.blocks(*tasks)


def _details(gap: Gap, cite: md.Citer) -> Iterator[str]:
    yield from _places_and_fix(gap, gap, cite)
    for part in gap.also:
        yield f"- **Also**: {md.prose(part.message)} (`{part.rules}`)"
        yield from (f"  {line}" for line in _places_and_fix(gap, part, cite))


def _places_and_fix(gap: Gap, part: Gap, cite: md.Citer) -> Iterator[str]:
    for place in gap.places_of(part):
        if result := part.mutant_at(place):
            yield f"- {cite(place)}, {md.code(result.mutant.name or result.mutant.id)}"
            yield from (f"  {line}" for line in md.diff(small_diff(result)).split("\n"))
        else:
            yield f"- {cite.quoting(place)}"
    yield f"- **Fix**: {md.prose(part.fix)}"
