"""Several packages of one repository that each test a part of the same specs.

Each package is judged in its own rootdir, by its own settings and baseline. It answers for the
criteria that its tests link to, and a criterion that no package links to is a gap of the whole.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, get_args

from specgate_analyzers.changes.model import Comparison
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.repository import path_in_repository
from specgate_analyzers.core.settings import TIERS
from specgate_analyzers.judgement.model import Assessment, Judgement, Status
from specgate_analyzers.python.provenance import Checksums, checksum_of
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Feature, files_of
from specgate_analyzers.verdict.claims import check_claims
from specgate_analyzers.verdict.conclusion import assemble
from specgate_analyzers.verdict.result import Measurements, Result

Value = TypeVar("Value")


def own_part(result: Result) -> Result:
    """One package's result, with the criteria that none of its tests links to left to `merge`."""
    judgements, left = [], set()
    for each in result.judgements:
        if each.links or each.status == "deferred":
            judgements.append(each)
        else:
            left.add(each.criterion.key)
            criterion = replace(each.criterion, elsewhere="another package")
            judgements.append(replace(each, criterion=criterion, status="deferred", challenges=()))
    findings = tuple(_findings_without(result, left))
    claims, _ = check_claims(result.measured.features, judgements)
    final = Assessment(tuple(judgements), findings, result.blockers)
    return assemble(result.measured, final, claims)


def seen_from(result: Result, package: SourceTree, way_there: str) -> Result:
    """The result with each path and node ID starting at another folder than its rootdir."""
    specs = (file for each in result.measured.features for file in (*each.files, each.future_spec))
    known = {*package.files, *filter(None, specs)}
    for feature in result.measured.features:
        known.add(feature.faults_path)
        known.update(change.folder for change in feature.changes)
    known.update(each.place.file for each in result.findings if each.place.file)
    paths = {
        file: posixpath.normpath(f"{way_there}/{file}")
        for file in known
        if not file.startswith("base:")
    }
    return _with_paths(result, paths)


def _with_paths(value: Value, paths: Mapping[str, str]) -> Value:
    """Every stage has paths among its data, so this looks at strings and not at field names."""
    moved: Any = value
    if isinstance(value, str):
        file, colons, test = value.partition("::")
        moved = paths.get(file, file) + colons + test
    elif type(value) in (tuple, frozenset):
        moved = type(moved)(_with_paths(item, paths) for item in moved)
    elif is_dataclass(value):
        own = (field.name for field in fields(value) if field.init)
        moved = replace(moved, **{name: _with_paths(getattr(value, name), paths) for name in own})
    typed: Value = moved
    return typed


def join_packages(results: Sequence[Result], tree: SourceTree, checksums: Checksums) -> Result:
    """`results` are seen from the root of `tree`, whose `checksums` the whole gets."""
    by_key: dict[str, dict[int, Judgement]] = defaultdict(dict)
    errors: Counter[tuple[int, str | None]] = Counter()
    for package, result in enumerate(results):
        errors.update((package, each.criterion_key) for each in result.findings if each.fails)
        for each in result.judgements:
            by_key[each.criterion.key][package] = each
    answering = {key: _answering(key, judged, errors) for key, judged in by_key.items()}
    judgements = [_worst([by_key[key][p] for p in packages]) for key, packages in answering.items()]
    findings = []
    for package, result in enumerate(results):
        left = {key for key, packages in answering.items() if package not in packages}
        findings += _findings_without(result, left)
    measured = _joined_measurements([each.measured for each in results], checksums, tree)
    blockers = tuple(blocker for each in results for blocker in each.blockers)
    claims, _ = check_claims(measured.features, judgements)
    return assemble(measured, Assessment(tuple(judgements), tuple(findings), blockers), claims)


def _findings_without(result: Result, criteria: set[str]) -> list[Finding]:
    """What a change did to a criterion stays with the package that saw it."""
    return [
        f for f in result.findings if f.criterion_key not in criteria or f.category == "integrity"
    ]


def _answering(
    key: str, judged: Mapping[int, Judgement], errors: Counter[tuple[int, str | None]]
) -> list[int]:
    """The packages whose tests link to a criterion. Without any, one package speaks for all."""
    if linking := [p for p, each in judged.items() if each.links and each.status != "deferred"]:
        return linking
    # Any package may defer or waive it, unless another holds it to be about security.
    return [min(judged, key=lambda p: (not judged[p].criterion.security, errors[p, key]))]


def _worst(judgements: Sequence[Judgement]) -> Judgement:
    worst = min(judgements, key=lambda each: get_args(Status).index(each.status))
    links = tuple(link for each in judgements for link in each.links)
    evidence = tuple(found for each in judgements for found in each.evidence)
    return replace(worst, links=links, evidence=evidence)


def _joined_measurements(
    parts: Sequence[Measurements], checksums: Checksums, tree: SourceTree
) -> Measurements:
    first = parts[0]
    features = _joined_features(feature for part in parts for feature in part.features)
    waivers = tuple(dict.fromkeys(waiver for part in parts for waiver in part.settings.waivers))
    weakest = min((part.sensing for part in parts), key=lambda each: TIERS.index(each.tier))
    return replace(
        first,
        request=replace(
            first.request, tasks=tuple(t for part in parts for t in part.request.tasks)
        ),
        settings=replace(first.settings, waivers=waivers),
        features=features,
        tests=tuple(sorted((t for part in parts for t in part.tests), key=lambda test: test.id)),
        collection_errors=tuple(sorted(e for part in parts for e in part.collection_errors)),
        searched=tuple(sorted(file for part in parts for file in part.searched)),
        sensing=replace(weakest, results=tuple(r for part in parts for r in part.sensing.results)),
        comparison=_joined_comparison([part.comparison for part in parts if part.comparison]),
        checksums=replace(checksums, spec=checksum_of(tree, files_of(features))),
        files_run={},  # each package saw only its own, so a page rests on all that is imported
        rootdir=path_in_repository(tree.root),
    )


def _joined_features(features: Iterable[Feature]) -> tuple[Feature, ...]:
    by_spec = {feature.spec: feature for feature in features}
    names = Counter(feature.name for feature in by_spec.values())
    for feature in by_spec.values():
        if names[feature.name] > 1:
            message = f"another package has a different spec called {feature.name}: rename one"
            raise InputError(message, feature.spec)
    return tuple(by_spec[spec] for spec in sorted(by_spec))


def _joined_comparison(parts: Sequence[Comparison]) -> Comparison | None:
    if not parts:
        return None
    before, after = sum(p.tests_before for p in parts), sum(p.tests_after for p in parts)
    # A criterion that any package covered was covered, and the last of a key stays.
    ranked = sorted((f for p in parts for f in p.former), key=lambda f: (f.covered, f.challenged))
    former = {each.criterion.key: each for each in ranked}
    return Comparison(parts[0].merge_base, before, after, former=tuple(former.values()))
