"""Runs the tests of one trial in a collected session."""

import gc
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from time import process_time, time
from typing import Any

import pytest

from pytest_specgate.sensor.inside.blame import failed_at, failed_to_import, how_it_failed
from pytest_specgate.sensor.inside.fixtures import SessionFixtures, set_up_early
from pytest_specgate.sensor.inside.measuring import Meter
from pytest_specgate.sensor.inside.observing.observer import Observer
from pytest_specgate.sensor.inside.rebinding import Rebinder
from pytest_specgate.sensor.inside.scouting import passes, scouts_for
from pytest_specgate.sensor.inside.state import Reach, State
from pytest_specgate.sensor.inside.swapping import Swapper
from pytest_specgate.sensor.inside.watching import Watcher
from pytest_specgate.sensor.protocol import (
    Advance,
    Failure,
    Launch,
    Pulse,
    Rebuild,
    Swap,
    Trial,
    TrialResult,
)
from specgate_analyzers.core.records import function_id
from specgate_analyzers.python.sources import Collection, SourceTree

_QUICK_SECONDS = 0.02


class _Live:
    """What a process needs to serve mutant after mutant. It is made once, before any fork."""

    def __init__(
        self,
        launch: Launch,
        tree: SourceTree,
        session: pytest.Session,
        called: frozenset[str],
        swapper: Swapper,
    ) -> None:
        """`called` are functions that have run already, so it is too late to swap them."""
        self._called = called
        self._swapper, self._rebinder = swapper, Rebinder(launch.root)
        self.scouts: dict[pytest.Item, Callable[[], object]] = scouts_for(session)
        self.state = State(tree, launch.watched)

    def apply(self, swap: Swap | Rebuild) -> bool:
        if isinstance(swap, Rebuild):
            return self._rebinder.apply(swap)
        return f"def:{swap.file}::{swap.name}" not in self._called and self._swapper.apply(swap)

    def import_error(self, swap: Swap | Rebuild) -> str:
        return self._rebinder.import_error(swap) if isinstance(swap, Rebuild) else ""

    def undo(self) -> None:
        self._swapper.undo()
        self._rebinder.undo()


