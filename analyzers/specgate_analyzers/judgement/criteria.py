"""The status of one criterion: the first that applies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.records import TestRecord, function_id
from specgate_analyzers.judgement.model import Judgement, Status
from specgate_analyzers.judgement.proof import Proof, Prover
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
class Ruling:
    judgement: Judgement
    findings: tuple[Finding, ...] = ()
    left_out: tuple[str, ...] = ()  # linked tests that have no result
    vindicated: frozenset[str] = frozenset()


def rule_on(
    criterion: Criterion, links: Sequence[Link], records: Mapping[str, TestRecord], prover: Prover
) -> Ruling:
    outcome = read_outcome(criterion)
    if criterion.deferred:
        direct = tuple(link for link in links if not link.via_group)
        return Ruling(Judgement(criterion, outcome, "deferred", direct))
    counted = _links_that_count(outcome, links, records, prover)
    judgement = Judgement(criterion, outcome, "uncovered", counted)
    ran = [records[test] for test in judgement.tests if _outcome(records, test) != "not-run"]
    left_out = tuple(test for test in judgement.tests if _outcome(records, test) == "not-run")
    passed = [test for test in ran if test.outcome == "passed"]
    if failed := [test for test in ran if test.outcome == "failed"]:
        finding = criterion_failing.report(criterion, failed)
        return Ruling(replace(judgement, status="failing"), (finding,), left_out)
    if left_out:
        return Ruling(replace(judgement, status="not-run"), left_out=left_out)
    if passed:
        return _rule_on_evidence(judgement, passed, prover)
    if criterion.open_question:
        return Ruling(replace(judgement, status="imprecise"), (spec_imprecise.report(criterion),))
    grouped = any(link.via_group for link in links)
    return Ruling(judgement, (criterion_uncovered.report(criterion, outcome, ran, grouped),))


def _outcome(records: Mapping[str, TestRecord], test: str) -> str:
    return records[test].outcome if test in records else "not-run"


def _links_that_count(
    outcome: Outcome, links: Sequence[Link], records: Mapping[str, TestRecord], prover: Prover
) -> tuple[Link, ...]:
    """A test of the whole group counts for the members whose values it asserts."""
    direct = {link.test for link in links if not link.via_group}
    group = sorted({link.test for link in links} - direct)
    kept = set(direct)
    if group and outcome.values:
        rows = defaultdict(list)
        for test in group:
            if _outcome(records, test) == "passed":
                rows[function_id(test)].append(test)
        share = {name: prover.share_of_values(outcome, tests) for name, tests in rows.items()}
        proving = [name for name in rows if share[name] == 1]
        # Whether a test without a result would have asserted them cannot be known.
        unknown = ["not-run"] if proving or direct else ["not-run", "failed"]
        kept.update(test for test in group if _outcome(records, test) in unknown)
        if not (proving or kept) and any(share.values()):
            proving = [max(rows, key=share.__getitem__)]  # to say what the nearest test lacks
        for name in proving:
            kept.update(test for test in rows[name] if prover.share_of_values(outcome, [test]))
    return tuple(link for link in links if link.test in kept)


def _rule_on_evidence(judgement: Judgement, passed: Sequence[TestRecord], prover: Prover) -> Ruling:
    criterion = judgement.criterion
    proof = prover.prove(judgement.outcome, [test.id for test in passed])
    checks = [(test, prover.checks(test.id)) for test in passed]
    status: Status
    if proof.is_shallow:
        finding = criterion_shallow.report(criterion, judgement.outcome, checks, proof)
        return Ruling(replace(judgement, status="shallow"), (finding,))
    findings = [*_outcome_findings(judgement, proof), *criterion_shallow.unread(criterion, checks)]
    if proof.is_unmatched:
        status = "unmatched"
    elif judgement.outcome.vague:
        status = "imprecise"
        findings.append(spec_imprecise.report(criterion))
    else:
        status = "covered"
        findings += private_evidence.check(criterion, proof.pins)
    remarks = {
        "not compared": [value.wording for value in proof.uncompared],
        "ignored by the settings": judgement.outcome.ignored,
    }
    note = "; ".join(f"{what}: {', '.join(values)}" for what, values in remarks.items() if values)
    judged = replace(judgement, status=status, evidence=proof.evidence, note=note)
    return Ruling(judged, tuple(findings), vindicated=proof.vindicated)


def _outcome_findings(judgement: Judgement, proof: Proof) -> list[Finding]:
    criterion, cited = judgement.criterion, proof.evidence[0]
    findings = [
        outcome_mismatch.report(criterion, gap.expected, gap.rival)
        if gap.rival
        else outcome_unasserted.report(criterion, gap, cited)
        for gap in proof.shortfalls
    ]
    if proof.unchecked_state:
        findings.append(outcome_unasserted.report_state(criterion, judgement.outcome.kept, cited))
    if proof.early_read:
        kept = judgement.outcome.kept
        findings.append(outcome_unasserted.report_early_read(criterion, kept, proof.early_read))
    return findings
