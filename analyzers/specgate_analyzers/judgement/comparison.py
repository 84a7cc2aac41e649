"""Compares what the passed tests of one criterion assert with what the spec says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.records import function_id
from specgate_analyzers.judgement.assertions import Asserted, assertions_of
from specgate_analyzers.judgement.matching import asserting, denies
from specgate_analyzers.judgement.model import Evidence
from specgate_analyzers.judgement.shortfalls import Shortfall, shortfalls_of
from specgate_analyzers.judgement.state import StateReads, state_reads
from specgate_analyzers.promises.codes import is_success_code
from specgate_analyzers.promises.model import Expected, Outcome


@dataclass(frozen=True)
class OutcomeComparison:
    evidence: tuple[Evidence, ...]  # those that assert the spec's values come first
    assertions: tuple[Asserted, ...]  # what that evidence asserts
    shortfalls: tuple[Shortfall, ...]
    unchecked_state: bool  # the spec says that some state is unchanged, and no test reads it
    early_read: Asserted | None  # the state is read only from an object fetched before the action
    only_success: bool  # nothing but a success code is asserted, and the spec asks for more
    excused: frozenset[str]  # tests whose weak-looking check is the one that the spec asks for
    uncompared: tuple[Expected, ...]  # the notes that no test asserts

    @property
    def is_unmatched(self) -> bool:
        return self.unchecked_state or any(not each.doubtful for each in self.shortfalls)

    @property
    def is_shallow(self) -> bool:
        contradicted = any(each.conflicting for each in self.shortfalls)
        return not contradicted and (self.only_success or not self.evidence)


class Comparer:
    """Holds what each test checked, taken apart once however many criteria it is linked to."""

    def __init__(self, checks: Mapping[str, TestChecks]) -> None:
        self._checks = checks
        self.assertions = cache(lambda test: assertions_of(test, self.checks(test)))

    def checks(self, test: str) -> TestChecks:
        return self._checks.get(test, TestChecks(problem="nothing was recorded of it"))

    def compare(self, outcome: Outcome, tests: Sequence[str]) -> OutcomeComparison:
        tests = [test for test in tests if not self.checks(test).problem]
        assertions = [each for test in tests for each in self.assertions(test)]
        only_no_raise = outcome.no_raise and outcome.bare_success
        if only_no_raise:  # an expected error shows the opposite
            assertions = [
                each
                for each in assertions
                if not each.fact.of_error or "Warning" in each.value.types
            ]
        matches = {value: asserting(value, outcome, assertions) for value in outcome.values}
        matched = {each for found in matches.values() for each in found}
        missing = [value for value, found in matches.items() if not found]
        gaps = shortfalls_of(
            outcome, missing, assertions, [each for each in assertions if each not in matched]
        )
        reads = self._state_reads(outcome, tests, matched)
        state = reads.fresh or reads.early

        successes = {each for v, found in matches.items() if is_success_code(v) for each in found}
        successes.update(filter(_is_success_code, assertions))
        asked_for = [each for v, found in matches.items() if _is_asked_for(v) for each in found]
        asked_for += state
        if outcome.bare_success:
            asked_for += [each for each in assertions if each in successes]
        sound = [each for each in assertions if each.check.strength == "sound"]
        sound.sort(key=lambda each: each in successes)  # they say least, so they come last
        cited = [*asked_for, *(gap.conflicting for gap in gaps if gap.conflicting), *sound]

        calls = self._calls(tests) if only_no_raise else []
        succeeds = bool(cited) and successes.issuperset(cited)
        return OutcomeComparison(
            evidence=_once_each([Evidence(each.test, each.check.place) for each in cited] or calls),
            assertions=tuple(cited),
            shortfalls=tuple(gaps),
            unchecked_state=outcome.unchanged and not state,
            early_read=reads.early[0] if reads.early and not reads.fresh else None,
            only_success=succeeds and not outcome.bare_success and not state,
            excused=frozenset([each.test for each in asked_for] + [call.test for call in calls]),
            uncompared=tuple(v for v in missing if all(gap.expected != v for gap in gaps)),
        )

    def _state_reads(
        self, outcome: Outcome, tests: Sequence[str], matched: set[Asserted]
    ) -> StateReads:
        if not outcome.unchanged:
            return StateReads()
        of_tests = [
            state_reads(outcome.kept, self.assertions(test), matched, self.checks(test).actions)
            for test in tests
        ]
        fresh = [each for reads in of_tests for each in reads.fresh]
        return StateReads(fresh, [each for reads in of_tests for each in reads.early])

    def share_of_values(self, outcome: Outcome, tests: Sequence[str]) -> float:
        """How many of the values that could tell this criterion from another the tests assert."""
        assertions = [each for test in tests for each in self.assertions(test)]
        values = outcome.identifying_values
        asserted = [value for value in values if asserting(value, outcome, assertions)]
        telling = any(
            not v.negated or any(denies(v, each) for each in assertions) for v in asserted
        )
        return len(asserted) / len(values) if telling else 0

    def _calls(self, tests: Sequence[str]) -> list[Evidence]:
        """The last call of each test, unless it only builds what is then expected to raise."""
        return [
            Evidence(test, action.place)
            for test in tests
            for action in self.checks(test).actions[-1:]
            if not (
                action.callee[:1].isupper() and any(p.fact.of_error for p in self.assertions(test))
            )
        ]


def _is_asked_for(value: Expected) -> bool:
    """Whether a weak-looking check of it is evidence. That of a field which is a note is not."""
    return value.certain or value.kind != "field"


def _is_success_code(assertion: Asserted) -> bool:
    if assertion.holder in ("ok", "is_success"):
        return assertion.relation == "truthy" and not assertion.nested
    code = assertion.number if assertion.relation == "equals" else assertion.actual.number
    return assertion.is_code and code in (0, *range(200, 300))


def _once_each(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """The rows of a parametrized test cite an assertion once."""
    first: dict[object, Evidence] = {}
    for each in evidence:
        first.setdefault((function_id(each.test), each.place), each)
    return tuple(first.values())
