"""The condition that the trigger names no longer leads to the stated result.

It must be the one that gave that result in the tests, or one that would give it and never ran.
"""

import ast
from collections.abc import Iterator, Sequence

from specgate_analyzers.mutants.light.attack import Attack, attack, quoted
from specgate_analyzers.mutants.light.codebase import InFile
from specgate_analyzers.mutants.light.guards import Atom, Guard, guards_of, key_name, reads
from specgate_analyzers.mutants.light.names import is_named, stems
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.stated_values import stated_values_of
from specgate_analyzers.mutants.model import Mutant

_OPERATOR = "trigger-guard"
_ADVICE = (
    "use input that meets this condition and has no other reason for the result, "
    "and assert what depends on it"
)
_ADJECTIVE_ENDINGS = ("ed", "ive", "able", "frozen", "due", "urgent", "done", "paid")


def attacks(reach: Reach) -> Iterator[Attack]:
    outcome, meaning = reach.judgement.outcome, reach.meaning
    if outcome.vague or outcome.foreign or not (meaning.refuses or outcome.basis == "values"):
        return
    anchors = stated_values_of(reach).anchors
    causes = [
        guard
        for guard in guards_of(reach)
        if guard.passing is None and anchors.intersection(guard.branches)
    ]
    mutants = [mutant for guard in causes for mutant in _turned(reach, guard)]
    target = quoted(meaning.trigger.text)
    yield from attack("trigger", target, _ADVICE, mutants or _untried(reach, causes))


def _turned(reach: Reach, guard: Guard) -> Iterator[Mutant | None]:
    """The guard that led to the stated result is sent the other way."""
    stated = stated_values_of(reach)
    led = bool(stated.anchors.intersection(guard.branch(True)))
    named = _named_atoms(reach, guard)
    if not named or stated.gives(guard.branch(not led)):
        return
    # Of `user is None or not verify(password)`, only the part that the trigger speaks of.
    others = [node for atom in guard.atoms if atom is not named[0] for node in reads(atom.node)]
    own = {ast.dump(node) for node in reads(named[0].node)} - set(map(ast.dump, others))
    node, value = guard.test, not led
    if len(named) == 1 and own:
        node, value = named[0].node, named[0].sign != led
    if not (guard.exit and guard.is_asked_again(node)):
        yield guard.forcing(node, value, _OPERATOR)


def _untried(reach: Reach, causes: Sequence[Guard]) -> Iterator[Mutant | None]:
    """The tests got the stated error from one guard, but the trigger names another."""
    if not (reach.meaning.refuses and causes) or any(_named_atoms(reach, g) for g in causes):
        return
    trigger, stated = reach.meaning.trigger, stated_values_of(reach)
    by_lookup = all(atom.is_lookup for guard in causes for atom in guard.atoms)
    wrong_input = by_lookup and trigger.mismatches and not trigger.lacks
    for function in reach.functions:
        for node in ast.walk(function.node):
            if not isinstance(node, ast.If) or not function.source.is_mutable(node):
                continue
            guard = Guard(InFile(function.source, node), node.test, frozenset())
            if not reach.ran.isdisjoint(guard.branch(True)) or not stated.gives(guard.branch(True)):
                continue
            for atom in _named_atoms(reach, guard):
                is_stated = _is_state(reach, atom) and atom.shows_state
                if is_stated or (wrong_input and atom.is_mismatch):
                    yield guard.forcing(atom.node, not atom.sign, _OPERATOR)


def _named_atoms(reach: Reach, guard: Guard) -> list[Atom]:
    """A criterion names its user or order whatever it is about, so `user is None` needs more."""
    trigger = reach.meaning.trigger
    return [
        atom
        for atom in guard.atoms
        if any(is_named(name, trigger.stems) for name in guard.subjects(atom))
        and (trigger.lacks or not atom.is_presence or _is_state(reach, atom))
    ]


def _is_state(reach: Reach, atom: Atom) -> bool:
    """Whether the trigger affirms a quality that the atom asks for, as `locked` or `== "paid"`."""
    if atom.state is None or not reach.meaning.trigger.affirms(stems(atom.state[0])):
        return False
    name = atom.state[0]
    if isinstance(atom.node, ast.Compare) and key_name(atom.node.left) != name:
        return True
    return name.lstrip("_").startswith(("is_", "has_")) or name.endswith(_ADJECTIVE_ENDINGS)
