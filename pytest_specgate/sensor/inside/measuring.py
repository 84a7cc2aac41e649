"""What a run of the clean suite shows: each test's lines and cost, and the state it leaves."""

import sys
from collections import defaultdict
from time import perf_counter, process_time
from typing import Any

import psutil

from pytest_specgate.sensor.inside.lines import LineSets, LineTracer
from pytest_specgate.sensor.inside.state import State, module_files
from pytest_specgate.sensor.inside.warming import compiled_patterns
from pytest_specgate.sensor.protocol import Cost, Launch, Measures
from specgate_analyzers.mutants.model import Lines
from specgate_analyzers.python.sources import Collection, SourceTree

# Looking for state after each test must stay cheap beside the tests themselves.
_MOST_STATE_WORK = 50_000_000
_MOST_SETTERS = 50


class Meter:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._tree = SourceTree(launch.root, Collection(launch.test_patterns))
        self.tracer: Any = None
        self._state: State | None = None
        self._costs: dict[str, Cost] = {}
        self._setters: dict[str, bool] = {}
        self._clock = _now()
        self._start_up = Cost()
        self._peak = 0
        self.skipped: set[str] = set()

    def start_tracing(self) -> None:
        self.tracer = LineTracer(self._launch, self._tree)
        self._clock = _now()
        self.tracer.start()

    def begin(self, test_count: int) -> None:
        self._start_up = self._lap()
        state = State(self._tree, self._launch.watched)
        self._state = state if state.size * test_count < _MOST_STATE_WORK else None
        self._lap()

    def after(self, test: str) -> None:
        self._costs[test] = cost = self._lap()
        if cost.cpu > 0.05:
            self._peak = max(self._peak, _peak_bytes())
        if self._state and (change := self._state.change()):
            self._setters[test] = change == "shared"
            self._state.catch_up()
            if len(self._setters) == _MOST_SETTERS:
                self._state = None
        self._lap()

    def finish(self) -> Measures:
        by_context, in_children = self.tracer.stop() if self.tracer else ({}, {})
        by_test: dict[str, LineSets] = defaultdict(dict)
        in_call: dict[str, LineSets] = defaultdict(dict)
        for context, lines in by_context.items():
            phase, _, test = context.partition(" ")
            _add(by_test[test], lines)
            if phase == "call":
                _add(in_call[test], lines)
        return Measures(
            costs=self._costs,
            start_up=self._start_up,
            skipped=frozenset(self.skipped),
            state_setters=self._setters,
            foreign_modules={
                object.__getattribute__(module, "__dict__").get("__name__", ""): file
                for file, module in module_files()
                if not file.startswith(str(self._launch.private))
            },
            peak_bytes=max(self._peak, _peak_bytes()),
            patterns=compiled_patterns(),
            at_import=_frozen(by_test.pop("", {})),
            by_test={test: _frozen(lines) for test, lines in by_test.items()},
            in_call={test: _frozen(lines) for test, lines in in_call.items()},
            in_children=_frozen(in_children),
        )

    def _lap(self) -> Cost:
        before, self._clock = self._clock, _now()
        wall, cpu, waits = (now - then for now, then in zip(self._clock, before, strict=True))
        # Time off the core was the machine's load, unless the test chose to wait.
        return Cost(max(cpu, 0.0), max(wall - cpu, 0.0) if waits else 0.0)


if sys.platform == "win32":

    def _now() -> tuple[float, float, float]:
        return perf_counter(), process_time(), perf_counter()

    def _peak_bytes() -> int:
        return int(psutil.Process().memory_info().peak_wset)

else:
    from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage

    def _now() -> tuple[float, float, float]:
        """The clock, the CPU time of this process and its children, and how often it waited."""
        children = getrusage(RUSAGE_CHILDREN)
        cpu = process_time() + children.ru_utime + children.ru_stime
        return perf_counter(), cpu, getrusage(RUSAGE_SELF).ru_nvcsw

    def _peak_bytes() -> int:
        peak = getrusage(RUSAGE_SELF).ru_maxrss + getrusage(RUSAGE_CHILDREN).ru_maxrss
        return peak if sys.platform == "darwin" else 1024 * peak


def _add(total: LineSets, lines: LineSets) -> None:
    for file, numbers in lines.items():
        total.setdefault(file, set()).update(numbers)


def _frozen(lines: LineSets) -> Lines:
    return {file: frozenset(numbers) for file, numbers in sorted(lines.items())}
