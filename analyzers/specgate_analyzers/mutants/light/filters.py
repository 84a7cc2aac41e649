"""Trigger mutants for a filter: it lets through what the criterion says it leaves out."""

import ast
from collections.abc import Iterator, Sequence

from specgate_analyzers.mutants.light.attack import Attack, grouped
from specgate_analyzers.mutants.light.guards import Guard, narrows, reads
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.words import words
from specgate_analyzers.mutants.model import Mutant

_OPERATOR = "trigger-filter"


def filter_attacks(reach: Reach, guards: Sequence[Guard]) -> list[Attack]:
    if not (reach.wording.selects or reach.wording.lists) or reach.wording.refuses:
        return []
    filters = [guard for guard in guards if guard.passing is not None]
    named = (each for guard in filters for each in _named(reach, guard))
    unnamed = (*_any(reach, filters), *_switched_on(guards)) if reach.wording.selects else ()
    return grouped("trigger", named) or grouped("trigger", unnamed)


def _named(reach: Reach, guard: Guard) -> Iterator[tuple[str, Mutant | None]]:
    wording = reach.wording
    for atom in guard.atoms:
        if atom.is_presence:
            continue  # asks whether there is a filter at all
        subjects = guard.subjects(atom)
        said = [name for name in subjects if words(name) and words(name) <= words(wording.result)]
        if wording.selects:
            names = [*filter(wording.affirms, subjects), *said]
        else:
            is_asserted = reach.function_name(guard.statement) in reach.observed
            names = [name for name in subjects if is_asserted and wording.sets_apart(name)]
        for name in names[:1]:
            yield f"`{name}`", guard.forcing(atom.node, atom.sign == guard.passing, _OPERATOR)


def _any(reach: Reach, filters: Sequence[Guard]) -> Iterator[tuple[str, Mutant | None]]:
    """The criterion puts it in other words than the code, but one of the filters must matter."""
    if any(
        reach.function_name(guard.statement) in reach.observed
        and any(isinstance(node, ast.Attribute | ast.Subscript) for node in reads(guard.test))
        for guard in filters
    ):
        for guard in filters:
            yield "a filter", guard.forcing(guard.test, bool(guard.passing), _OPERATOR)


def _switched_on(guards: Sequence[Guard]) -> Iterator[tuple[str, Mutant | None]]:
    """An optional filter that the tests asked for, as in `if status is not None:`."""
    for guard in guards:
        asked = True in guard.ran and all(a.is_presence and a.shows_state for a in guard.atoms)
        inside = (node for site in guard.branch(True) for node in ast.walk(site.node))
        if asked and any(map(narrows, inside)):
            yield "a filter", guard.forcing(guard.test, False, _OPERATOR)
