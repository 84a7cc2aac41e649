"""A result, indexed once for all formats: its gaps in order, and whose mutants are whose."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from pytest_specgate.reports.gaps import Gap, folded
from pytest_specgate.reports.wording import tests_sentence
from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import file_of
from specgate_analyzers.core.settings import Waiver
from specgate_analyzers.core.text import count
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.verdict.claims import states_no_behaviour
from specgate_analyzers.verdict.result import ClaimResult, FeatureResult, Result
from specgate_analyzers.verdict.shards import in_order

_WAIVERS_NAMED = 5


class Overview:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.measured = measured = result.measured
        judgements = result.judgements
        self._quiet = {each.criterion.key for each in judgements if states_no_behaviour(each)}
        self.judgements = [each for each in judgements if each.criterion.key not in self._quiet]
        self.tests = {test.id: test for test in measured.tests}
        self.skipped = [t for t in measured.tests if t.outcome in ("skipped", "xfailed")]
        self.failed = [test for test in measured.tests if test.outcome == "failed"]
        self.tests_sentence = tests_sentence(measured.tests, len(measured.collection_errors))
        self.mutants = in_order(measured.sensing.results)
        self._mutant_named = {each.mutant.id: each for each in self.mutants}
        self._aimed_at: dict[str, list[MutantResult]] = defaultdict(list)
        for each in self.mutants:
            for criterion in {aim.criterion for aim in each.mutant.aims} or {""}:
                self._aimed_at[criterion].append(each)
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
        return list(in_order({each.mutant.id: each for each in results}.values()))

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
        shallow = {j.criterion.key: j.tests for j in self.judgements if j.status == "shallow"}
        found = folded([self._from_finding(finding) for finding in shown], shallow)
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
