"""General mutants: everyday faults, on the lines that matter most to a criterion."""

import ast
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from specgate_analyzers.mutants.light.codebase import Site
from specgate_analyzers.mutants.light.faults import faults, off_by_one
from specgate_analyzers.mutants.light.guards import Guard
from specgate_analyzers.mutants.light.outcome import Outcomes
from specgate_analyzers.mutants.light.reach import Reach, Statement
from specgate_analyzers.mutants.light.words import words, words_in
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.syntax import header, is_constructor, last_name

USUAL_COUNT = 3
CRITICAL_COUNT = 5
_MOST_STATEMENTS = 12  # whose faults are made and compared
# Each fault that shares its statement, or its kind, with one already chosen is worth less.
_SAME_STATEMENT, _SAME_KIND = 0.55, 0.75
# Of the best fault's worth. Without outcome and trigger mutants, these alone can back a criterion.
_LEAST_SHARE, _LEAST_SHARE_BESIDE_OTHERS = 0.2, 0.35


@dataclass(frozen=True)
class _Candidate:
    site: Statement
    mutant: Mutant
    worth: float
    changed: bool


def general_mutants(
    reach: Reach,
    guards: Sequence[Guard],
    outcomes: Outcomes,
    taken: set[str],
) -> list[Mutant]:
    """`taken` holds the IDs of the criterion's outcome and trigger mutants."""
    critical = reach.judgement.criterion.critical
    # An error that a library raises: whatever else of the project ran has no part in it.
    from_library = (
        reach.wording.refuses and reach.has_values and not (outcomes.anchors or outcomes.hits)
    )
    if from_library and not critical:
        return []
    found = list(_candidates(reach, guards, outcomes))
    candidates = [each for each in found if each.mutant.id not in taken]
    if not critical:
        share = _LEAST_SHARE_BESIDE_OTHERS if taken else _LEAST_SHARE
        least = share * max((each.worth for each in found), default=0)
        worthwhile = [each for each in candidates if each.worth >= least or each.changed]
        return _varied(worthwhile, USUAL_COUNT)
    aside = _onlookers(reach, outcomes)
    own = [guard for guard in guards if reach.function_name(guard.statement) not in aside]
    branches = [mutant for mutant in _every_branch(own) if mutant.id not in taken]
    others = [
        each
        for each in candidates
        if each.site in reach.acted
        and each.mutant.operator not in ("condition", "boundary")
        and reach.function_name(each.site) not in aside
    ]
    count = max(CRITICAL_COUNT - len(branches), USUAL_COUNT)
    return branches + _varied(others if branches else others or candidates, count)


def _onlookers(reach: Reach, outcomes: Outcomes) -> set[str]:
    """The functions that the tests call only to look at the state that the action left."""
    names = {function.node.name for function in reach.functions}
    anchored = set(map(reach.function_name, outcomes.anchors))
    acting = {name for name in names if name in anchored or reach.wording.names(name)}
    acting = acting or (names & reach.mentioned) - reach.observed
    called = {last_name(node) for site in reach.actions for node in header(site.node)}
    return (names & reach.observed) - acting - called if acting else set()


def _every_branch(guards: Sequence[Guard]) -> Iterator[Mutant]:
    for guard in guards:
        for value in (False, True):
            endless = value and isinstance(guard.owner, ast.While)
            if not (endless or (guard.is_shortcut and not value)):
                yield from filter(None, [guard.forcing(guard.test, value)])
        for atom in guard.atoms:
            yield from filter(None, map(guard.source.mutant, off_by_one(guard.source, atom.node)))


def _candidates(reach: Reach, guards: Sequence[Guard], outcomes: Outcomes) -> Iterator[_Candidate]:
    anchors = outcomes.anchors
    deciding = {g.statement for g in guards if anchors.intersection(g.branches)}
    weights = {
        site: weight
        for site in filter(reach.may_mutate, reach.statements)
        if (weight := _weight(reach, site, site in anchors or site in deciding))
    }
    guard_at = {guard.test: guard for guard in guards}
    found = 0
    for site in sorted(weights, key=lambda site: (not _is_changed(reach, site), -weights[site])):
        changed = _is_changed(reach, site)
        made = [(site.source.mutant(edit), share) for edit, share in faults(reach, site, guard_at)]
        made.extend((hit.mutant, 1.0) for hit in outcomes.hits if hit.origin == site)
        yield from (_Candidate(site, m, weights[site] * share, changed) for m, share in made if m)
        found += bool(made)
        if found == _MOST_STATEMENTS:
            return


def _weight(reach: Reach, site: Statement, is_anchor: bool) -> float:
    """How much a statement has to do with the criterion; 0 for plumbing that every test runs."""
    function, wording = reach.function_name(site), reach.wording
    own_words = words_in(header(site.node))
    in_result = len(own_words & words(wording.result))
    in_name = bool(words(function) & (words(wording.result) | words(wording.trigger)))
    observed, called = function in reach.observed, function in reach.mentioned
    acted = site in reach.acted
    everywhere = reach.code.runners[site] > max(0.6 * reach.code.test_count, reach.test_count + 3)
    tied = is_anchor or in_result or in_name or observed or (called and acted)
    if not tied and (everywhere or not acted) and not reach.judgement.criterion.critical:
        return 0 if reach.has_values else 0.01
    weight = 0.1 + math.sqrt(reach.specificity(site))
    ties = is_anchor + 0.5 * min(in_result, 2) + 0.4 * (in_name + observed) + 0.2 * called
    weight *= 1 + ties
    weight *= 1 + 0.5 * sum(bool(words(function) & topic) for topic in reach.topics)
    if is_constructor(function) and not is_anchor:
        weight *= 0.5 if in_result else 0.15
    return weight if acted else weight * 0.3


def _is_changed(reach: Reach, site: Site[ast.stmt]) -> bool:
    changed = reach.code.changed.get(site.source.name, frozenset())
    return site in reach.acted and site.source.touches(site.node, changed)


def _varied(candidates: Sequence[_Candidate], count: int) -> list[Mutant]:
    left = list({each.mutant.id: each for each in candidates}.values())
    chosen: list[Mutant] = []
    used: Counter[object] = Counter()

    def rank(each: _Candidate) -> tuple[bool, float]:
        repeats = _SAME_STATEMENT ** used[each.site] * _SAME_KIND ** used[each.mutant.operator]
        # The last pick is free of the change, which may have nothing to do with this criterion.
        return each.changed and len(chosen) < count - 1, each.worth * repeats

    while left and len(chosen) < count:
        best = max(left, key=rank)
        left.remove(best)
        chosen.append(best.mutant)
        used.update((best.site, best.mutant.operator))
    return chosen
