"""`--spec-changed`: runs only the tests of criteria that edits can affect, or that have open gaps.

A criterion is *settled* once a run with the sensor has found no error in it. It stays so while its
text, links, written faults and settings are the same, and while the sensor's cache finds no change
in what its tests used.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import replace
from functools import cached_property

import pytest

from pytest_specgate.sensor.cache.inputs import digest
from pytest_specgate.sensor.stage import Sensor
from specgate_analyzers.core.baseline import Baseline
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.faults.model import WrittenFaults
from specgate_analyzers.links.model import Linking
from specgate_analyzers.mutants.model import Lines
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.verdict.result import Result

_SETTLED = "settled"


class SettledCriteria:
    def __init__(
        self, sensor: Sensor, settings: Settings, baseline: Baseline, faults: WrittenFaults
    ) -> None:
        self._sensor, self._faults = sensor, faults
        deciding = replace(settings, workers=None, budget=None, start_method="auto")
        self._settings = digest(deciding, sorted(baseline.entries))

    def among(
        self, features: Iterable[Feature], linking: Linking, changed: Lines | None
    ) -> set[str]:
        """Their keys. None is settled whose tests run one of the `changed` lines."""
        tests_of = _tests_by_criterion(linking)
        same = [
            criterion.key
            for feature in features
            for criterion in feature.criteria
            if self._known.get(criterion.key) == self._summary(criterion, tests_of[criterion.key])
        ]
        untested = {key for key in same if not tests_of[key]}
        return untested | self._sensor.unaffected(same, changed or {})

    def update(self, result: Result, linking: Linking) -> None:
        sensing, tests_of = result.measured.sensing, _tests_by_criterion(linking)
        was_sensed = sensing.tier != "off" and not (sensing.skipped or result.blockers)
        faulty = {finding.criterion_key for finding in result.findings if finding.fails}
        known = dict(self._known)
        for judgement in result.judgements:
            criterion = judgement.criterion
            if criterion.key in faulty or judgement.status == "failing":
                known.pop(criterion.key, None)
            elif was_sensed and judgement.status != "not-run" and not result.measured.request.shard:
                known[criterion.key] = self._summary(criterion, tests_of[criterion.key])
        if known != self._known:
            self._sensor.cache.write(_SETTLED, known)

    @cached_property
    def _known(self) -> dict[str, str]:
        return self._sensor.cache.read(_SETTLED) or {}

    @cached_property
    def _written(self) -> dict[str, list[object]]:
        written: dict[str, list[object]] = defaultdict(list)
        for placed in self._faults.placed:
            fault = placed.fault
            written[fault.criterion].append((fault.name, fault.breaks, fault.edits, placed.stale))
        for ruling in self._faults.harmless:
            written[ruling.criterion].append(ruling.mutant)
        return written

    def _summary(self, criterion: Criterion, tests: Collection[str]) -> str:
        unplaced = {**vars(criterion), "line": 0}
        return digest(self._settings, unplaced, sorted(tests), self._written.get(criterion.key))


class QuickTurn:
    """A pytest plugin that leaves out the tests that this run does not need."""

    def __init__(self, config: pytest.Config, choose: Callable[[], Collection[str]]) -> None:
        """`choose` gives the IDs of the tests to run, once all have been collected."""
        self._choose = choose
        self.left_out: list[str] = []
        # Only a process that collects can choose, and xdist's controller does not.
        if hasattr(config.option, "dist"):
            vars(config.option).update(dist="no", tx=[], numprocesses=0)
        # A few tests cannot reach the coverage that is asked of the whole suite.
        if coverage := config.pluginmanager.get_plugin("_cov"):
            coverage.options.cov_fail_under = 0

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        wanted = self._choose()
        if unwanted := [item for item in session.items if item.nodeid not in wanted]:
            session.items[:] = [item for item in session.items if item.nodeid in wanted]
            session.config.hook.pytest_deselected(items=unwanted)
            self.left_out += (item.nodeid for item in unwanted)
        return (yield)


def without(features: Iterable[Feature], keys: Collection[str]) -> tuple[Feature, ...]:
    """A feature goes once all of its criteria have gone."""
    narrowed = []
    for feature in features:
        criteria = tuple(each for each in feature.criteria if each.key not in keys)
        if criteria or not feature.criteria:
            narrowed.append(replace(feature, criteria=criteria))
    return tuple(narrowed)


def faults_without(faults: WrittenFaults, keys: Collection[str]) -> WrittenFaults:
    return replace(
        faults,
        placed=tuple(each for each in faults.placed if each.fault.criterion not in keys),
        harmless=tuple(each for each in faults.harmless if each.criterion not in keys),
    )


def _tests_by_criterion(linking: Linking) -> defaultdict[str, set[str]]:
    tests = defaultdict(set)
    for link in linking.links:
        tests[link.criterion].add(link.test)
    return tests
