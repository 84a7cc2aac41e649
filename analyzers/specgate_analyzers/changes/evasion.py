"""Edits to a spec that hide a gap from the gate, in place of closing it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from specgate_analyzers.changes.quoting import at_base
from specgate_analyzers.changes.rules.criterion_evaded import criterion_evaded
from specgate_analyzers.changes.spec_change import SpecChange, wording
from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.baseline import Baseline
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.judgement.judge import judge
from specgate_analyzers.judgement.model import Assessment, Judgement
from specgate_analyzers.links.model import Linking
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.specs.model import Criterion, Feature, criteria_of


def softening(old: Criterion, new: Criterion) -> str:
    """How a change asks less of a criterion that gated, as a verb; or nothing."""
    if old.deferred or not old.gates:
        return ""
    if new.deferred:
        return "defers"
    if not new.gates:
        return "no longer requires"
    if wording(old) != wording(new) and _is_blurred(old, new):
        return "blurs"
    return ""


def _is_blurred(old: Criterion, new: Criterion) -> bool:
    was, now = read_outcome(old), read_outcome(new)
    values_before, choices_before = _exactness(was)
    values_after, choices_after = _exactness(now)
    if values_after < values_before or choices_after > choices_before:
        return True
    if len(new.examples) < len(old.examples) or len(now.promises) < len(was.promises):
        return True
    return (now.vague and not was.vague) or (was.unchanged and not now.unchanged)


def _exactness(outcome: Outcome) -> tuple[int, int]:
    """How many exact values it names, and how many alternatives it allows for them."""
    exact = [value for value in outcome.values if value.certain and not value.bound]
    # A duration's options are one value in several units.
    return len(exact), sum(len(value.options) - 1 for value in exact if value.unit != "time")


class Softenings:
    """The criteria of this run of which the change asks less."""

    def __init__(self, specs: SpecChange, features: Sequence[Feature]) -> None:
        self._features, self._severity = features, specs.settings_before.severity
        judged = {each.key: each for each in criteria_of(features)}
        self._pairs: dict[str, tuple[Criterion, Criterion]] = {}
        if specs.touched and judged:
            for old, new in specs.successors.items():
                if new and new.key in judged and softening(old, new):
                    self._pairs[new.key] = old, judged[new.key]

    def __contains__(self, key: str) -> bool:
        return key in self._pairs

    def former_features(self) -> list[Feature]:
        """The features with only these criteria, each in its former wording and today's name."""
        former = defaultdict(list)
        for old, new in self._pairs.values():
            former[new.feature].append(replace(old, feature=new.feature, id=new.id))
        return [
            replace(f, criteria=tuple(former[f.name])) for f in self._features if f.name in former
        ]

    def judge(
        self,
        today: Assessment,
        linking: Linking,
        tests: Sequence[TestRecord],
        checks: Mapping[str, TestChecks],
        baseline: Baseline,
    ) -> Assessment:
        """Adds a finding for each whose former wording fails with the tests of this run.

        A deferred one that passes stays in the run for the sensor, until `settle_deferrals`.
        """
        former = judge(self.former_features(), linking, tests, checks, lint=False)
        gaps = _first_errors(former.findings, self._severity, baseline)
        evaded = []
        for key, (old, new) in self._pairs.items():
            if key in gaps:
                how = softening(old, new) or "softens"
                evaded.append(criterion_evaded(how, new, gaps[key], (at_base(old.place),)))
        kept = {}
        for each in former.judgements:
            _, new = self._pairs[each.criterion.key]
            if new.deferred and each.status == "covered" and new.key not in gaps:
                kept[new.key] = replace(
                    each, criterion=replace(each.criterion, file=new.file, line=new.line)
                )
        judgements = tuple(kept.get(each.criterion.key, each) for each in today.judgements)
        # Leaving a test out of the run must not hide that the former wording fails.
        unrun = {each.criterion.key for each in former.judgements if each.status == "not-run"}
        blockers = today.blockers
        if any(each.criterion.key in unrun for each in today.judgements):
            blockers += former.blockers
        return Assessment(judgements, (*today.findings, *evaded), blockers)


def settle_deferrals(
    weighed: Assessment,
    features: Sequence[Feature],
    severity: Mapping[str, str],
    baseline: Baseline,
) -> Assessment:
    """Defers the criteria that were kept for the sensor. An error on one of them is an evasion."""
    deferred = {each.key: each for each in criteria_of(features) if each.deferred}
    kept = {j.criterion.key for j in weighed.judgements if j.status != "deferred"} & set(deferred)
    judgements = []
    for each in weighed.judgements:
        if each.criterion.key in kept:
            each = Judgement(deferred[each.criterion.key], each.outcome, "deferred", each.links)
        judgements.append(each)
    findings = [each for each in weighed.findings if each.criterion_key not in kept]
    for key, gap in _first_errors(weighed.findings, severity, baseline).items():
        if key in kept:
            findings.append(criterion_evaded("defers", deferred[key], gap, (gap.place,)))
    return replace(weighed, judgements=tuple(judgements), findings=tuple(findings))


def _first_errors(
    findings: Sequence[Finding], severity: Mapping[str, str], baseline: Baseline
) -> dict[str, Finding]:
    """By criterion, the first finding that would fail the run."""
    errors: dict[str, Finding] = {}
    for each in findings:
        is_error = severity.get(each.rule, each.severity) == "error"
        if is_error and each.criterion_key and each.fingerprint not in baseline.entries:
            errors.setdefault(each.criterion_key, each)
    return errors
