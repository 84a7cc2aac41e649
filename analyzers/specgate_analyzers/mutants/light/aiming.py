"""Gathers the attacks on every criterion into one list of mutants."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.light.arguments import argument_attacks
from specgate_analyzers.mutants.light.attack import Attack
from specgate_analyzers.mutants.light.codebase import Codebase
from specgate_analyzers.mutants.light.effects import effect_attacks
from specgate_analyzers.mutants.light.filters import filter_attacks
from specgate_analyzers.mutants.light.general import general_mutants
from specgate_analyzers.mutants.light.guards import guards
from specgate_analyzers.mutants.light.leaves import Leaves
from specgate_analyzers.mutants.light.limits import Limits
from specgate_analyzers.mutants.light.mentions import TestCode
from specgate_analyzers.mutants.light.outcome import Outcomes
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.states import state_attacks
from specgate_analyzers.mutants.model import Aim, Mutant

_ROLE_ORDER = ("outcome", "trigger", "general")


def aimed_mutants(
    code: Codebase, judgements: Sequence[Judgement], checks: Mapping[str, TestChecks]
) -> tuple[Mutant, ...]:
    tests, leaves, limits = TestCode(code.tree), Leaves(code), Limits(code)
    ranked = []
    for judgement in judgements:
        criterion = judgement.criterion
        reach = Reach(code, judgement, checks, tests.mentions(judgement.tests))
        for turn, attack in enumerate(_attacks(reach, leaves, limits)):
            aim = Aim(criterion.key, attack.role, attack.target, len(attack.mutants))
            can_fail = criterion.gates and (criterion.critical or attack.role != "general")
            for mutant in attack.mutants:
                changed = mutant.line in code.changed.get(mutant.file, ())
                rank = (
                    not can_fail,
                    not criterion.critical,
                    not changed,
                    _ROLE_ORDER.index(aim.role),
                    turn,
                )
                ranked.append((rank, mutant, aim))
    chosen: dict[str, Mutant] = {}
    aims = defaultdict(list)
    for _, mutant, aim in sorted(ranked, key=lambda entry: entry[0]):
        chosen.setdefault(mutant.id, mutant)
        aims[mutant.id].append(aim)
    return tuple(
        replace(each, aims=tuple(dict.fromkeys(aims[each.id]))) for each in chosen.values()
    )


def _attacks(reach: Reach, leaves: Leaves, limits: Limits) -> Iterator[Attack]:
    outcomes = Outcomes(reach, leaves)
    conditions = list(guards(reach, reach.actions))
    triggers = (
        *limits.attacks(reach, outcomes.anchors),
        *argument_attacks(reach, conditions),
        *filter_attacks(reach, conditions),
        *state_attacks(reach, conditions, outcomes),
    )
    by_target: dict[str, Attack] = {}
    for attack in triggers:
        by_target.setdefault(attack.target, attack)
    aimed = [*outcomes.attacks(), *effect_attacks(reach), *by_target.values()]
    yield from aimed
    taken = {mutant.id for attack in aimed for mutant in attack.mutants}
    for mutant in general_mutants(reach, conditions, outcomes, taken):
        yield Attack("general", "", (mutant,))
