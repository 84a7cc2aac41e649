"""The judgements of one feature, and the findings that take more than one criterion to see."""

from collections.abc import Iterator, Mapping, Sequence

from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.records import TestRecord, function_id
from specgate_analyzers.judgement.criteria import Ruling, rule_on
from specgate_analyzers.judgement.matching import proving
from specgate_analyzers.judgement.model import Assessment
from specgate_analyzers.judgement.proof import Prover
from specgate_analyzers.judgement.rules import outcome_unasserted, shared_evidence
from specgate_analyzers.links.model import Link
from specgate_analyzers.promises.reading import error_code_of
from specgate_analyzers.specs.model import Feature

_TESTS_NAMED = 3


def judge_feature(
    feature: Feature,
    links_of: Mapping[str, Sequence[Link]],
    records: Mapping[str, TestRecord],
    prover: Prover,
) -> tuple[Assessment, set[str]]:
    """Also gives the test functions whose weak-looking checks the spec makes right."""
    rulings = [
        rule_on(criterion, links_of.get(criterion.key, ()), records, prover)
        for criterion in feature.criteria
    ]
    judgements = tuple(ruling.judgement for ruling in rulings)
    findings = [finding for ruling in rulings for finding in ruling.findings]
    findings += shared_evidence.check(judgements)
    linked = {link.test for each in feature.criteria for link in links_of.get(each.key, ())}
    if all(
        test in records and records[test].outcome not in ("not-run", "failed") for test in linked
    ):
        passed = sorted(test for test in linked if records[test].outcome == "passed")
        findings += _unasserted_error_codes(rulings, passed, prover)
    vindicated = {function_id(test) for ruling in rulings for test in ruling.vindicated}
    return Assessment(judgements, tuple(findings), _blockers(feature, rulings)), vindicated


def _unasserted_error_codes(
    rulings: Sequence[Ruling], passed: Sequence[str], prover: Prover
) -> Iterator[Finding]:
    """A Reject rule that gates has had its own finding."""
    for judgement in (ruling.judgement for ruling in rulings):
        criterion, code = judgement.criterion, error_code_of(judgement.criterion)
        if not code or criterion.gates or criterion.deferred:
            continue
        if not any(proving(code, judgement.outcome, prover.pins(test)) for test in passed):
            yield outcome_unasserted.report_error_code(criterion, code)


def _blockers(feature: Feature, rulings: Sequence[Ruling]) -> tuple[Blocker, ...]:
    waiting = [each for each in rulings if each.left_out and each.judgement.criterion.gates]
    tests = sorted({test for ruling in waiting for test in ruling.left_out})
    if not tests:
        return ()
    criteria = [ruling.judgement.criterion.id for ruling in waiting]
    message = f"{feature.name}: {_some(criteria)} cannot be judged, as {_some(tests)} did not run"
    fix = "run every linked test (no paths, -k, -m, -x or --lf), or narrow with --spec-feature"
    return (Blocker(message, fix, feature.name),)


def _some(names: Sequence[str]) -> str:
    others = len(names) - _TESTS_NAMED
    return ", ".join(names[:_TESTS_NAMED]) + (f" and {others} more" if others > 0 else "")