class Runner:
    def __init__(self, launch: Launch, meter: Meter, watcher: Watcher) -> None:
        self._launch, self._meter, self._watcher = launch, meter, watcher
        self._tree = SourceTree(launch.root, Collection(launch.test_patterns))
        self._observer = Observer(launch, self._tree)
        self._pulse = Pulse(launch.private)
        self._items: list[pytest.Item] = []
        self._named: dict[str, list[pytest.Item]] = defaultdict(list)
        self._collection_errors: list[Failure] = []
        self._failure: Failure | None = None
        self._raised_in: dict[str, Failure] = {}  # by phase, until its report is logged
        self.swapper = Swapper(launch.root)
        self._live: _Live | None = None
        self._rerunnable = True

    def prepare(self, session: pytest.Session, goal: Advance) -> None:
        self._session, self._items = session, session.items
        for item in session.items:
            for name in {item.nodeid, function_id(item.nodeid)}:
                self._named[name].append(item)
        if goal.for_swaps:
            called: frozenset[str] = frozenset()
            if goal.selection.fixtures:
                called = set_up_early(session, goal.selection.fixtures, self._watcher)
                self._rerunnable = False  # the end of a trial tears them down
            self._watcher.follow_calls(False)
            self.swapper.find_functions()
            self._live = _Live(self._launch, self._tree, session, called, self.swapper)
        if self._meter.tracer:
            session.config.pluginmanager.register(_Contexts(self._meter))

    def run(self, trial: Trial) -> TrialResult:
        if trial.observe is None or not self._items:
            return self._run(trial)
        with self._observer.observing(self._items[0].config, trial.observe) as receipts:
            return replace(self._run(trial), receipts=receipts)

    def _run(self, trial: Trial) -> TrialResult:
        if self._collection_errors and not trial.measure:
            return TrialResult(tuple(self._collection_errors))
        if trial.tests is None:
            items = self._items
        elif trial.measure or all(name in self._named for name in trial.tests):
            # A row may be named beside its function, and its arguments may not serve twice.
            items = [*dict.fromkeys(item for name in trial.tests for item in self._named[name])]
        else:
            return TrialResult(refused=True, pristine=self._is_pristine())
        if trial.in_order:
            items = list(filter(set(items).__contains__, self._items))
            items.sort(key=lambda item: function_id(item.nodeid) in trial.last)
        if trial.measure:
            return self._measure(items, trial.stop_at)
        if trial.swap and not (self._live and self._live.apply(trial.swap)):
            error = self._live.import_error(trial.swap) if self._live else ""
            return TrialResult(refused=True, import_error=error, pristine=self._is_pristine())
        if trial.log_calls:
            self._watcher.forget_calls()
        # When an unclosed connection gives up its lock must not depend on earlier trials.
        gc.collect(1)
        failures, ran, last_seconds, is_logged = self._run_until(trial, items)
        if self._live:
            self._live.undo()
        left = self._left_behind()
        left_state = left not in (None, "rows")
        outcome = TrialResult(
            tuple(failures), ran, pristine=not left, left_state=left_state, is_logged=is_logged
        )
        if failures and trial.controls and outcome.pristine and last_seconds < _QUICK_SECONDS:
            passed = self._control(items[ran - 1], trial)
            return replace(outcome, controlled=passed, wavered=not passed, pristine=passed)
        return outcome

    def _run_until(
        self, trial: Trial, items: Sequence[pytest.Item]
    ) -> tuple[list[Failure], int, float, bool]:
        """The failures, how many tests ran, and the last one's time and whether it was logged."""
        failures, ran, seconds, is_logged = [], 0, 0.0, False
        left_to_log = len(items) if trial.logged_tests is None else trial.logged_tests
        for ran, item in enumerate(items, 1):
            if trial.scout and self._live and (scout := self._live.scouts.get(item)):
                self._pulse.beat(item.nodeid)
                if passes(scout):
                    continue
            started = process_time()
            # Whatever is set up stays so for the next test, unless a scout takes that one.
            following = items[ran] if ran < len(items) else None
            if trial.scout and self._live and following in self._live.scouts:
                following = None
            is_logged = trial.log_calls and left_to_log > 0
            left_to_log -= 1
            self._watcher.follow_calls(is_logged)
            failure = self._run_one(item, following)
            self._watcher.follow_calls(False)
            seconds = process_time() - started
            if failure and _counts(trial, item.nodeid):
                failures.append(failure)
                checked = failure.how == "assertion" and not failure.in_setup
                if trial.until == "failure" or (trial.until == "assertion" and checked):
                    with suppress(BaseException):
                        item.session._setupstate.teardown_exact(None)
                    break
        return failures, ran, seconds, is_logged

    def _control(self, killer: pytest.Item, trial: Trial) -> bool:
        """Several runs when a test first kills, which shows a flaky one; later, one."""
        runs = 1 if killer.nodeid in trial.steady else trial.controls
        return not any(self._run_one(killer, None) for _ in range(runs))

    def _measure(self, items: Sequence[pytest.Item], stop_at: float | None) -> TrialResult:
        failures, ran = list(self._collection_errors), 0
        fixtures = SessionFixtures(self._watcher)
        self._session.config.pluginmanager.register(fixtures)
        self._meter.begin(len(items))
        rows_left = Counter(function_id(item.nodeid) for item in items)
        begun = set()
        for ran, item in enumerate(items, 1):
            function = function_id(item.nodeid)
            rows_left[function] -= 1
            if rows_left[function]:
                begun.add(function)
            else:
                begun.discard(function)
            out_of_time = stop_at is not None and not begun and time() > stop_at
            following = None if out_of_time or ran == len(items) else items[ran]
            self._watcher.begin_test(item.nodeid)
            if failure := self._run_one(item, following):
                failures.append(failure)
            self._meter.after(item.nodeid)
            if out_of_time:
                break
        self._watcher.begin_test("")
        measures = replace(self._meter.finish(), slow_fixtures=fixtures.slow_by_test)
        return TrialResult(tuple(failures), ran, measures=measures, cut_short=ran < len(items))

    def _run_one(self, item: pytest.Item, following: pytest.Item | None) -> Failure | None:
        self._pulse.beat(item.nodeid)
        self._failure = None
        self._raised_in.clear()
        # Formatting a traceback can cost more than the test.
        vars(item).update(repr_failure=_no_traceback, _repr_failure_py=_no_traceback)
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        item._report_sections.clear()
        item.user_properties.clear()
        if not isinstance(item, pytest.Function):
            self._rerunnable = False  # a doctest, for one, has used up its globals
        elif item.cls:
            # A method must not find what it stored on `self` the last time.
            vars(item).pop("_instance", None)
            item._obj = None
        return self._failure

    def _is_pristine(self) -> bool:
        return not self._left_behind()

    def _left_behind(self) -> Reach | None:
        if self._live is None or not self._rerunnable or self._live.state.opaque:
            return "shared"
        return self._live.state.change()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        vars(collector).update(repr_failure=_no_traceback)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            message = str(report.longrepr)
            self._collection_errors.append(Failure(report.nodeid, "crash", message, None, True))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and self._failure is None:
            # With no exception to follow, a plugin's soft check or a strict xfail has failed it.
            self._failure = self._raised_in.get(report.when) or Failure(report.nodeid, "assertion")
        elif report.skipped and not hasattr(report, "context"):
            self._meter.skipped.add(report.nodeid)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: Any) -> None:
        if call.excinfo is None or (self._failure and self._failure.message):
            return
        error = call.excinfo.value
        failure = Failure(
            report.nodeid,
            how_it_failed(error, self._tree),
            _no_traceback(call.excinfo),
            in_setup=call.when == "setup" or failed_to_import(error, self._tree),
            at=failed_at(error, self._tree),
        )
        if self._failure:
            self._failure = failure
        else:
            # A plugin that may rerun a test logs its reports only afterwards.
            self._raised_in[call.when] = failure


class _Contexts:
    """Names the test and phase that the lines being recorded belong to."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._meter.tracer.switch_context(f"fixtures {nodeid}")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        self._meter.tracer.switch_context(f"call {item.nodeid}")
        try:
            return (yield)
        finally:
            self._meter.tracer.switch_context(f"fixtures {item.nodeid}")


def _counts(trial: Trial, test: str) -> bool:
    names = {test, function_id(test)}
    wanted = trial.counted is None or not names.isdisjoint(trial.counted)
    return wanted and names.isdisjoint(trial.ignored)


def _no_traceback(excinfo: pytest.ExceptionInfo[BaseException], *_: object, **__: object) -> str:
    arguments = excinfo.value.args
    detail = arguments[0][:300].strip() if arguments and type(arguments[0]) is str else ""
    return f"{excinfo.typename}: {detail.splitlines()[-1]}" if detail else excinfo.typename
