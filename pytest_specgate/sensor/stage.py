"""The sensor's stage of the gate. What only a cold run needs is imported when one begins."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_specgate.sensor.cache import stored
from pytest_specgate.sensor.cache.inputs import Inputs, digest
from pytest_specgate.sensor.cache.ledger import Ledger
from pytest_specgate.sensor.cache.outlines import records_at
from pytest_specgate.sensor.cache.store import RESULTS, Cache
from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.workspace.original import Invocation, Original
from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.records import TestRecord, function_id
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.choice import files_in_scope
from specgate_analyzers.mutants.model import Lines, Mutant, Sensing, Survey, awaits_sensor
from specgate_analyzers.python.sources import SourceTree

if TYPE_CHECKING:
    from rich.console import Console

    from pytest_specgate.sensor.budget import Budget
    from pytest_specgate.sensor.planning import Question
    from pytest_specgate.sensor.surveying import Surveyor
    from pytest_specgate.sensor.workers.pool import Pool

_BASE_SURVEY = "base-survey"
_NEEDS_LARGE_FILES = "large-files"  # a survey from the cache would not find that out again
_RAN = ("passed", "flaky", "xfailed", "xpassed")


class Sensor:
    def __init__(
        self, config: pytest.Config, tree: SourceTree, settings: Settings, ignored: Sequence[str]
    ) -> None:
        """`ignored` are files that this run writes, and that no result rests on."""
        self._ignored = ignored
        self._config, self._tree, self._settings = config, tree, settings
        files_in_scope(tree, settings, Survey())  # refuses a bad `source` before any test runs
        self.cache = Cache.of(config) if settings.cache else Cache(None)
        self._open_pool: Pool | None = None
        self._linked_survey: Survey | None = None
        self.left_out: Collection[str] = ()  # tests that did not run for the user, but may be asked

    def __enter__(self) -> "Sensor":
        if self._settings.sensor != "off" and not self._config.option.collectonly:
            # Listed now, before a test can add a file.
            self._original.copies_large_files = self.cache.has(_NEEDS_LARGE_FILES)
            if not self.cache.has(RESULTS):
                with suppress(SensorError):
                    self._pool().warm_up()
        return self

    def __exit__(self, *_: object) -> None:
        self._close_pool()

    def linked_survey(self, tests: Sequence[TestRecord], judgements: Sequence[Judgement]) -> Survey:
        """Of the linked tests. It costs nothing once the sensor has run."""
        linked = (test for judgement in judgements for test in judgement.tests)
        return self._linked_survey or self.survey(tests, linked)

    def survey(self, tests: Sequence[TestRecord], wanted: Iterable[str] | None = None) -> Survey:
        """Of the wanted tests, or of all. Empty if they cannot run in a copy."""
        from pytest_specgate.sensor.budget import Budget

        self._catch_up()
        functions = self._functions(tests)
        if wanted is not None:
            functions &= set(map(function_id, wanted))
        try:
            measures = self._surveyor(tests, Budget(None)).measure(functions)
        except SensorError:
            return Survey()
        self.ledger.save()
        return Survey(measures.by_test, measures.at_import, measures.in_call)

    def survey_of(self, root: Path) -> Survey | None:
        """The lines that another version of the project runs; None if its suite cannot run."""
        from pytest_specgate.sensor.campaign.clean_run import run_clean
        from pytest_specgate.sensor.workers.pool import Pool

        original = Original(Invocation.of(self._config), root.resolve())
        inputs = Inputs(original, self._tree, ())
        key, kept = inputs.everything(), self.cache.read(_BASE_SURVEY)
        if kept and kept["key"] == key and inputs.are_as_in(kept["snapshot"]):
            return stored.load_survey(kept["value"])
        try:
            with closing(Pool(original, self._settings)) as pool:
                run = run_clean(pool, self._tree, ())
        except SensorError:
            return None
        if any(failure.in_collection for failure in run.failures):
            return None
        measures = run.measures
        survey = Survey(measures.by_test, measures.at_import, measures.in_call)
        if self.cache.is_on and not measures.unwatched:
            snapshot = inputs.snapshot(map(inputs.portable, set().union(*measures.usage.values())))
            value = stored.store_survey(survey)
            self.cache.write(_BASE_SURVEY, {"key": key, "snapshot": snapshot, "value": value})
        return survey

    def sense(
        self,
        tests: Sequence[TestRecord],
        checks: Mapping[str, TestChecks],
        judgements: Sequence[Judgement],
        *,
        written: Sequence[Mutant],
        ruled: Collection[str],
        changed: Lines | None,
        shard: tuple[int, int] | None,
        console: "Console",
    ) -> Sensing:
        settings = self._settings
        if settings.sensor == "light" and not written and not any(map(awaits_sensor, judgements)):
            return Sensing("light")
        key = digest(
            (settings.sensor, settings.source, settings.exclude, settings.operators, shard),
            [(replace(j.criterion, line=0), j.status, j.tests) for j in judgements],
            sorted({(test.function_id, test.outcome) for test in tests}),
            changed and sorted((file, sorted(lines)) for file, lines in changed.items()),
            changed is None,
            written,
            sorted(ruled),
        )
        self._catch_up()
        kept = self.cache.read(RESULTS)
        if kept and kept["key"] == key and self._inputs.are_as_in(kept["snapshot"]):
            self._linked_survey = stored.load_survey(kept["survey"])
            return Sensing(settings.sensor, stored.load_results(kept["value"]))
        from pytest_specgate.sensor.planning import Question

        question = Question(checks, judgements, changed, shard, written, ruled)
        try:
            sensing = self._measure(tests, question, console)
        finally:
            self._close_pool()
            self.ledger.save()
        if self.cache.is_on:
            snapshot = self.ledger.snapshot()
            # What cannot serve again is kept for `show`, under a key that no run asks for.
            if not _is_whole(sensing) or snapshot is None or self.ledger.unwatched:
                key = ""
            value = stored.store_results(sensing.results)
            survey = stored.store_survey(self._linked_survey or Survey())
            kept = {"key": key, "snapshot": snapshot, "value": value, "survey": survey}
            self.cache.write(RESULTS, kept)
        return sensing

    def unaffected(self, criteria: Iterable[str], changed: Lines) -> set[str]:
        """Those whose tests used nothing that was edited since, nor any of these lines."""
        if self._settings.sensor == "off":
            return set()
        touched = {
            record
            for file, lines in changed.items()
            for record in records_at(self._tree, file, lines)
        }
        entries = {key: self.ledger.get(f"criterion {key}") for key in criteria}
        return {
            key
            for key, entry in entries.items()
            if entry and all(touched.isdisjoint(part) for part in entry.basis)
        }

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.cache, self._inputs, self._tree)

    def _measure(
        self, tests: Sequence[TestRecord], question: "Question", console: "Console"
    ) -> Sensing:
        from pytest_specgate.sensor.budget import Budget
        from pytest_specgate.sensor.planning import Plan
        from pytest_specgate.sensor.progress import Progress
        from pytest_specgate.sensor.sensing import SensorRun

        tree, settings, budget = self._tree, self._settings, Budget(self._settings.budget)
        plan = Plan(tree, settings, question, self.ledger, budget)
        with Progress(console) as progress, closing(plan):
            run = SensorRun(
                tree=tree,
                settings=settings,
                question=question,
                tests=tests,
                functions=self._functions(tests),
                pool=self._pool,
                ledger=self.ledger,
                surveyor=self._surveyor(tests, budget),
                budget=budget,
                progress=progress,
            )
            sensing = run.sense(plan)
            self._linked_survey = run.linked_survey
            progress.unwatched = self.ledger.unwatched
        if _is_whole(sensing) and not question.shard and self.cache.is_on:
            for criterion, basis in run.bases().items():
                self.ledger.put(f"criterion {criterion}", True, basis)
        return sensing

    def _functions(self, tests: Sequence[TestRecord]) -> set[str]:
        ran = (test.id for test in tests if test.outcome in _RAN)
        return set(map(function_id, (*ran, *self.left_out)))

    def _surveyor(self, tests: Sequence[TestRecord], budget: "Budget") -> "Surveyor":
        from pytest_specgate.sensor.surveying import Surveyor

        return Surveyor(self._tree, self.ledger, tests, self._pool, self._copy_more, budget)

    def _catch_up(self) -> None:
        """Takes in the files that the user's own run has written over."""
        if self._original.catch_up():
            self._close_pool()  # its copies are out of date
            if "ledger" in vars(self):
                self.ledger.save()
            for name in ("_inputs", "ledger"):
                vars(self).pop(name, None)

    def _copy_more(self) -> bool:
        if added := self._original.take_in_more():
            self._close_pool()
        if self._original.copies_large_files:
            self.cache.write(_NEEDS_LARGE_FILES, True)
        return added

    @cached_property
    def _original(self) -> Original:
        return Original(Invocation.of(self._config))

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self._original, self._tree, self._ignored)

    def _pool(self) -> "Pool":
        from pytest_specgate.sensor.workers.pool import Pool

        self._open_pool = self._open_pool or Pool(self._original, self._settings)
        return self._open_pool

    def _close_pool(self) -> None:
        pool, self._open_pool = self._open_pool, None
        if pool:
            pool.close()


def _is_whole(sensing: Sensing) -> bool:
    return not sensing.blockers and all(each.status != "unmeasured" for each in sensing.results)
