"""The status of one criterion: the first that applies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.records import TestRecord, function_id
from specgate_analyzers.judgement.comparison import Comparer, OutcomeComparison
from specgate_analyzers.judgement.model import Judgement, Status
from specgate_analyzers.judgement.rules import (
    criterion_failing,
    criterion_shallow,
    criterion_uncovered,
    outcome_mismatch,
    outcome_unasserted,
    private_evidence,
    spec_imprecise,
)
from specgate_analyzers.links.model import Link
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.specs.model import Criterion


@dataclass(frozen=True)
class JudgedCriterion:
    judgement: Judgement
    findings: tuple[Finding, ...] = ()
    left_out: tuple[str, ...] = ()  # linked tests that have no result
    excused: frozenset[str] = frozenset()  # tests whose weak-looking check the spec asks for


def judge_criterion(
    criterion: Criterion,
    links: Sequence[Link],
    records: Mapping[str, TestRecord],
    comparer: Comparer,
) -> JudgedCriterion:
    outcome = read_outcome(criterion)
    if criterion.deferred:
        direct = tuple(link for link in links if not link.via_group)
        return JudgedCriterion(Judgement(criterion, outcome, "deferred", direct))
    counted = _links_that_count(outcome, links, records, comparer)
    judgement = Judgement(criterion, outcome, "uncovered", counted)
    ran = [records[test] for test in judgement.tests if _result_of(records, test) != "not-run"]
    left_out = tuple(test for test in judgement.tests if _result_of(records, test) == "not-run")
    passed = [test for test in ran if test.outcome == "passed"]
    if failed := [test for test in ran if test.outcome == "failed"]:
        finding = criterion_failing.report(criterion, failed)
        return JudgedCriterion(replace(judgement, status="failing"), (finding,), left_out)
    if left_out:
        return JudgedCriterion(replace(judgement, status="not-run"), left_out=left_out)
    if passed:
        return _judge_evidence(judgement, passed, comparer)
    if criterion.open_question:
        return JudgedCriterion(
            replace(judgement, status="imprecise"), (spec_imprecise.report(criterion),)
        )
    grouped = any(link.via_group for link in links)
    return JudgedCriterion(
        judgement, (criterion_uncovered.report(criterion, outcome, ran, grouped),)
    )


def _result_of(records: Mapping[str, TestRecord], test: str) -> str:
    return records[test].outcome if test in records else "not-run"


def _links_that_count(
    outcome: Outcome, links: Sequence[Link], records: Mapping[str, TestRecord], comparer: Comparer
) -> tuple[Link, ...]:
    """A test of the whole group counts for the members whose values it asserts."""
    direct = {link.test for link in links if not link.via_group}
    group = sorted({link.test for link in links} - direct)
    kept = set(direct)
    if group and outcome.values:
        rows = defaultdict(list)
        for test in group:
            if _result_of(records, test) == "passed":
                rows[function_id(test)].append(test)
        share = {name: comparer.share_of_values(outcome, tests) for name, tests in rows.items()}
        complete = [name for name in rows if share[name] == 1]
        # Whether a test without a result would have asserted them cannot be known.
        unknown = ["not-run"] if complete or direct else ["not-run", "failed"]
        kept.update(test for test in group if _result_of(records, test) in unknown)
        if not (complete or kept) and any(share.values()):
            complete = [max(rows, key=share.__getitem__)]  # to say what the nearest test lacks
        for name in complete:
            kept.update(test for test in rows[name] if comparer.share_of_values(outcome, [test]))
    return tuple(link for link in links if link.test in kept)


def _judge_evidence(
    judgement: Judgement, passed: Sequence[TestRecord], comparer: Comparer
) -> JudgedCriterion:
    criterion = judgement.criterion
    comparison = comparer.compare(judgement.outcome, [test.id for test in passed])
    checks = [(test, comparer.checks(test.id)) for test in passed]
    status: Status
    if comparison.is_shallow:
        finding = criterion_shallow.report(criterion, judgement.outcome, checks, comparison)
        return JudgedCriterion(replace(judgement, status="shallow"), (finding,))
    findings = [
        *_outcome_findings(judgement, comparison),
        *criterion_shallow.unread(criterion, checks),
    ]
    if comparison.is_unmatched:
        status = "unmatched"
    elif judgement.outcome.vague:
        status = "imprecise"
        findings.append(spec_imprecise.report(criterion))
    else:
        status = "covered"
        findings += private_evidence.check(criterion, comparison.assertions)
    remarks = {
        "not compared": [value.wording for value in comparison.uncompared],
        "ignored by the settings": judgement.outcome.ignored,
    }
    note = "; ".join(f"{what}: {', '.join(values)}" for what, values in remarks.items() if values)
    judged = replace(judgement, status=status, evidence=comparison.evidence, note=note)
    return JudgedCriterion(judged, tuple(findings), excused=comparison.excused)


def _outcome_findings(judgement: Judgement, comparison: OutcomeComparison) -> list[Finding]:
    criterion, cited = judgement.criterion, comparison.evidence[0]
    findings = [
        outcome_mismatch.report(criterion, gap.expected, gap.conflicting)
        if gap.conflicting
        else outcome_unasserted.report(criterion, gap, cited)
        for gap in comparison.shortfalls
    ]
    if comparison.unchecked_state:
        findings.append(outcome_unasserted.report_state(criterion, judgement.outcome.kept, cited))
    if comparison.early_read:
        kept = judgement.outcome.kept
        findings.append(
            outcome_unasserted.report_early_read(criterion, kept, comparison.early_read)
        )
    return findings
