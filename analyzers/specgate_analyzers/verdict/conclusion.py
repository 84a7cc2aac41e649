"""From measurements to the verdict: severities, accepted risks, and the order of the gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

from specgate_analyzers.core.baseline import Baseline
from specgate_analyzers.core.findings import Blocker, Category, Finding
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.backing import weigh_faults
from specgate_analyzers.verdict.claims import check_claims
from specgate_analyzers.verdict.result import FeatureResult, Measurements, Result, Verdict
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
    judgements = weighed.judgements
    claims, contradictions = check_claims(measured.features, judgements)
    compared = measured.comparison.findings if measured.comparison else ()
    raised = _mark_hard_stops((*weighed.findings, *compared, *contradictions), judgements)
    graded = tuple(_grade(raised, settings))
    accepted, notices = accept_risks(graded, measured, tree, baseline, today)
    findings = _ranked((*accepted, *_grade(notices, settings)), judgements)
    blockers = tuple(dict.fromkeys((*weighed.blockers, *measured.sensing.blockers)))

    failures = {test.id for test in measured.tests if test.outcome == "failed"}
    failures.update(measured.collection_errors)
    # A failure that no criterion owns counts against every feature.
    common_failure = not failures <= {test for each in judgements for test in each.tests}
    sharded = measured.request.shard is not None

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
                verdict=_verdict(failed, found, blocking, sharded),
                judgements=own,
                claims=tuple(claims_of[feature.name]),
                findings=found,
                blockers=blocking,
                checksums=measured.checksums.for_specs(tree, feature.files),
                complete=_is_complete(measured, own),
            )
        )
    return Result(
        verdict=_verdict(bool(failures), findings, blockers, sharded),
        gaps_discovered=len(failures) + sum(map(_fails, findings)) + len(blockers),
        hard_stop=bool(failures) or any(finding.hard_stop for finding in findings),
        features=tuple(features),
        findings=findings,
        blockers=blockers,
        measured=measured,
    )


def exit_status(verdict: Verdict) -> int:
    return 1 if verdict in ("FAIL", "BLOCKED") else 0


def _fails(finding: Finding) -> bool:
    return finding.severity == "error" and not finding.waived


def _verdict(
    failed: bool, findings: Sequence[Finding], blockers: Sequence[Blocker], sharded: bool
) -> Verdict:
    if failed or any(map(_fails, findings)):
        return "FAIL"
    if blockers:
        return "BLOCKED"
    if sharded:
        return "PARTIAL"
    accepted = any(finding.severity == "error" for finding in findings)
    return "RISK-ACCEPTED" if accepted else "PASS"


def _is_complete(measured: Measurements, judgements: Sequence[Judgement]) -> bool:
    request = measured.request
    any_ran = not measured.tests or any(test.outcome != "not-run" for test in measured.tests)
    left_out = any(judgement.status == "not-run" for judgement in judgements)
    return any_ran and not (left_out or request.tasks or request.shard)


def _mark_hard_stops(
    findings: Iterable[Finding], judgements: Sequence[Judgement]
) -> Iterator[Finding]:
    security = {each.criterion.key for each in judgements if each.criterion.security}
    for finding in findings:
        guarded = finding.rule == "criterion-failing" or finding.criterion_key in security
        yield replace(finding, hard_stop=True) if guarded and _fails(finding) else finding


def _grade(findings: Iterable[Finding], settings: Settings) -> Iterator[Finding]:
    for finding in findings:
        level = settings.severity.get(finding.rule, finding.severity)
        if finding.hard_stop:
            yield finding
        elif level != "off":
            yield replace(finding, severity="error" if settings.strict else level)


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
