"""Edits to a spec that take a gap out of the gate's sight, in place of closing it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from specgate_analyzers.changes.quoting import at_base
from specgate_analyzers.changes.rules.criterion_evaded import criterion_evaded
from specgate_analyzers.changes.spec_change import SpecChange, wording
from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.baseline import Baseline
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.judgement.judge import judge
from specgate_analyzers.links.model import Linking
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.specs.model import Criterion, Feature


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
    if len(new.examples) < len(old.examples):
        return True
    return (now.vague and not was.vague) or (was.unchanged and not now.unchanged)


def _exactness(outcome: Outcome) -> tuple[int, int]:
    """How many exact values it names, and how many alternatives it allows for them."""
    exact = [value for value in outcome.values if value.certain and not value.bound]
    # A duration's options are one value in several units.
    return len(exact), sum(len(value.options) - 1 for value in exact if value.unit != "time")


def evasions(
    specs: SpecChange,
    features: Sequence[Feature],
    linking: Linking,
    tests: Sequence[TestRecord],
    checks: Mapping[str, TestChecks],
    baseline: Baseline,
) -> Iterator[Finding]:
    """Judges the former wording of each softened criterion by the tests of this run."""
    if not specs.touched:
        return
    judged = {each.key: each for feature in features for each in feature.criteria}
    softened: dict[str, tuple[Criterion, Criterion]] = {}
    former = defaultdict(list)
    for old, new in specs.successors.items():
        if new and new.key in judged and softening(old, new):
            softened[new.key] = old, judged[new.key]
            former[new.feature].append(replace(old, feature=new.feature, id=new.id))
    as_they_were = [
        replace(f, criteria=tuple(former[f.name])) for f in features if f.name in former
    ]
    for gap in judge(as_they_were, linking, tests, checks, lint=False).findings:
        is_error = specs.settings_before.severity.get(gap.rule, gap.severity) == "error"
        is_new = gap.fingerprint not in baseline.entries
        if is_error and is_new and gap.criterion_key and gap.criterion_key in softened:
            old, new = softened.pop(gap.criterion_key)
            yield criterion_evaded(softening(old, new) or "softens", new, at_base(old.place), gap)
