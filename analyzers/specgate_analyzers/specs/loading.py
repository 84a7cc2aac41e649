"""Finds and reads the specs of a run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import read_settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.active_changes import (
    Delta,
    capability_spec,
    find_deltas,
    will_be_under,
)
from specgate_analyzers.specs.dialects import all_dialects
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.discovery import (
    SpecPaths,
    inner_project,
    normalised,
    specs_at,
    usual_specs,
)
from specgate_analyzers.specs.feature_names import SpecFile, name_features
from specgate_analyzers.specs.gating import grade, narrow, unmatched_patterns
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.model import Feature, Specs
from specgate_analyzers.specs.reading import SUPERSEDED, SpecReader, SpecReading
from specgate_analyzers.specs.rules.spec_not_gated import files_without_criteria, only_proposed

_ADVICE = (
    'list the criteria under a heading such as "Acceptance Criteria", or write them as '
    "WHEN ... THEN ... sentences"
)


def load_specs(
    tree: SourceTree,
    settings: Settings,
    features: Sequence[str] = (),
    tasks: Sequence[str] = (),
    dialects: Sequence[Dialect] = (),
) -> Specs:
    """`features` and `tasks` narrow the run. What they leave out is still in `others`."""
    dialects = all_dialects(dialects)
    usual, notices = usual_specs(tree, dialects)
    found = specs_at(tree, settings.paths, dialects) if settings.paths else usual
    if not found:
        raise _no_spec(tree, dialects, notices)
    # Markers may name the specs that a path leaves out, but for those that nobody has adopted.
    is_adopted = any(usual.values()) or not usual.keys().isdisjoint(found)
    known = {*found, *(usual if is_adopted else ()), *_configured(tree, settings, dialects)}
    paths = [normalised(tree, path) for path in settings.paths]
    deltas = find_deltas(tree, known, paths, features)
    asked = {capability_spec(file): is_sure for file, is_sure in found.items()}
    asked |= {spec: True for spec in deltas if will_be_under(spec, paths)}
    files = name_features(sorted({*map(capability_spec, known), *deltas}), dialects)
    reader = SpecReader(tree, dialects, asked.keys(), deltas)

    chosen = _choose([files[path] for path in sorted(asked)], features, deltas)
    chosen = [spec for spec in chosen if not _is_only_proposed(spec, reader)] or chosen
    read = {spec: _graded(reader.read(spec), settings) for spec in chosen}
    if all(each.emptiness for each in read.values()):
        raise _no_criteria(list(read.values()))
    readings = [
        each
        for spec, each in read.items()
        if not each.emptiness or (asked[spec.path] and each.emptiness != SUPERSEDED)
    ]
    others = tuple(_read_others(reader, [f for f in files.values() if f not in read], settings))
    whole = tuple(each.feature for each in readings if not each.is_template)
    if tasks:
        narrowed = tuple(_of_tasks(readings, tasks))
        errors = (f for each in readings for f in each.findings if f.severity == "error")
        names = {feature.name for feature in narrowed}
        return Specs(narrowed, whole + others, tuple(f for f in errors if f.feature in names))

    findings = [finding for each in readings for finding in each.findings]
    findings += unmatched_patterns((*whole, *others), settings)
    if not features:
        changes = {delta.change: None for spec in asked for delta in deltas.get(spec, ())}
        findings += (only_proposed(change) for change in changes if not change.begun)
    if not features and not settings.paths:
        findings += notices
        unsure = (spec for spec in read if not asked[spec.path])
        if idle := [spec.path for spec in unsure if read[spec].emptiness not in ("", SUPERSEDED)]:
            findings.append(files_without_criteria(idle))
    return Specs(whole, others, tuple(findings), tuple(_blockers(readings)))


def _no_spec(
    tree: SourceTree, dialects: Sequence[Dialect], notices: Sequence[Finding]
) -> InputError:
    places = ", ".join(sorted(place for each in dialects for place in each.places))
    searched = "".join(f" No file in {each.place} is read as one." for each in notices[:3])
    if inner := inner_project(tree, dialects):
        searched += f" {inner}/ has specs: if that is the project, add --rootdir={inner}."
    return InputError(
        f"no spec found in {tree.root}.{searched} Name one with --spec-path or the setting "
        f"`paths`, or put it in a usual place: {places}"
    )


def _configured(tree: SourceTree, settings: Settings, dialects: Sequence[Dialect]) -> SpecPaths:
    """The specs of the setting `paths`, which --spec-path narrows."""
    if settings.paths:
        with suppress(InputError):
            return specs_at(tree, read_settings(tree.root).paths, dialects)
    return {}


def _choose(
    files: list[SpecFile], features: Sequence[str], deltas: Mapping[str, Sequence[Delta]]
) -> list[SpecFile]:
    """The name of an OpenSpec change stands for the capabilities that it touches."""
    names = {
        spec: [spec.feature, *(delta.change.name for delta in deltas.get(spec.path, ()))]
        for spec in files
    }
    known = {key_of(name): name for each in names.values() for name in each}
    for name in features:
        if key_of(name) not in known:
            hint = did_you_mean(name, known.values()) or " `pytest-specgate list` shows them all."
            raise InputError(f"--spec-feature={name} names no feature.{hint}")
    wanted = set(map(key_of, features)) or set(known)
    return [spec for spec in files if not wanted.isdisjoint(map(key_of, names[spec]))]


def _is_only_proposed(spec: SpecFile, reader: SpecReader) -> bool:
    """A capability that has no spec yet, and whose changes are not begun."""
    deltas = reader.deltas.get(spec.path)
    if not deltas or (reader.tree.root / spec.path).is_file():
        return False
    return not any(delta.change.begun for delta in deltas)


def _graded(reading: SpecReading, settings: Settings) -> SpecReading:
    return replace(reading, feature=grade(reading.feature, settings))


def _read_others(
    reader: SpecReader, files: list[SpecFile], settings: Settings
) -> Iterator[Feature]:
    for spec in files:
        # A fault in a spec that was not asked for is not this run's to report.
        with suppress(InputError):
            yield grade(reader.read(spec).feature, settings)


def _no_criteria(readings: Sequence[SpecReading]) -> InputError:
    first, more = readings[0], len(readings) - 1
    line = min((finding.place.line for finding in first.findings), default=None)
    others = f", and no other of the {len(readings)} specs has criteria" if more else ""
    return InputError(f"{first.emptiness}{others}: {_ADVICE}", first.feature.spec, line)


def _blockers(readings: Sequence[SpecReading]) -> Iterator[Blocker]:
    for each in readings:
        if each.emptiness and not each.is_template:
            feature = each.feature
            yield Blocker(f"{feature.spec} {each.emptiness}", _ADVICE, feature.name)


def _of_tasks(readings: Sequence[SpecReading], tasks: Sequence[str]) -> Iterator[Feature]:
    gated: dict[str, list[str]] = {}
    for task in tasks:
        prefix, _, name = task.rpartition(":")
        wanted = key_of(name if name[:1].isalpha() else f"T{name}")
        hits = [
            (each.feature.name, ids)
            for each in readings
            if not prefix or key_of(prefix) == key_of(each.feature.name)
            for known, ids in each.tasks.items()
            if key_of(known) == wanted
        ]
        if not hits:
            known_tasks = [known for each in readings for known in each.tasks]
            hint = did_you_mean(name, known_tasks) if known_tasks else " No spec has a tasks.md."
            raise InputError(f"--spec-task={task} names no task.{hint}")
        if not any(ids for _, ids in hits):
            raise InputError(
                f"--spec-task={task}: the task has no criterion. Give it a `Requirement:` "
                "line that names a criterion, or a Done-when item that states behaviour"
            )
        for feature, ids in hits:
            gated.setdefault(feature, []).extend(ids)
    for each in readings:
        if gated.get(each.feature.name):
            yield narrow(each.feature, gated[each.feature.name])
