"""Which criteria gate the run, and which are deferred, critical or about security."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.settings import Kind, Settings
from specgate_analyzers.specs.marks import SECURITY
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.specs.patterns import names_criterion
from specgate_analyzers.specs.rules.pattern_unmatched import pattern_unmatched


def grade(feature: Feature, settings: Settings) -> Feature:
    kinds = settings.require or _usual_kinds(feature)
    deferred = named_ids(feature, settings.deferred)
    critical, security = (
        named_ids(feature, settings.critical),
        named_ids(feature, settings.security),
    )
    elsewhere = {
        id: where
        for pattern, where in settings.tested_elsewhere.items()
        for id in named_ids(feature, [pattern])
    }

    def graded(each: Criterion) -> Criterion:
        is_security = each.id in security or bool(SECURITY.search(f"{each.text} {each.story}"))
        is_critical = is_security or each.id in critical or each.priority == "P0"
        return replace(
            each,
            gates=is_critical or each.kind in kinds,
            deferred=each.deferred or each.id in deferred or each.id in elsewhere,
            elsewhere=elsewhere.get(each.id, ""),
            critical=is_critical,
            security=is_security,
            stated_values=tuple(s for s in settings.values if names_criterion(s.criterion, each)),
        )

    return replace(feature, criteria=tuple(map(graded, feature.criteria)))


def narrow(feature: Feature, ids: Iterable[str]) -> Feature:
    """Only the criteria of some tasks, all of which gate."""
    kept = set(ids)
    criteria = tuple(replace(each, gates=True) for each in feature.criteria if each.id in kept)
    claims = tuple(c for c in feature.claims if c.criteria and kept.issuperset(c.criteria))
    return replace(feature, criteria=criteria, claims=claims)


def unmatched_patterns(features: Sequence[Feature], settings: Settings) -> Iterator[Finding]:
    known = [each.key for feature in features for each in feature.criteria]
    for setting in ("security", "critical", "deferred", "tested_elsewhere", "challenge"):
        for pattern in getattr(settings, setting):
            if not any(named_ids(feature, [pattern]) for feature in features):
                yield pattern_unmatched(setting, pattern, known)
    applied = {s for feature in features for each in feature.criteria for s in each.stated_values}
    for stated in settings.values:
        if stated not in applied:
            yield pattern_unmatched("values", stated.criterion, known, stated.line or 0)


def _usual_kinds(feature: Feature) -> tuple[Kind, ...]:
    has_acceptance = any(c.kind == "acceptance" and not c.deferred for c in feature.criteria)
    return ("acceptance", "edge") if has_acceptance else ("acceptance", "edge", "requirement")


def named_ids(feature: Feature, patterns: Sequence[str]) -> set[str]:
    """The IDs that patterns name, also through a group's ID or the feature's name alone."""
    if not patterns:
        return set()
    wanted = [f"{each}:*" if each == feature.name else each for each in patterns]
    ids = {c.id for c in feature.criteria if any(names_criterion(p, c) for p in wanted)}
    for group in feature.groups:
        stand_in = Criterion(feature.name, group.id, "requirement", feature.spec, 0, "")
        if any(names_criterion(pattern, stand_in) for pattern in wanted):
            ids.update(group.members)
    return ids
