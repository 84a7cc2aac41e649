"""Compares what the passed tests of one criterion assert with what the spec says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.records import function_id
from specgate_analyzers.judgement.matching import denies, proving
from specgate_analyzers.judgement.model import Evidence
from specgate_analyzers.judgement.pins import Pin, pins_of
from specgate_analyzers.judgement.shortfalls import Shortfall, shortfalls_of
from specgate_analyzers.judgement.state import StateReads, state_reads
from specgate_analyzers.promises.codes import is_success_code
from specgate_analyzers.promises.model import Expected, Outcome


@dataclass(frozen=True)
class Proof:
    evidence: tuple[Evidence, ...]  # those that assert the spec's values come first
    pins: tuple[Pin, ...]  # what that evidence asserts
    shortfalls: tuple[Shortfall, ...]
    unchecked_state: bool  # the spec says that some state is unchanged, and no test reads it
    early_read: Pin | None  # the state is read only from an object fetched before the action
    only_success: bool  # nothing but a success code is asserted, and the spec asks for more
    vindicated: frozenset[str]  # tests whose weak-looking check is the one that the spec asks for
    uncompared: tuple[Expected, ...]  # the notes that no test asserts

    @property
    def is_unmatched(self) -> bool:
        return self.unchecked_state or any(not each.doubtful for each in self.shortfalls)

    @property
    def is_shallow(self) -> bool:
        contradicted = any(each.rival for each in self.shortfalls)
        return not contradicted and (self.only_success or not self.evidence)


class Prover:
    """Holds what each test checked, taken apart once however many criteria it is linked to."""

    def __init__(self, checks: Mapping[str, TestChecks]) -> None:
        self._checks = checks
        self.pins = cache(lambda test: pins_of(test, self.checks(test)))

    def checks(self, test: str) -> TestChecks:
        return self._checks.get(test, TestChecks(problem="nothing was recorded of it"))

    def prove(self, outcome: Outcome, tests: Sequence[str]) -> Proof:
        tests = [test for test in tests if not self.checks(test).problem]
        pins = [pin for test in tests for pin in self.pins(test)]
        only_no_raise = outcome.no_raise and outcome.bare_success
        if only_no_raise:  # an expected error shows the opposite
            pins = [pin for pin in pins if not pin.fact.of_error or "Warning" in pin.value.types]
        matches = {value: proving(value, outcome, pins) for value in outcome.values}
        matched = {pin for found in matches.values() for pin in found}
        missing = [value for value, found in matches.items() if not found]
        gaps = shortfalls_of(outcome, missing, pins, [pin for pin in pins if pin not in matched])
        reads = self._state_reads(outcome, tests, matched)
        state = reads.fresh or reads.early

        successes = {pin for v, found in matches.items() if is_success_code(v) for pin in found}
        successes.update(filter(_is_success_code, pins))
        asked_for = [pin for v, found in matches.items() if _is_asked_for(v) for pin in found]
        asked_for += state
        if outcome.bare_success:
            asked_for += [pin for pin in pins if pin in successes]
        sound = [pin for pin in pins if pin.check.strength == "sound"]
        sound.sort(key=lambda pin: pin in successes)  # they say least, so they come last
        cited = [*asked_for, *(gap.rival for gap in gaps if gap.rival), *sound]

        calls = self._calls(tests) if only_no_raise else []
        succeeds = bool(cited) and successes.issuperset(cited)
        return Proof(
            evidence=_once_each([Evidence(pin.test, pin.check.place) for pin in cited] or calls),
            pins=tuple(cited),
            shortfalls=tuple(gaps),
            unchecked_state=outcome.unchanged and not state,
            early_read=reads.early[0] if reads.early and not reads.fresh else None,
            only_success=succeeds and not outcome.bare_success and not state,
            vindicated=frozenset([pin.test for pin in asked_for] + [call.test for call in calls]),
            uncompared=tuple(v for v in missing if all(gap.expected != v for gap in gaps)),
        )

    def _state_reads(self, outcome: Outcome, tests: Sequence[str], matched: set[Pin]) -> StateReads:
        if not outcome.unchanged:
            return StateReads()
        of_tests = [
            state_reads(outcome.kept, self.pins(test), matched, self.checks(test).actions)
            for test in tests
        ]
        fresh = [pin for reads in of_tests for pin in reads.fresh]
        return StateReads(fresh, [pin for reads in of_tests for pin in reads.early])

    def share_of_values(self, outcome: Outcome, tests: Sequence[str]) -> float:
        """How many of the values that could tell this criterion from another the tests assert."""
        pins = [pin for test in tests for pin in self.pins(test)]
        values = [value for value in outcome.values if value.certain]
        values = values or [value for value in outcome.values if _tells_apart(value)]
        asserted = [value for value in values if proving(value, outcome, pins)]
        telling = any(not v.negated or any(denies(v, pin) for pin in pins) for v in asserted)
        return len(asserted) / len(values) if telling else 0

    def _calls(self, tests: Sequence[str]) -> list[Evidence]:
        """The last call of each test, unless it only builds what is then expected to raise."""
        return [
            Evidence(test, action.place)
            for test in tests
            for action in self.checks(test).actions[-1:]
            if not (action.callee[:1].isupper() and any(p.fact.of_error for p in self.pins(test)))
        ]


def _tells_apart(note: Expected) -> bool:
    """Whether a test that asserts this note is about its criterion: a text or a measure is."""
    return note.kind in ("text", "count") or bool(note.unit and not note.bound)


def _is_asked_for(value: Expected) -> bool:
    """Whether a weak-looking check of it is evidence. That of a field which is a note is not."""
    return value.certain or value.kind != "field"


def _is_success_code(pin: Pin) -> bool:
    if pin.holder in ("ok", "is_success"):
        return pin.relation == "truthy" and not pin.nested
    code = pin.number if pin.relation == "equals" else pin.actual.number
    return pin.is_code and code in (0, *range(200, 300))


def _once_each(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """The rows of a parametrized test cite an assertion once."""
    first: dict[object, Evidence] = {}
    for each in evidence:
        first.setdefault((function_id(each.test), each.place), each)
    return tuple(first.values())
