"""Records which checks ran and held in each test, and hands them to the analyzers."""

import builtins
import inspect
import marshal
import sys
from collections.abc import Generator, Mapping, Sequence

import pytest

from pytest_specgate.recording import probes
from pytest_specgate.recording.callees import Callees
from pytest_specgate.recording.importing import ProbingFinder
from pytest_specgate.recording.instrument import PROBES
from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.checks.trace import Phase, Trace
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.sources import SourceTree

_PLUGIN_NAME = "specgate-checks"
_REPORT_FIELD = "specgate_trace"
_MOST_BYTES = 50_000_000  # of all traces; past it, long texts and long loops are left out


class CheckRecorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._callees = Callees({str(config.rootpath), str(config.rootpath.resolve())})
        self._finder = ProbingFinder(config, self._callees)
        self._traces: dict[str, bytes] = {}
        self._size = 0
        self._recording: probes.Recording | None = None
        self._outer = probes.current  # of a pytest that runs this one in its own process

    @classmethod
    def install(cls, config: pytest.Config) -> "CheckRecorder":
        """From now on test code is imported with probes. A second call changes nothing."""
        recorder: CheckRecorder | None = config.pluginmanager.get_plugin(_PLUGIN_NAME)
        if recorder is None:
            recorder = cls(config)
            config.pluginmanager.register(recorder, _PLUGIN_NAME)
            sys.meta_path.insert(0, recorder._finder)
            # For a function that is rebuilt from its code, with other globals.
            setattr(builtins, PROBES, probes)
            config.add_cleanup(recorder._uninstall)
        return recorder

    def configure(self, tree: SourceTree, settings: Settings) -> None:
        self._tree = tree
        self._callees.name_helpers(settings.assertion_helpers)
        # Without a spec no value is compared, and a glance at each is enough for the rules.
        self._findings_only = not self._config.option.spec_coverage
        self._detail = probes.GLANCE if self._findings_only else probes.THOROUGH
        if hasattr(self._config, "workerinput"):
            self._config.pluginmanager.register(_TraceSender(self._traces))

    def examine(self, tests: Sequence[TestRecord]) -> Mapping[str, TestChecks]:
        from specgate_analyzers.checks.examination import Examination

        return Examination(self._tree, tests, self._trace, findings_only=self._findings_only)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        # Each attempt of a test that is run again starts afresh.
        probes.current = self._recording = probes.Recording(self._callees, self._detail)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self) -> None:
        self._enter("call")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        self._enter("teardown")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        if call.when != "teardown":
            return
        seen, self._recording, probes.current = self._recording, None, None
        if seen and isinstance(item, pytest.Function):
            probed = bool(seen.checks) or self._has_probes(item)
            checks = [(*raw, calls) for raw, calls in seen.checks.items()]
            trace = (probed, (*seen.calls.values(),), (*checks,))
            self._traces[item.nodeid] = marshal.dumps(trace)
            self._size += len(self._traces[item.nodeid])
            if self._size > _MOST_BYTES and self._detail is probes.THOROUGH:
                self._detail = probes.FRUGAL

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if _REPORT_FIELD in report.__dict__ and not hasattr(self._config, "workerinput"):
            self._traces[report.nodeid] = report.__dict__.pop(_REPORT_FIELD)

    def _enter(self, phase: Phase) -> None:
        if self._recording:
            self._recording.phase = phase

    def _trace(self, test: str) -> Trace | None:
        packed = self._traces.get(test)
        return Trace(*marshal.loads(packed)) if packed else None

    def _has_probes(self, item: pytest.Function) -> bool:
        code = getattr(inspect.unwrap(item.function), "__code__", None)
        return code is not None and code.co_filename in self._finder.probed

    def _uninstall(self) -> None:
        probes.current = self._outer
        if self._finder in sys.meta_path:
            sys.meta_path.remove(self._finder)


class _TraceSender:
    """In an xdist worker: puts each trace on the test's last report, for the controller."""

    def __init__(self, traces: dict[str, bytes]) -> None:
        self._traces = traces

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if trace := self._traces.pop(item.nodeid, None):
            setattr(report, _REPORT_FIELD, trace)
        return report
