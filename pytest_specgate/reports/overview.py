"""A result, indexed once for all formats: its gaps in order, and whose mutants are whose."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from pytest_specgate.reports.wording import VERDICT_MEANINGS, count, tally, tests_sentence
from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import NodeId, file_of, function_id
from specgate_analyzers.core.settings import Waiver
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.verdict.claims import states_no_behaviour
from specgate_analyzers.verdict.result import ClaimResult, FeatureResult, Result, Verdict

Level = Literal["error", "blocker", "warning", "accepted"]
TOP_GAPS = 10
_LEVELS = get_args(Level)  # worst first
_FAILURES = ("criterion-failing", "test-failed", "collection-error")
_RELAXATIONS = ("gate-relaxed", "criterion-evaded")
# These follow from another gap of the criterion, where it has one.
_CONSEQUENCES = ("criterion-unchallenged", "claim-contradicted")
# As warnings these come by the dozen, and a count says as much as a list.
_ROUTINE = ("criterion-uncovered", "unlinked-test")
_FEW = 3
_WAIVERS_NAMED = 5


@dataclass(frozen=True)
class Gap:
    """Whatever asks for attention: a finding, a blocker, or a failure that no criterion owns."""

    level: Level
    message: str
    fix: str
    rule: str
    place: Place | None = None
    related: tuple[Place, ...] = ()
    feature: str | None = None
    criterion: str | None = None
    test: str | None = None
    mutant: MutantResult | None = None
    category: str = ""
    waived_by: str | None = None
    hard_stop: bool = False
    fingerprint: str = ""
    cause: str = ""  # for a shallow criterion, the rule that its test breaks
    also: tuple["Gap", ...] = ()  # the criterion's other findings, none worse than this one

    @property
    def parts(self) -> tuple["Gap", ...]:
        return (self, *self.also)

    @property
    def rules(self) -> str:
        return f"{self.rule}, {self.cause}" if self.cause else self.rule

    @property
    def subject(self) -> str:
        if self.criterion:
            return f"{self.feature}:{self.criterion}"
        return self.test_name or self.feature or ""

    @property
    def test_name(self) -> str:
        return NodeId.parse(self.test).in_file if self.test else ""

    @property
    def places(self) -> tuple[Place, ...]:
        own = (self.place,) if self.place else ()
        return tuple(place for place in dict.fromkeys(self.related + own) if place.file)

    def places_of(self, part: "Gap") -> tuple[Place, ...]:
        """Those of one of its parts, less what the first part has shown."""
        if part is self:
            return self.places
        return tuple(
            each for each in part.places if each not in self.places or part.mutant_at(each)
        )

    def mutant_at(self, place: Place) -> MutantResult | None:
        edit = self.mutant and self.mutant.mutant
        return self.mutant if edit and (edit.file, edit.line) == (place.file, place.line) else None

    @property
    def relaxes_the_gate(self) -> bool:
        return self.rule in _RELAXATIONS


class Overview:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.measured = measured = result.measured
        judgements = [each for feature in result.features for each in feature.judgements]
        self._quiet = {each.criterion.key for each in judgements if states_no_behaviour(each)}
        self.judgements = [each for each in judgements if each.criterion.key not in self._quiet]
        self.tests = {test.id: test for test in measured.tests}
        self.skipped = [t for t in measured.tests if t.outcome in ("skipped", "xfailed")]
        self.failed = [test for test in measured.tests if test.outcome == "failed"]
        self.tests_sentence = tests_sentence(measured.tests, len(measured.collection_errors))
        self.mutants = sorted(measured.sensing.results, key=_source_order)
        self._mutant_named = {fate.mutant.id: fate for fate in self.mutants}
        self._aimed_at: dict[str, list[MutantResult]] = defaultdict(list)
        for fate in self.mutants:
            for criterion in {aim.criterion for aim in fate.mutant.aims} or {""}:
                self._aimed_at[criterion].append(fate)
        self._failures = list(self._unowned_failures())
        self.gaps = self._gaps(result.findings, result.blockers)

    def gaps_of(self, feature: FeatureResult) -> list[Gap]:
        return self._gaps(feature.findings, feature.blockers)

    def judgements_of(self, feature: FeatureResult) -> list[Judgement]:
        """Less the task items that state no behaviour, which only the JSON lists."""
        return [each for each in feature.judgements if each.criterion.key not in self._quiet]

    def claims_of(self, feature: FeatureResult) -> list[ClaimResult]:
        """Less those that speak only of such items."""
        return [
            each
            for each in feature.claims
            if not each.claim.criteria
            or any(f"{each.feature}:{id}" not in self._quiet for id in each.claim.criteria)
        ]

    def mutant_named(self, mutant_id: str | None) -> MutantResult | None:
        return self._mutant_named.get(mutant_id or "")

    def mutants_for(self, criterion: str) -> Sequence[MutantResult]:
        return self._aimed_at.get(criterion, ())

    def mutants_of(self, feature: FeatureResult, files: Container[str]) -> list[MutantResult]:
        """Those aimed at its criteria, and those in `files` that are aimed at none."""
        results = [each for each in self.mutants_for("") if each.mutant.file in files]
        for judgement in feature.judgements:
            results += self.mutants_for(judgement.criterion.key)
        return sorted({each.mutant.id: each for each in results}.values(), key=_source_order)

    def waivers_behind(self, gaps: Iterable[Gap]) -> list[Waiver]:
        tickets = {gap.waived_by for gap in gaps}
        return [waiver for waiver in self.measured.settings.waivers if waiver.ticket in tickets]

    def accepted_sentence(self, gaps: Sequence[Gap]) -> str:
        """Empty where no gap is accepted."""
        until = {waiver.ticket: f" until {waiver.expires}" for waiver in self.waivers_behind(gaps)}
        counts = Counter(gap.waived_by for gap in gaps if gap.waived_by)
        parts = [f"{count(n, 'gap')} by {by}{until.get(by, '')}" for by, n in counts.items()]
        if len(parts) > _WAIVERS_NAMED:
            parts[_WAIVERS_NAMED:] = ["and others"]
        return ", ".join(parts)

    def holds_until(self, gaps: Iterable[Gap]) -> str | None:
        """The last day on which all these gaps are still waived. A ticket may have been renewed."""
        by_date = sorted(self.waivers_behind(gaps), key=lambda waiver: waiver.expires)
        last_days = {waiver.ticket: waiver.expires.isoformat() for waiver in by_date}
        return min(last_days.values(), default=None)

    def fate_of_test(self, test: str) -> str:
        outcome = self.tests[test].outcome if test in self.tests else "not-run"
        return {"not-run": "did not run", "flaky": "passed only on a rerun"}.get(outcome, outcome)

    def _gaps(self, findings: Sequence[Finding], blockers: Sequence[Blocker]) -> list[Gap]:
        shown = (f for f in findings if f.severity == "error" or f.criterion_key not in self._quiet)
        found = _folded([self._from_finding(finding) for finding in shown], self.judgements)
        return [
            *self._failures,
            *(gap for gap in found if gap.level == "error"),
            *(
                Gap("blocker", b.message, b.fix, "not-measured", feature=b.feature)
                for b in blockers
            ),
            *(gap for gap in found if gap.level != "error"),
        ]

    def _from_finding(self, finding: Finding) -> Gap:
        return Gap(
            level="accepted" if finding.waived else finding.severity,
            message=finding.message,
            fix=finding.fix,
            rule=finding.rule,
            place=finding.place,
            related=finding.related,
            feature=finding.feature,
            criterion=finding.criterion,
            test=finding.test,
            mutant=self.mutant_named(finding.mutant),
            category=finding.category,
            waived_by=finding.waived_by,
            hard_stop=finding.hard_stop,
            fingerprint=finding.fingerprint,
        )

    def _unowned_failures(self) -> Iterable[Gap]:
        def failure(message: str, rule: str, test: str, place: Place) -> Gap:
            fix = "pytest's output has the cause; mend it, then run again"
            return Gap("error", message, fix, rule, place, test=test, hard_stop=True)

        for node in self.measured.collection_errors:
            file = Place(file_of(node), 0)
            yield failure("pytest could not collect these tests", "collection-error", node, file)
        failing = (each for each in self.judgements if each.status == "failing")
        owned = {test for each in failing for test in each.tests}
        for test in self.failed:
            if test.id not in owned:
                yield failure(
                    "the test failed", "test-failed", test.id, Place(test.file, test.line)
                )


def _folded(ranked: Sequence[Gap], judgements: Sequence[Judgement]) -> list[Gap]:
    """One gap for each criterion, with the findings on the tests that leave it shallow.

    What is accepted stays apart from what is open, and each relaxation stays by itself.
    """
    shallow_because: dict[str, list[str]] = defaultdict(list)
    for judgement in judgements:
        if judgement.status == "shallow":
            for test in judgement.tests:
                shallow_because[function_id(test)].append(judgement.criterion.key)
    groups: dict[object, list[Gap]] = defaultdict(list)
    of_tests = []
    for position, gap in enumerate(ranked):
        if gap.criterion and not gap.relaxes_the_gate:
            groups[gap.subject, gap.waived_by].append(gap)
        elif gap.category == "shallow" and gap.test:
            of_tests.append(gap)
        else:
            groups[position].append(gap)
    for gap in of_tests:
        keys = ((key, gap.waived_by) for key in shallow_because[function_id(gap.test or "")])
        # An error of a test must not hide behind a criterion's warning.
        hosts = [groups[k] for k in keys if k in groups and _rank(groups[k][0]) <= _rank(gap)]
        for parts in hosts or [groups[id(gap), None]]:
            parts.append(gap)
    order = {id(gap): position for position, gap in enumerate(ranked)}
    return [_joined(parts) for parts in sorted(groups.values(), key=lambda g: order[id(g[0])])]


def _joined(parts: Sequence[Gap]) -> Gap:
    first, *others = sorted(parts, key=lambda gap: (_rank(gap), gap.rule in _CONSEQUENCES))
    also = []
    for other in others:
        if other.criterion or (other.place, other.message) != (first.place, first.message):
            also.append(other)
        else:
            first = replace(first, cause=other.rule)
    return replace(first, also=tuple(also))


def _rank(gap: Gap) -> int:
    return _LEVELS.index(gap.level)


def top_gaps(gaps: Sequence[Gap]) -> tuple[list[Gap], list[Gap]]:
    """Those that matter most, and the rest. No kind of error is crowded out by another."""
    first_of_rule: dict[str, int] = {}
    for position, gap in enumerate(gaps):
        if gap.level in ("error", "blocker"):
            first_of_rule.setdefault(gap.rule, position)
    routine = Counter(g.rule for g in gaps if g.level == "warning" and g.rule in _ROUTINE)
    notable = (
        n for n, gap in enumerate(gaps) if gap.level != "warning" or routine[gap.rule] <= _FEW
    )
    preferred = dict.fromkeys([*first_of_rule.values(), *notable])
    chosen = set(list(preferred)[:TOP_GAPS])
    rest = [gap for position, gap in enumerate(gaps) if position not in chosen]
    return [gaps[position] for position in sorted(chosen)], rest


def _levels_sentence(gaps: Iterable[Gap]) -> str:
    levels = Counter(gap.level for gap in gaps)
    nouns: dict[Level, str] = {
        "error": "error",
        "blocker": "blocker",
        "warning": "warning",
        "accepted": "accepted gap",
    }
    return ", ".join(count(levels[level], noun) for level, noun in nouns.items() if levels[level])


def hard_stop_sentence(gaps: Iterable[Gap]) -> str:
    causes = {
        "a security criterion has a gap" if part.rule not in _FAILURES else "a test failed"
        for gap in gaps
        for part in gap.parts
        if part.hard_stop
    }
    return f"Hard stop: {' and '.join(sorted(causes))}." if causes else ""


def verdict_sentence(verdict: Verdict, gaps: Sequence[Gap]) -> str:
    counts = _levels_sentence(gaps)
    parts = (VERDICT_MEANINGS[verdict], counts and f"{counts}.", hard_stop_sentence(gaps))
    return " ".join(filter(None, parts))


def rules_sentence(gaps: Iterable[Gap]) -> str:
    return tally(Counter(gap.rule for gap in gaps))


def _source_order(fate: MutantResult) -> tuple[str, int, int, str]:
    mutant = fate.mutant
    return mutant.file, mutant.line, mutant.start, mutant.id
