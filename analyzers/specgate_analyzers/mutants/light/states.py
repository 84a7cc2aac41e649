"""Trigger mutants for a guard: the code misses the state that the trigger names.

A survivor here is an error, so each guard must be tied both to the trigger and to the result.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from specgate_analyzers.mutants.light.attack import Attack, grouped
from specgate_analyzers.mutants.light.codebase import Site
from specgate_analyzers.mutants.light.guards import Atom, Guard, key_name, reads
from specgate_analyzers.mutants.light.outcome import Outcomes
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.words import words, words_in
from specgate_analyzers.mutants.model import Mutant

_Found = Iterator[tuple[str, Mutant | None]]  # by the word that ties it to the trigger
_OPERATOR = "trigger-guard"
_ADJECTIVE = re.compile(r"(?i)^_*(?:is|has)_|(?:[^e]ed|ive|able|frozen|due|urgent|done|paid)$")


def state_attacks(reach: Reach, guards: Sequence[Guard], outcomes: Outcomes) -> list[Attack]:
    outcome = reach.judgement.outcome
    guards = [guard for guard in guards if guard.passing is None]
    if outcome.vague or outcome.foreign:
        return []
    if not (reach.wording.refuses or reach.has_values):
        found = (each for guard in guards for each in _affirmed(reach, guard))
        return [] if outcome.bare_success else grouped("trigger", found)
    causes = [guard for guard in guards if outcomes.anchors.intersection(guard.branches)]
    found = (each for guard in causes for each in _cause(reach, guard, outcomes))
    return grouped("trigger", found) or grouped("trigger", _untried(reach, causes, outcomes))


def _cause(reach: Reach, guard: Guard, outcomes: Outcomes) -> _Found:
    """The guard that led to the stated result is sent the other way."""
    led = bool(outcomes.anchors.intersection(guard.branch(True)))
    named = _named_atoms(reach, guard)
    if not named or outcomes.gives(guard.branch(not led)):
        return
    # Of `user is None or not verify(password)`, only the part that the trigger speaks of.
    others = [node for atom in guard.atoms if atom is not named[0] for node in reads(atom.node)]
    own = {ast.dump(node) for node in reads(named[0].node)} - set(map(ast.dump, others))
    node, value = guard.test, not led
    if len(named) == 1 and own:
        node, value = named[0].node, named[0].sign != led
    if not (guard.exit and guard.is_asked_again(node)):
        yield "its condition", guard.forcing(node, value, _OPERATOR)


def _named_atoms(reach: Reach, guard: Guard) -> list[Atom]:
    """A criterion names its user or order whatever it is about, so `user is None` needs more."""
    return [
        atom
        for atom in guard.atoms
        if any(map(reach.wording.names, guard.subjects(atom)))
        and (reach.wording.lacks or not atom.is_presence or _is_state(reach, atom))
    ]


def _untried(reach: Reach, causes: Sequence[Guard], outcomes: Outcomes) -> _Found:
    """The tests got the stated error from one guard, but the trigger names another."""
    if not (reach.wording.refuses and causes) or any(_named_atoms(reach, g) for g in causes):
        return
    by_lookup = all(atom.is_lookup for guard in causes for atom in guard.atoms)
    wrong_input = by_lookup and reach.wording.mismatches and not reach.wording.lacks
    for function in reach.functions:
        for node in ast.walk(function.node):
            if not isinstance(node, ast.If) or not function.source.is_mutable(node):
                continue
            guard = Guard(Site(function.source, node), node.test, frozenset())
            if not (
                reach.ran.isdisjoint(guard.branch(True)) and outcomes.gives(guard.branch(True))
            ):
                continue
            for atom in _named_atoms(reach, guard):
                stated = _is_state(reach, atom) and atom.shows_state
                if stated or (wrong_input and atom.is_mismatch):
                    yield "its condition", guard.forcing(atom.node, not atom.sign, _OPERATOR)


def _affirmed(reach: Reach, guard: Guard) -> _Found:
    """For a result in prose: the code does not see a state that the trigger affirms."""
    if isinstance(guard.exit, ast.Return) and guard.is_asked_again(guard.test):
        return
    governed = [site.node for site in guard.branches] or [guard.statement.node]
    inside = words_in(node for part in governed for node in ast.walk(part))
    # A word of the trigger ties nothing: the criterion's noun is all over its code.
    tied = bool(inside & words(reach.wording.result) - words(reach.wording.trigger))
    decides = guard.exit is not None and reach.function_name(guard.statement) in reach.mentioned
    for atom in guard.atoms:
        if atom.state and reach.wording.affirms(atom.state[0]):
            met = atom.shows_state in guard.ran
            if (met and (tied or decides)) or (tied and _is_state(reach, atom)):
                yield f"`{atom.state[0]}`", guard.forcing(atom.node, not atom.state[1], _OPERATOR)


def _is_state(reach: Reach, atom: Atom) -> bool:
    """Whether the trigger affirms a quality that the atom asks for, as `locked` or `== "paid"`."""
    if atom.state is None or not reach.wording.affirms(atom.state[0]):
        return False
    compared = isinstance(atom.node, ast.Compare) and key_name(atom.node.left) != atom.state[0]
    return compared or bool(_ADJECTIVE.search(atom.state[0]))
