"""The sensor's stage of the gate. What only a cold run needs is imported when one begins."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import pytest

from pytest_specgate.sensor.cache import stored
from pytest_specgate.sensor.cache.inputs import Inputs, digest, outside_digest, worth_watching
from pytest_specgate.sensor.cache.store import RESULTS, Cache
from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.workspace.original import Invocation, Original
from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.choice import files_in_scope
from specgate_analyzers.mutants.model import Lines, Mutant, Sensing, Survey, awaits_sensor
from specgate_analyzers.python.sources import SourceTree

if TYPE_CHECKING:
    from rich.console import Console

    from pytest_specgate.sensor.campaign.baseline import Baseline
    from pytest_specgate.sensor.campaign.planning import Question
    from pytest_specgate.sensor.workers.pool import Pool


class Sensor:
    def __init__(
        self, config: pytest.Config, tree: SourceTree, settings: Settings, ignored: Sequence[str]
    ) -> None:
        """`ignored` are files that this run writes, and that no result rests on."""
        self._ignored = ignored
        self._config, self._tree, self._settings = config, tree, settings
        files_in_scope(tree, settings, Survey())  # refuses a bad `source` before any test runs
        self._cache = Cache.of(config) if settings.cache else Cache(None)
        self._open_pool: Pool | None = None
        self._baseline: Baseline | None = None
        self._survey: Survey | None = None

    def __enter__(self) -> "Sensor":
        if self._settings.sensor != "off" and not self._config.option.collectonly:
            # Listed now, before a test can add a file.
            self._original = Original(Invocation.of(self._config))
            if not self._cache.has(RESULTS):
                with suppress(SensorError):
                    self._pool().warm_up()
        return self

    def __exit__(self, *_: object) -> None:
        self._close_pool()

    def survey(self, tests: Sequence[TestRecord]) -> Survey:
        """Empty if the suite cannot run in a copy."""
        if self._survey is None:
            if (kept := self._recall("survey", self._inputs.everything)) is not None:
                self._survey = stored.load_survey(kept)
            else:
                try:
                    self._survey = self._take_baseline(tests, twice=False).survey
                except SensorError:
                    self._survey = Survey()
        return self._survey

    def survey_of(self, root: Path) -> Survey | None:
        """The lines that another version of the project runs; None if its suite cannot run."""
        from pytest_specgate.sensor.campaign.baseline import take_baseline
        from pytest_specgate.sensor.workers.pool import Pool

        original = Original(Invocation.of(self._config), root.resolve())
        key = Inputs(original, ()).everything
        if (kept := self._recall("base-survey", key)) is not None:
            return stored.load_survey(kept)
        try:
            with closing(Pool(original, self._settings)) as pool:
                baseline = take_baseline(pool, (), twice=False)
        except SensorError:
            return None
        if any(failure.in_collection for failure in baseline.failures):
            return None
        self._keep("base-survey", key, stored.store_survey(baseline.survey), baseline)
        return baseline.survey

    def sense(
        self,
        tests: Sequence[TestRecord],
        checks: Mapping[str, TestChecks],
        judgements: Sequence[Judgement],
        *,
        written: Sequence[Mutant],
        changed: Lines | None,
        shard: tuple[int, int] | None,
        console: "Console",
    ) -> Sensing:
        settings = self._settings
        if settings.sensor == "light" and not written and not any(map(awaits_sensor, judgements)):
            return Sensing("light")
        key = digest(
            self._inputs.everything,
            (settings.sensor, settings.source, settings.exclude, settings.operators, shard),
            [(j.criterion.key, j.criterion.critical, j.status, j.tests) for j in judgements],
            sorted({(test.function_id, test.outcome) for test in tests}),
            changed and sorted((file, sorted(lines)) for file, lines in changed.items()),
            changed is None,
            written,
        )
        if (kept := self._recall(RESULTS, key)) is not None:
            return Sensing(settings.sensor, stored.load_results(kept))
        from pytest_specgate.sensor.campaign.planning import Question

        question = Question(checks, judgements, changed, shard, written)
        try:
            sensing = self._measure(tests, question, console)
        except SensorError as error:
            return Sensing(settings.sensor, blockers=(error.blocker,))
        finally:
            self._close_pool()
        whole = not sensing.blockers and all(r.status != "unmeasured" for r in sensing.results)
        assert self._baseline
        # What is not whole is kept for `show`, under a key that no run asks for.
        self._keep(
            RESULTS, key if whole else "", stored.store_results(sensing.results), self._baseline
        )
        return sensing

    def _measure(
        self, tests: Sequence[TestRecord], question: "Question", console: "Console"
    ) -> Sensing:
        from pytest_specgate.sensor.campaign.planning import Plan
        from pytest_specgate.sensor.progress import Progress
        from pytest_specgate.sensor.sensing import SensorRun

        tree, settings, started = self._tree, self._settings, monotonic()
        self._pool().warm_up()
        with Progress(console) as progress, closing(Plan(tree, settings, question)) as plan:
            baseline = self._take_baseline(tests, twice=True)
            self._survey = baseline.survey
            run = SensorRun(tree, settings, self._pool(), baseline, tests, question, progress)
            if settings.cache:
                run.use_cache(self._cache, self._inputs, outside_digest(_outside(baseline)))
            return run.sense(plan, started)

    def _take_baseline(self, tests: Sequence[TestRecord], *, twice: bool) -> "Baseline":
        from pytest_specgate.sensor.campaign.baseline import take_baseline

        key = self._inputs.everything
        try:
            baseline = take_baseline(self._pool(), tests, twice=twice)
        except SensorError:
            if self._start_over_with_git():
                return self._take_baseline(tests, twice=twice)
            raise
        if twice and (baseline.failures or baseline.missing(tests)) and self._start_over_with_git():
            return self._take_baseline(tests, twice=twice)
        self._baseline = baseline
        if not baseline.failures:
            self._keep("survey", key, stored.store_survey(baseline.survey), baseline)
        return baseline

    def _start_over_with_git(self) -> bool:
        if added := self._original.take_in_git():
            self._close_pool()
        return added

    @cached_property
    def _original(self) -> Original:
        return Original(Invocation.of(self._config))

    @cached_property
    def _inputs(self) -> Inputs:
        if self._original.catch_up():
            self._close_pool()  # its copies are out of date
        return Inputs(self._original, self._ignored)

    def _pool(self) -> "Pool":
        from pytest_specgate.sensor.workers.pool import Pool

        self._open_pool = self._open_pool or Pool(self._original, self._settings)
        return self._open_pool

    def _close_pool(self) -> None:
        pool, self._open_pool = self._open_pool, None
        if pool:
            pool.close()

    def _recall(self, name: str, key: str) -> Any:
        entry = self._cache.read(name)
        valid = entry and entry["key"] == key and entry["outside"] == outside_digest(entry["paths"])
        return entry["value"] if valid else None

    def _keep(self, name: str, key: str, value: Any, baseline: "Baseline") -> None:
        if self._settings.cache and self._inputs.are_complete():
            paths = _outside(baseline)
            entry = {"key": key, "paths": paths, "outside": outside_digest(paths), "value": value}
            self._cache.write(name, entry)


def _outside(baseline: "Baseline") -> list[str]:
    measures = baseline.measures
    return worth_watching([*measures.foreign_modules.values(), *baseline.foreign_data])
