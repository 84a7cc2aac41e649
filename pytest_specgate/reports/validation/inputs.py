"""Checksums of what one feature's page rests on, and of nothing else."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import cache, cached_property
from hashlib import sha256

from pytest_specgate.reports.validation.stamp import PageTrace
from specgate_analyzers.core.baseline import read_baseline
from specgate_analyzers.core.records import function_id
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import read_settings
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Survey
from specgate_analyzers.python.footprint import Footprint, Footprints
from specgate_analyzers.python.provenance import checksum_of
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Function, statements
from specgate_analyzers.specs.gating import named_ids
from specgate_analyzers.specs.model import Feature, files_of


class PageInputs:
    def __init__(self, tree: SourceTree, *, edited_during_run: bool = False) -> None:
        self.tree, self._edited_during_run = tree, edited_during_run
        self._footprint = cache(Footprints(tree).of)

    def footprint(self, features: Sequence[Feature], trace: PageTrace) -> Footprint:
        return self._footprint(trace.tests, trace.ran, _fault_files(features))

    def checksums(self, features: Sequence[Feature], trace: PageTrace) -> dict[str, str]:
        tree, footprint = self.tree, self.footprint(features, trace)
        tests = set(filter(tree.is_test_code, footprint.whole))
        code = _digest([checksum_of(tree, footprint.whole - tests), footprint.excerpts])
        features = sorted(features, key=lambda feature: feature.spec)
        return {
            "spec": checksum_of(tree, files_of(features)),
            "faults": checksum_of(tree, _fault_files(features)),
            "tests": checksum_of(tree, tests),
            # What is on disk now is not what was tested, so the page is stale from the start.
            "code": "edited during the run" if self._edited_during_run else code,
            "data": checksum_of(tree, footprint.data),
            "settings": _digest(list(self._settings_of(features, trace))),
        }

    @cached_property
    def _settings(self) -> Settings:
        """Those of the file: `check` does not know a run's options."""
        return read_settings(self.tree.root)

    def _settings_of(self, features: Sequence[Feature], trace: PageTrace) -> Iterator[object]:
        settings = self._settings
        yield settings.require, settings.links, settings.assertion_helpers
        yield settings.source, settings.exclude, settings.operators, settings.min_score
        yield settings.strict, sorted(settings.severity.items())
        for patterns in (
            (*settings.deferred, *settings.tested_elsewhere),
            settings.critical,
            settings.security,
            settings.challenge,
        ):
            yield [sorted(named_ids(feature, patterns)) for feature in features]
        yield [astuple(each) for each in settings.waivers if each.ticket in trace.accepted_by]
        if "baseline" in trace.accepted_by:
            owners = {"", *(feature.name for feature in features)}
            entries = read_baseline(self.tree.root).entries.values()
            yield sorted((e.fingerprint, e.count) for e in entries if e.feature in owners)


def files_run(
    tree: SourceTree, survey: Survey, judgements: Sequence[Judgement]
) -> dict[str, tuple[str, ...]]:
    """By feature, if the survey has all of its tests.

    Only lines in functions count: a module's top level runs for whichever test imports it first.
    """

    @cache
    def lines_in_functions(file: str) -> set[int]:
        functions = (s for s in statements(tree.body_or_empty(file)) if isinstance(s, Function))
        spans = (range(f.body[0].lineno, (f.end_lineno or f.lineno) + 1) for f in functions)
        return {line for span in spans for line in span}

    by_function: dict[str, set[str]] = defaultdict(set)
    for test, lines in survey.by_test.items():
        ran = (file for file in lines if lines[file] & lines_in_functions(file))
        by_function[function_id(test)].update(ran)
    tests_of: dict[str, set[str]] = defaultdict(set)
    for judgement in judgements:
        tests_of[judgement.criterion.feature].update(map(function_id, judgement.tests))
    return {
        feature: tuple(sorted({file for test in tests for file in by_function[test]}))
        for feature, tests in tests_of.items()
        if by_function.keys() >= tests
    }


def _fault_files(features: Sequence[Feature]) -> tuple[str, ...]:
    return tuple(feature.faults_path for feature in features)


def _digest(value: object) -> str:
    return sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]
