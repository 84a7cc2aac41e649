"""The judgements of one feature, and the findings that take more than one criterion to see."""

from collections.abc import Iterator, Mapping, Sequence

from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.records import TestRecord, function_id
from specgate_analyzers.core.text import first_few
from specgate_analyzers.judgement.comparison import Comparer
from specgate_analyzers.judgement.criteria import JudgedCriterion, judge_criterion
from specgate_analyzers.judgement.matching import asserting
from specgate_analyzers.judgement.model import Assessment
from specgate_analyzers.judgement.rules import outcome_unasserted, shared_evidence
from specgate_analyzers.links.model import Link
from specgate_analyzers.promises.reading import error_code_of
from specgate_analyzers.specs.model import Feature

_TESTS_NAMED = 3


def judge_feature(
    feature: Feature,
    links_of: Mapping[str, Sequence[Link]],
    records: Mapping[str, TestRecord],
    comparer: Comparer,
) -> tuple[Assessment, set[str]]:
    """Also gives the test functions whose weak-looking checks the spec makes right."""
    judged = [
        judge_criterion(criterion, links_of.get(criterion.key, ()), records, comparer)
        for criterion in feature.criteria
    ]
    judgements = tuple(result.judgement for result in judged)
    findings = [finding for result in judged for finding in result.findings]
    findings += shared_evidence.check(judgements)
    linked = {link.test for each in feature.criteria for link in links_of.get(each.key, ())}
    if all(
        test in records and records[test].outcome not in ("not-run", "failed") for test in linked
    ):
        passed = sorted(test for test in linked if records[test].outcome == "passed")
        findings += _unasserted_error_codes(judged, passed, comparer)
    excused = {function_id(test) for result in judged for test in result.excused}
    return Assessment(judgements, tuple(findings), _blockers(feature, judged)), excused


def _unasserted_error_codes(
    judged: Sequence[JudgedCriterion], passed: Sequence[str], comparer: Comparer
) -> Iterator[Finding]:
    """A Reject rule that gates has had its own finding."""
    for judgement in (result.judgement for result in judged):
        criterion, code = judgement.criterion, error_code_of(judgement.criterion)
        if not code or criterion.gates or criterion.deferred:
            continue
        if not any(
            asserting(code, judgement.outcome, comparer.assertions(test)) for test in passed
        ):
            yield outcome_unasserted.report_error_code(criterion, code)


def _blockers(feature: Feature, judged: Sequence[JudgedCriterion]) -> tuple[Blocker, ...]:
    waiting = [each for each in judged if each.left_out and each.judgement.criterion.gates]
    tests = sorted({test for result in waiting for test in result.left_out})
    if not tests:
        return ()
    criteria = first_few([result.judgement.criterion.id for result in waiting], _TESTS_NAMED)
    unrun = first_few(tests, _TESTS_NAMED)
    message = f"{feature.name}: {criteria} cannot be judged, as {unrun} did not run"
    fix = "run every linked test (no paths, -k, -m, -x or --lf), or narrow with --spec-feature"
    return (Blocker(message, fix, feature.name),)
