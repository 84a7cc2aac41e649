"""From measurements to the verdict: severities, accepted risks, and the order of the gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

from specgate_analyzers.core.baseline import Baseline
from specgate_analyzers.core.findings import Blocker, Category, Finding
from specgate_analyzers.core.rules import rule_named
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Assessment, Judgement
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Feature
from specgate_analyzers.verdict.backing import weigh_faults
from specgate_analyzers.verdict.claims import check_claims
from specgate_analyzers.verdict.result import (
    ClaimResult,
    FeatureResult,
    Measurements,
    Result,
    Verdict,
)
from specgate_analyzers.verdict.risks import accept_risks

# Signs that the code is wrong come before signs that it is unproven.
_CATEGORY_ORDER: tuple[Category, ...] = (
    "integrity",
    "outcome",
    "sensor",
    "coverage",
    "shallow",
    "claim",
    "link",
    "spec",
)

Owned = TypeVar("Owned", Finding, Blocker)


def conclude(measured: Measurements, tree: SourceTree, baseline: Baseline, today: date) -> Result:
    settings = measured.settings
    weighed = weigh_faults(measured, tree)
    if measured.comparison:
        from specgate_analyzers.changes.evasion import settle_deferrals

        weighed = settle_deferrals(weighed, measured.features, settings.severity, baseline)
    judgements = weighed.judgements
    claims, contradictions = check_claims(measured.features, judgements)
    compared = measured.comparison.findings if measured.comparison else ()
    raised = _mark_hard_stops((*weighed.findings, *compared, *contradictions), judgements)
    graded = tuple(_grade(raised, settings))
    accepted, notices = accept_risks(graded, measured, tree, baseline, today)
    findings = (*accepted, *_grade(notices, settings))
    blockers = (*weighed.blockers, *measured.sensing.blockers)
    return assemble(measured, Assessment(judgements, findings, blockers), claims)


def assemble(measured: Measurements, final: Assessment, claims: Sequence[ClaimResult]) -> Result:
    """The verdicts, from findings whose severities are settled and whose risks are accepted."""
    judgements = final.judgements
    findings = _ranked(final.findings, judgements)
    blockers = tuple(dict.fromkeys(final.blockers))
    failures = {test.id for test in measured.tests if test.outcome == "failed"}
    failures.update(measured.collection_errors)
    # A failure that no criterion owns counts against every feature.
    common_failure = not failures <= {test for each in judgements for test in each.tests}
    request = measured.request
    partial = request.shard is not None or request.part or request.changed

    judgements_of = defaultdict(list)
    for judgement in judgements:
        judgements_of[judgement.criterion.feature].append(judgement)
    claims_of = defaultdict(list)
    for claim in claims:
        claims_of[claim.feature].append(claim)
    names = [feature.name for feature in measured.features]
    findings_of, blockers_of = _share_out(findings, names), _share_out(blockers, names)

    features = []
    for feature in measured.features:
        own = tuple(judgements_of[feature.name])
        found, blocking = findings_of[feature.name], blockers_of[feature.name]
        failed = common_failure or any(each.status == "failing" for each in own)
        features.append(
            FeatureResult(
                feature=feature,
                verdict=_verdict(failed, found, blocking, partial),
                judgements=own,
                claims=tuple(claims_of[feature.name]),
                findings=found,
                blockers=blocking,
                complete=_is_complete(measured, own),
            )
        )
    return Result(
        verdict=_verdict(bool(failures), findings, blockers, partial),
        gaps_discovered=len(failures) + sum(each.fails for each in findings) + len(blockers),
        hard_stop=bool(failures) or any(finding.hard_stop for finding in findings),
        features=tuple(features),
        findings=findings,
        blockers=blockers,
        measured=measured,
        changes=tuple(_changes(features, common_failure)),
    )


def _changes(features: Sequence[FeatureResult], common_failure: bool) -> Iterator[FeatureResult]:
    """What each OpenSpec change brings to its capabilities, where all of those were judged."""
    touched = defaultdict(list)
    for feature in features:
        for change in feature.feature.changes:
            touched[change].append(feature)
    for change, parts in touched.items():
        if len(parts) < len(change.deltas) or not all(part.complete for part in parts):
            continue
        judgements = [
            j for part in parts for j in part.judgements if j.criterion.file in change.deltas
        ]
        keys = {None, *(each.criterion.key for each in judgements)}
        findings = _ranked(
            (f for p in parts for f in p.findings if f.criterion_key in keys), judgements
        )
        blockers = tuple(dict.fromkeys(blocker for part in parts for blocker in part.blockers))
        failed = common_failure or any(each.status == "failing" for each in judgements)
        files = tuple(file for part in parts for file in part.feature.files)
        criteria = tuple(each.criterion for each in judgements)
        yield FeatureResult(
            feature=Feature(change.name, change.specs, "openspec", criteria, companions=files),
            verdict=_verdict(failed, findings, blockers, partial=False),
            judgements=tuple(judgements),
            claims=(),
            findings=findings,
            blockers=blockers,
            complete=True,
        )


def exit_status(verdict: Verdict) -> int:
    return 1 if verdict in ("FAIL", "BLOCKED") else 0


def _verdict(
    failed: bool, findings: Sequence[Finding], blockers: Sequence[Blocker], partial: bool
) -> Verdict:
    if failed or any(each.fails for each in findings):
        return "FAIL"
    if blockers:
        return "BLOCKED"
    if partial:
        return "PARTIAL"
    accepted = any(finding.severity == "error" for finding in findings)
    return "RISK-ACCEPTED" if accepted else "PASS"


def _is_complete(measured: Measurements, judgements: Sequence[Judgement]) -> bool:
    request = measured.request
    any_ran = not measured.tests or any(test.outcome != "not-run" for test in measured.tests)
    left_out = any(judgement.status == "not-run" for judgement in judgements)
    narrowed = request.tasks or request.shard or request.part or request.changed
    return any_ran and not (left_out or narrowed)


def _mark_hard_stops(
    findings: Iterable[Finding], judgements: Sequence[Judgement]
) -> Iterator[Finding]:
    security = {each.criterion.key for each in judgements if each.criterion.security}
    for finding in findings:
        guarded = finding.rule == "criterion-failing" or finding.criterion_key in security
        yield replace(finding, hard_stop=True) if guarded and finding.fails else finding


def _grade(findings: Iterable[Finding], settings: Settings) -> Iterator[Finding]:
    for finding in findings:
        level = settings.severity.get(finding.rule, finding.severity)
        if finding.hard_stop:
            yield finding
        elif level != "off":
            is_strict = settings.strict and not rule_named(finding.rule).is_notice
            yield replace(finding, severity="error" if is_strict else level)


def _ranked(findings: Iterable[Finding], judgements: Sequence[Judgement]) -> tuple[Finding, ...]:
    critical = {each.criterion.key for each in judgements if each.criterion.critical}

    def rank(finding: Finding) -> tuple[object, ...]:
        return (
            finding.waived,
            finding.severity != "error",
            not finding.hard_stop,
            finding.criterion_key not in critical,
            _CATEGORY_ORDER.index(finding.category),
            finding.place,
            finding.fingerprint,
            finding.message,
            finding.test or "",
        )

    return tuple(sorted(set(findings), key=rank))


def _share_out(items: Sequence[Owned], features: Sequence[str]) -> dict[str, tuple[Owned, ...]]:
    """Each feature gets its own items and those of no feature, in order."""
    shares: dict[str, list[Owned]] = {name: [] for name in features}
    for item in items:
        for name in features if item.feature is None else [item.feature]:
            shares.setdefault(name, []).append(item)
    return {name: tuple(share) for name, share in shares.items()}
