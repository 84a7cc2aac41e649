"""Write the JSON report."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from pytest_specgate.reports.overview import Overview
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.judgement.model import Challenge, Evidence, Judgement
from specgate_analyzers.links.model import Link
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.python.provenance import checksum_of
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.verdict.claims import states_no_behaviour
from specgate_analyzers.verdict.result import ClaimResult, FeatureResult
from specgate_analyzers.verdict.shards import serialise

SCHEMA = 1  # report.schema.json describes it; keys may be added, and never removed

Json = dict[str, Any]


def render(overview: Overview, tree: SourceTree) -> str:
    result, measured = overview.result, overview.measured
    comparison = measured.comparison
    report = {
        "schema": SCHEMA,
        "verdict": result.verdict,
        "gaps_discovered": result.gaps_discovered,
        "hard_stop": result.hard_stop,
        "version": measured.version,
        "command": measured.command,
        "sensor": measured.sensing.tier,
        "checksums": {
            **asdict(measured.checksums),
            "faults": checksum_of(tree, (feature.faults_path for feature in measured.features)),
        },
        "holds_until": overview.holds_until(overview.gaps),
        "base": comparison
        and {
            "merge_base": comparison.merge_base,
            "tests_before": comparison.tests_before,
            "tests_after": comparison.tests_after,
        },
        "features": [_judged_feature(feature) for feature in result.features],
        "findings": [_finding(finding) for finding in result.findings],
        "blockers": [
            {"message": b.message, "fix": b.fix, "feature": b.feature} for b in result.blockers
        ],
        "mutants": [describe_mutant(mutant) for mutant in measured.sensing.results],
        "tests": [
            {"id": t.id, "file": t.file, "line": t.line, "outcome": t.outcome, "reason": t.reason}
            for t in measured.tests
        ],
        "collection_errors": list(measured.collection_errors),
    }
    if measured.request.changed:
        report["left_out"] = list(measured.left_out)
    has_shared_specs = any(each.spec.startswith("../") for each in measured.features)
    if measured.request.shard or measured.request.part or has_shared_specs:
        report["measurements"] = serialise(measured)
    return json.dumps(report, indent=2) + "\n"


def describe_feature(feature: Feature, criteria: Iterable[Json]) -> Json:
    """A feature as its spec gives it, around what `describe_criterion` made of its criteria."""
    return {
        "name": feature.name,
        "spec": feature.spec,
        "companions": list(feature.companions),
        "dialect": feature.dialect,
        "groups": [{"id": group.id, "members": list(group.members)} for group in feature.groups],
        "criteria": list(criteria),
    }


def describe_criterion(criterion: Criterion, outcome: Outcome, links: Iterable[Link]) -> Json:
    """What is known of a criterion without a run."""
    ordered = sorted(links, key=lambda link: (link.test, link.source, link.place))
    return {
        "id": criterion.id,
        "aliases": list(criterion.aliases),
        "kind": criterion.kind,
        "file": criterion.file,
        "line": criterion.line,
        "text": criterion.text,
        "story": criterion.story,
        "priority": criterion.priority,
        "gates": criterion.gates,
        "critical": criterion.critical,
        "security": criterion.security,
        "deferred": criterion.deferred,
        "tested_elsewhere": criterion.elsewhere or None,
        "basis": outcome.basis,
        "promises": [promise.text for promise in outcome.promises],
        "outcome": {
            "values": [
                {"kind": value.kind, "wording": value.wording, "certain": value.certain}
                for value in outcome.values
            ],
            "unchanged": outcome.unchanged,
            "no_raise": outcome.no_raise,
            "vague": outcome.vague,
        },
        "tests": sorted({link.test for link in ordered}),
        "links": [
            {"test": k.test, "source": k.source, "file": k.place.file, "line": k.place.line}
            for k in ordered
        ],
    }


def _judged_feature(judged: FeatureResult) -> Json:
    described = describe_feature(judged.feature, map(_judged_criterion, judged.judgements))
    return {
        "name": judged.feature.name,
        "verdict": judged.verdict,
        **described,
        "claims": [_claim(claim) for claim in judged.claims],
    }


def _judged_criterion(judgement: Judgement) -> Json:
    quiet = {"states_no_behaviour": True} if states_no_behaviour(judgement) else {}
    return {
        "id": judgement.criterion.id,
        "status": judgement.status,
        "backing": judgement.backing,
        **describe_criterion(judgement.criterion, judgement.outcome, judgement.links),
        "evidence": [_evidence(evidence) for evidence in judgement.evidence],
        "challenges": [_challenge(challenge) for challenge in judgement.challenges],
        "note": judgement.note,
        **quiet,
    }


def _evidence(evidence: Evidence) -> Json:
    place = evidence.place
    return {"test": evidence.test, "file": place.file, "line": place.line, "expression": place.text}


def _challenge(challenge: Challenge) -> Json:
    return {
        "name": challenge.name,
        "breaks": challenge.breaks,
        "why": challenge.why,
        "file": challenge.place.file,
        "line": challenge.place.line,
        "promises": list(challenge.promises),
        "state": challenge.state,
        "mutant": challenge.mutant,
        "caught_by": challenge.caught_by and _evidence(challenge.caught_by),
        "note": challenge.note,
    }


def _claim(checked: ClaimResult) -> Json:
    claim = checked.claim
    return {
        "id": claim.id,
        "kind": claim.kind,
        "file": claim.place.file,
        "line": claim.place.line,
        "stated": claim.stated,
        "done": claim.done,
        "criteria": list(claim.criteria),
        "verdict": checked.verdict,
        "why": checked.why,
        "should_state": checked.should_state,
    }


def _finding(finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "category": finding.category,
        "severity": finding.severity,
        "waived": finding.waived,
        "waived_by": finding.waived_by,
        "hard_stop": finding.hard_stop,
        "feature": finding.feature,
        "criterion": finding.criterion,
        "test": finding.test,
        "mutant": finding.mutant,
        "file": finding.place.file,
        "line": finding.place.line,
        "text": finding.place.text,
        "message": finding.message,
        "fix": finding.fix,
        "related": [{"file": p.file, "line": p.line, "text": p.text} for p in finding.related],
        "fingerprint": finding.fingerprint,
    }


def describe_mutant(result: MutantResult) -> Json:
    mutant = result.mutant
    name = {"name": mutant.name} if mutant.name else {}
    return {
        "id": mutant.id,
        **name,
        "file": mutant.file,
        "line": mutant.line,
        "operator": mutant.operator,
        "description": mutant.description,
        "criteria": list(dict.fromkeys(aim.criterion for aim in mutant.aims)),
        "aims": [{"criterion": aim.criterion, "role": aim.role} for aim in mutant.aims],
        "scope": mutant.scope,
        "status": result.status,
        "broke_setup": result.broke_setup,
        "killed_by": result.killed_by,
        "how": result.how,
        "reason": result.reason,
        "tests": list(result.tests),
        "survived_for": list(result.survived_for),
        "patch": result.patch,
    }
