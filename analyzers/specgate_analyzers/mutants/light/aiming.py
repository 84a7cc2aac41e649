"""Gathers the attacks on every criterion into one list of mutants."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.discovery import modules_in
from specgate_analyzers.mutants.light import probes
from specgate_analyzers.mutants.light.attack import Attack
from specgate_analyzers.mutants.light.codebase import Codebase
from specgate_analyzers.mutants.light.emptying import emptying
from specgate_analyzers.mutants.light.general import general_attacks
from specgate_analyzers.mutants.light.mentions import TestCode
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.model import Aim, Mutant, Role, Scope, is_covered_so_far

_log = logging.getLogger(__name__)


def aimed_mutants(
    code: Codebase, judgements: Sequence[Judgement], checks: Mapping[str, TestChecks]
) -> tuple[Mutant, ...]:
    """One for each aim, so an ID may repeat. Those that can fail the run come first."""
    tests = TestCode(code.tree)
    ranked = []
    for judgement in judgements:
        criterion = judgement.criterion
        reach = Reach(code, judgement, checks, tests.mentions(judgement.tests))
        for turn, (aim, attack) in enumerate(_aims(reach)):
            is_warning = aim.tie == "words" and not criterion.critical
            for mutant in attack.mutants:
                rank = (
                    is_warning or not criterion.gates,
                    not criterion.critical,
                    mutant.line not in code.changed.get(mutant.file, ()),
                    get_args(Role).index(aim.role),
                    turn,
                )
                scope = _scope(aim, criterion.critical)
                ranked.append((rank, replace(mutant, aims=(aim,), scope=scope)))
    return tuple(mutant for _, mutant in sorted(ranked, key=lambda entry: entry[0]))


def _aims(reach: Reach) -> list[tuple[Aim, Attack]]:
    key = reach.judgement.criterion.key
    aims: list[tuple[Aim, Attack]] = []
    for origin, attack in _attacks(reach):
        observe = attack.role != "general"
        rivals = len(attack.mutants)
        aim = Aim(key, attack.role, attack.target, rivals, observe, attack.tie, attack.advice)
        ids = {mutant.id for mutant in attack.mutants}
        # The weighing finds rivals by their aim, so no two attacks may share one.
        if any(ids == {m.id for m in a.mutants} or (observe and aim == other) for other, a in aims):
            continue
        aims.append((aim, attack))
        for mutant in attack.mutants:
            why = attack.target or "code that its tests run"
            place = f"{mutant.file}:{mutant.line}"
            _log.debug("%s: %s, for %s, at %s: %s", key, origin, why, place, mutant.description)
    if not aims:
        _log.debug("%s: no fault, in %d statements that its tests run", key, len(reach.statements))
    return aims


def _attacks(reach: Reach) -> Iterator[tuple[str, Attack]]:
    """Each with the name of what made it."""
    aimed: list[Attack] = []
    for probe in modules_in(probes.__name__):
        for attack in probe.attacks(reach):
            aimed.append(attack)
            yield probe.__name__.rpartition(".")[2], attack
    # The others only tell whether a criterion may stay covered.
    if is_covered_so_far(reach.judgement):
        yield from (("emptying", attack) for attack in emptying(reach, aimed))
        yield from (("general", attack) for attack in general_attacks(reach, aimed))


def _scope(aim: Aim, critical: bool) -> Scope:
    if aim.tie != "words":
        return "linked"
    return "suite" if critical else "reaching"
