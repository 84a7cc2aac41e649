"""Finds and reads the specs of a run."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import read_settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.dialects import all_dialects
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.discovery import (
    SpecFile,
    name_features,
    specs_at,
    usual_places,
    usual_specs,
)
from specgate_analyzers.specs.gating import grade, narrow, unmatched_patterns
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.model import Feature
from specgate_analyzers.specs.reading import SpecReading, read_spec
from specgate_analyzers.specs.selection import Specs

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
    usual = dict.fromkeys(usual_specs(tree, dialects), True)
    asked = specs_at(tree, settings.paths) if settings.paths else usual
    if not asked:
        places = ", ".join(sorted(usual_places(dialects)))
        raise InputError(
            f"no spec found in {tree.root}. Name one with --spec-path or the setting `paths`, "
            f"or put it in a usual place: {places}"
        )
    files = name_features(sorted({*asked, *usual, *_configured(tree, settings)}))
    chosen = _choose([files[path] for path in sorted(asked)], features)
    readings = [_graded(read_spec(tree, spec, dialects), settings) for spec in chosen]
    if not any(each.feature.criteria for each in readings):
        raise _no_criteria(readings)
    readings = [each for each in readings if each.feature.criteria or asked[each.feature.spec]]
    left_out = set(files.values()).difference(chosen)
    others = tuple(
        _read_others(tree, [f for f in files.values() if f in left_out], settings, dialects)
    )
    whole = tuple(each.feature for each in readings if not each.is_template)
    notices = tuple(unmatched_patterns((*whole, *others), settings))
    if tasks:
        narrowed = tuple(_of_tasks(readings, tasks))
        errors = (f for each in readings for f in each.findings if f.severity == "error")
        names = {feature.name for feature in narrowed}
        return Specs(narrowed, whole + others, tuple(f for f in errors if f.feature in names))
    return Specs(
        features=whole,
        others=others,
        findings=(*(finding for each in readings for finding in each.findings), *notices),
        blockers=tuple(_blockers(readings)),
    )


def _configured(tree: SourceTree, settings: Settings) -> dict[str, bool]:
    """The specs of the setting `paths`, which --spec-path narrows: markers may name them."""
    with suppress(InputError):
        return specs_at(tree, read_settings(tree.root).paths if settings.paths else ())
    return {}


def _choose(files: list[SpecFile], features: Sequence[str]) -> list[SpecFile]:
    known = {key_of(spec.feature) for spec in files}
    for name in features:
        if key_of(name) not in known:
            hint = did_you_mean(name, (spec.feature for spec in files))
            listed = hint or " `pytest-specgate list` shows them all."
            raise InputError(f"--spec-feature={name} names no feature.{listed}")
    wanted = set(map(key_of, features)) or known
    return [spec for spec in files if key_of(spec.feature) in wanted]


def _graded(reading: SpecReading, settings: Settings) -> SpecReading:
    return replace(reading, feature=grade(reading.feature, settings))


def _read_others(
    tree: SourceTree, files: list[SpecFile], settings: Settings, dialects: Sequence[Dialect]
) -> Iterator[Feature]:
    for spec in files:
        # A fault in a spec that was not asked for is not this run's to report.
        with suppress(InputError):
            yield grade(read_spec(tree, spec, dialects).feature, settings)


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
                f"--spec-task={task}: the task has nothing to prove. Give it a `Requirement:` "
                "line that names a criterion, or a Done-when item that states behaviour"
            )
        for feature, ids in hits:
            gated.setdefault(feature, []).extend(ids)
    for each in readings:
        if gated.get(each.feature.name):
            yield narrow(each.feature, gated[each.feature.name])
