"""Accepted risks: which findings a waiver or the baseline lifts, and which of those are idle."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from fnmatch import fnmatchcase

from specgate_analyzers.changes.quoting import settings_line
from specgate_analyzers.core.baseline import Baseline
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.records import file_of, function_id
from specgate_analyzers.core.settings import Waiver
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.gating import named_ids
from specgate_analyzers.specs.model import Feature
from specgate_analyzers.verdict.result import Measurements
from specgate_analyzers.verdict.rules.baseline_stale import baseline_stale
from specgate_analyzers.verdict.rules.waiver_expired import waiver_expired
from specgate_analyzers.verdict.rules.waiver_unmatched import waiver_unmatched
from specgate_analyzers.verdict.run_scope import RunScope

# If this could be waived, a change could add a waiver and a second one to hide the first.
_NEVER_LIFTED = "gate-relaxed"


def accept_risks(
    findings: Sequence[Finding],
    measured: Measurements,
    tree: SourceTree,
    baseline: Baseline,
    today: date,
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """The findings with `waived_by` set, and notices about waivers and the baseline."""
    if not measured.settings.waivers and not baseline.entries:
        return tuple(findings), ()
    scope = _scope_of(measured, tree)
    lifted: dict[Finding, str] = {}
    notices = []
    for waiver in measured.settings.waivers:
        place = settings_line(tree, waiver.ticket)
        criteria = _criteria_named(waiver, measured.features)
        matched = [each for each in findings if _matches(waiver, each, criteria)]
        liftable = list(filter(_can_be_lifted, matched))
        if waiver.expires < today:
            notices.append(waiver_expired(waiver, place))
        elif liftable:
            lifted = dict.fromkeys(liftable, waiver.ticket) | lifted
        elif matched or scope.covers_waiver(waiver):
            hard_stop = any(each.hard_stop for each in matched)
            notices.append(waiver_unmatched(waiver, place, hard_stop))

    places = defaultdict(set)
    for finding in findings:
        places[finding.fingerprint].add(str(finding.place))
    lifted = dict.fromkeys(_recorded(findings, places, baseline), "baseline") | lifted
    if gone := [
        entry
        for entry in sorted(baseline.entries.values())
        if len(places.get(entry.fingerprint, ())) < entry.count
        and scope.covers(entry)
        and measured.settings.severity.get(entry.rule) != "off"
    ]:
        notices.append(baseline_stale(gone))
    accepted = (replace(f, waived_by=lifted[f]) if f in lifted else f for f in findings)
    return tuple(accepted), tuple(notices)


def _can_be_lifted(finding: Finding) -> bool:
    return not finding.hard_stop and finding.rule != _NEVER_LIFTED


def _criteria_named(waiver: Waiver, features: Sequence[Feature]) -> set[str]:
    patterns = [waiver.criterion] if waiver.criterion else []
    return {f"{each.name}:{id}" for each in features for id in named_ids(each, patterns)}


def _matches(waiver: Waiver, finding: Finding, criteria: set[str]) -> bool:
    if waiver.rule not in (None, finding.rule) or waiver.mutant not in (None, finding.mutant):
        return False
    if waiver.test and not (finding.test and _names_test(waiver.test, finding.test)):
        return False
    return not waiver.criterion or finding.criterion_key in criteria


def _names_test(pattern: str, test: str) -> bool:
    """A node ID, its function, class or file, a bare name, or any of these with `*`."""
    parts = function_id(test).split("::")
    starts = ("::".join(parts[: end + 1]) for end in range(len(parts)))
    # Square brackets hold a parametrize row here, not a set of characters.
    literal = pattern.replace("[", "[[]")
    return any(fnmatchcase(name, literal) for name in (test, parts[-1], *starts))


def _recorded(
    findings: Sequence[Finding], places: Mapping[str, set[str]], baseline: Baseline
) -> Iterator[Finding]:
    for finding in filter(_can_be_lifted, findings):
        entry = baseline.entries.get(finding.fingerprint)
        if entry and entry.accepts(str(finding.place), among=places[entry.fingerprint]):
            yield finding


def _scope_of(measured: Measurements, tree: SourceTree) -> RunScope:
    blockers = (*measured.assessment.blockers, *measured.sensing.blockers)
    statuses = {judgement.status for judgement in measured.assessment.judgements}
    partial = measured.collection_errors or measured.request.shard or measured.request.changed
    return RunScope(
        tree=tree,
        command=measured.command,
        tier=measured.sensing.tier,
        features={feature.name for feature in measured.features},
        test_files={file_of(test.id) for test in measured.tests},
        outcomes={*statuses, *(test.outcome for test in measured.tests)},
        blocked={blocker.feature for blocker in blockers} | ({None} if partial else set()),
    )
