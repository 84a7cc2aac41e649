"""Records which checks ran and held in each test, and hands them to the analyzers."""

import inspect
import marshal
import sys
from collections.abc import Generator, Mapping, Sequence
from typing import Any

import pytest

from pytest_specgate.recording import probes
from pytest_specgate.recording.callees import Callees
from pytest_specgate.recording.importing import ProbingFinder
from specgate_analyzers.assertions.model import TestChecks
from specgate_analyzers.assertions.trace import Phase, Trace
from specgate_analyzers.records import TestRecord
from specgate_analyzers.settings import Settings
from specgate_analyzers.sources import SourceTree

_PLUGIN_NAME = "specgate-checks"
_REPORT_FIELD = "specgate_trace"


class CheckRecorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._callees = Callees({str(config.rootpath), str(config.rootpath.resolve())})
        self._finder = ProbingFinder(config, self._callees)
        self._traces: dict[str, bytes] = {}
        self._recording = probes.Recording(self._callees)

    @classmethod
    def install(cls, config: pytest.Config) -> "CheckRecorder":
        """From now on test code is imported with probes. A second call changes nothing."""
        recorder: CheckRecorder | None = config.pluginmanager.get_plugin(_PLUGIN_NAME)
        if recorder is None:
            recorder = cls(config)
            config.pluginmanager.register(recorder, _PLUGIN_NAME)
            sys.meta_path.insert(0, recorder._finder)
            config.add_cleanup(recorder._uninstall)
        return recorder

    def configure(self, tree: SourceTree, settings: Settings) -> None:
        self._tree = tree
        self._callees.name_helpers(settings.assertion_helpers)

    def examine(self, tests: Sequence[TestRecord]) -> Mapping[str, TestChecks]:
        from specgate_analyzers.assertions.examination import examine

        def trace_of(test: TestRecord) -> Trace | None:
            packed = self._traces.get(test.id)
            return Trace(*marshal.loads(packed)) if packed else None

        return examine(self._tree, tests, trace_of)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None]:
        # Each attempt of a test that is run again starts afresh.
        self._recording = probes.Recording(self._callees)
        return (yield from self._record("setup"))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self) -> Generator[None]:
        return (yield from self._record("call"))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self) -> Generator[None]:
        return (yield from self._record("teardown"))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "teardown" and isinstance(item, pytest.Function):
            seen = self._recording
            trace = (self._has_probes(item.function), (*seen.calls.values(),), (*seen.events,))
            # The report carries it from an xdist worker to the controller.
            setattr(report, _REPORT_FIELD, marshal.dumps(trace))
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not hasattr(self._config, "workerinput") and _REPORT_FIELD in vars(report):
            self._traces[report.nodeid] = vars(report).pop(_REPORT_FIELD)

    def _record(self, phase: Phase) -> Generator[None]:
        __tracebackhide__ = True
        outer, probes.current = probes.current, self._recording
        self._recording.phase = phase
        try:
            return (yield)
        finally:
            probes.current = outer

    def _has_probes(self, function: Any) -> bool:
        code = getattr(inspect.unwrap(function), "__code__", None)
        return code is not None and code.co_filename in self._finder.probed

    def _uninstall(self) -> None:
        if self._finder in sys.meta_path:
            sys.meta_path.remove(self._finder)
