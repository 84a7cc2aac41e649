"""Trigger mutants for a guard or a filter: the code misses the state that the trigger names.

A survivor here is an error, so each must be tied both to the trigger's words and to the result.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgate_analyzers.mutants.light.attack import Attack, attacks
from specgate_analyzers.mutants.light.codebase import Site
from specgate_analyzers.mutants.light.guards import Atom, Guard, key_name, reads
from specgate_analyzers.mutants.light.outcome import Outcomes
from specgate_analyzers.mutants.light.reach import Reach, Statement
from specgate_analyzers.mutants.light.words import words, words_in
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.operators import forced

_Found = Iterator[tuple[str, Mutant | None]]  # by the word that ties it to the trigger


def guard_attacks(
    reach: Reach, guards: Sequence[Guard], outcomes: Outcomes, anchors: set[Statement]
) -> Iterator[Attack]:
    by_target = defaultdict(list)
    for guard in guards:
        if guard.passing is not None:
            found = _filter(reach, guard)
        elif reach.wording.refuses or reach.has_values:
            found = _cause(reach, guard, anchors)
        else:
            found = _state(reach, guard)
        for target, mutant in found:
            by_target[target].append(mutant)
    if not by_target:
        for target, mutant in (
            *_any_filter(reach, guards),
            *_untried(reach, guards, outcomes, anchors),
        ):
            by_target[target].append(mutant)
    for target, mutants in by_target.items():
        yield from attacks("trigger", target, mutants)


def _mutant(
    guard: Guard, node: ast.expr, value: bool, operator: str = "trigger-guard"
) -> Mutant | None:
    return guard.source.mutant(replace(forced(guard.source, node, value), operator=operator))


def _subjects(guard: Guard, atom: Atom) -> list[str]:
    """The names that an atom is about, less the variable of the loop that it stands in."""
    loops = (
        n for n in guard.source.ancestors(atom.node) if isinstance(n, ast.For | ast.comprehension)
    )
    items = {n.id for loop in loops for n in ast.walk(loop.target) if isinstance(n, ast.Name)}
    names = [key_name(node) for node in reads(atom.node)]
    stated = [atom.state[0]] if atom.state else []
    return [name for name in dict.fromkeys((*stated, *names)) if name not in items]


def _filter(reach: Reach, guard: Guard) -> _Found:
    """A filter lets through what the criterion says it leaves out."""
    wording = reach.wording
    if not wording.selects or wording.refuses:
        return
    for atom in guard.atoms:
        if isinstance(atom.node, ast.Name) or _is_unset_check(atom):
            continue  # asks whether there is a filter at all
        said = (n for n in _subjects(guard, atom) if words(n) and words(n) <= words(wording.result))
        named = (name for name in _subjects(guard, atom) if wording.affirms(name))
        if name := next(named, None) or next(said, None):
            yield (
                f"`{name}`",
                _mutant(guard, atom.node, atom.sign == guard.passing, "trigger-filter"),
            )


def _is_unset_check(atom: Atom) -> bool:
    node = atom.node
    return (
        isinstance(node, ast.Compare)
        and isinstance(node.left, ast.Name)
        and isinstance(node.ops[0], ast.Is | ast.IsNot)
    )


def _any_filter(reach: Reach, guards: Sequence[Guard]) -> _Found:
    """The criterion says "only", in other words than the code's: some filter must matter."""
    filters = [guard for guard in guards if guard.passing is not None]
    observed = any(reach.function_name(guard.statement) in reach.observed for guard in filters)
    if reach.wording.selects and observed and not reach.wording.refuses:
        for guard in filters:
            yield "a filter", _mutant(guard, guard.test, bool(guard.passing), "trigger-filter")


def _cause(reach: Reach, guard: Guard, anchors: set[Statement]) -> _Found:
    """The guard that led to the stated result is sent the other way."""
    taken = [value for value in (True, False) if anchors.intersection(guard.branch(value))]
    if len(taken) != 1 or (guard.exit and guard.is_asked_again):
        return
    if any(reach.wording.names(name) for atom in guard.atoms for name in _subjects(guard, atom)):
        yield "its trigger", _mutant(guard, guard.test, not taken[0])


def _state(reach: Reach, guard: Guard) -> _Found:
    """For a result in prose: the code does not see a state that the trigger affirms."""
    if reach.judgement.outcome.foreign or reach.judgement.outcome.bare_success or guard.is_shortcut:
        return
    governed = [site.node for value in (True, False) for site in guard.branch(value)]
    inside = words_in(
        node for part in governed or [guard.statement.node] for node in ast.walk(part)
    )
    decides = guard.exit is not None and reach.function_name(guard.statement) in reach.mentioned
    # A word of the trigger ties nothing: the criterion's noun is all over its code.
    if not (decides or inside & words(reach.wording.result) - words(reach.wording.trigger)):
        return
    for atom in guard.atoms:
        if _affirmed_state(reach, guard, atom) and atom.state:
            name, value = atom.state
            yield f"`{name}`", _mutant(guard, atom.node, not value)


def _affirmed_state(reach: Reach, guard: Guard, atom: Atom) -> bool:
    if atom.state is None or not reach.wording.affirms(atom.state[0]):
        return False
    # `if order:` and `if order is None:` ask whether a thing is there, which the words cannot tell.
    subject = atom.node.left if isinstance(atom.node, ast.Compare) else atom.node
    is_presence = key_name(subject) == atom.state[0] and not _is_adjective(atom.state[0])
    return not is_presence or (
        atom.state[1] == atom.sign and guard.ran == {True} and not guard.exit
    )


def _is_adjective(name: str) -> bool:
    plain = name.lstrip("_")
    return plain.startswith(("is_", "has_")) or plain.endswith(
        ("ed", "ive", "ble", "ent", "frozen", "due")
    )


def _untried(
    reach: Reach, guards: Sequence[Guard], outcomes: Outcomes, anchors: set[Statement]
) -> _Found:
    """The tests got the stated error from one guard, but the trigger names another."""
    causes = [guard for guard in guards if anchors.intersection(guard.branch(True))]
    said = words(reach.judgement.criterion.text)
    if not (reach.wording.refuses and causes) or reach.judgement.outcome.foreign:
        return
    if any(
        words(name) & said
        for g in causes
        for atom in g.atoms
        for name in _subjects(g, atom)
        if not _is_actor(g, name)
    ):
        return
    for function in reach.functions:
        for node in ast.walk(function.node):
            if not isinstance(node, ast.If) or not function.source.is_mutable(node):
                continue
            guard = Guard(Site(function.source, node), node.test, frozenset())
            if reach.ran.isdisjoint(guard.branch(True)) and outcomes.gives(guard.branch(True)):
                for atom in guard.atoms:
                    if (
                        atom.state
                        and atom.state[1] == atom.sign
                        and _affirmed_state(reach, guard, atom)
                    ):
                        yield f"`{atom.state[0]}`", _mutant(guard, atom.node, not atom.sign)


def _is_actor(guard: Guard, name: str) -> bool:
    """`user` in `if user is None`: a criterion names it whatever it is about."""
    return any(_is_unset_check(atom) and atom.state == (name, False) for atom in guard.atoms)
