"""Which tests were collected and how each ended, with or without xdist."""

import inspect
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import pytest

from specgate_analyzers.core.records import FixtureRecord, TestOutcome, TestRecord, file_of
from specgate_analyzers.python.sources import SourceTree

_WORKER_KEY = "specgate_collected"
_WORST_FIRST: tuple[TestOutcome, ...] = (
    "failed",
    "xfailed",
    "skipped",
    "xpassed",
    "passed",
    "not-run",
)


class OutcomeRecorder:
    def __init__(self, config: pytest.Config, tree: SourceTree) -> None:
        self._config = config
        self._relative = cache(tree.relative)
        self._items: dict[pytest.Item, None] = {}
        self._collected: dict[str, TestRecord] = {}
        self._endings: dict[str, dict[TestOutcome, str]] = defaultdict(dict)
        self._seconds: dict[str, float] = defaultdict(float)
        self.collection_errors: set[str] = set()

    @property
    def collected(self) -> tuple[TestRecord, ...]:
        """The tests known to this process, without their outcomes."""
        return tuple(self._collected.values())

    def records(self) -> tuple[TestRecord, ...]:
        ids = sorted(self._collected.keys() | self._endings.keys())
        return tuple(self._ended(test_id) for test_id in ids)

    # The innermost wrapper sees every row, before --lf or a node ID narrows them.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(self) -> Generator[None, pytest.CollectReport, Any]:
        report = yield
        self._items.update((n, None) for n in report.result if isinstance(n, pytest.Item))
        return report

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.collection_errors.add(report.nodeid)
        elif report.skipped:
            self._endings[report.nodeid]["skipped"] = _skip_reason(report)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None]:
        try:
            return (yield)
        finally:
            self._record_collection(session)

    def _record_collection(self, session: pytest.Session) -> None:
        if getattr(self._config.option, "loadgroup", False):
            for item in session.items:
                _drop_xdist_group(item)
        # Only now have all plugins added their markers and settled the node IDs.
        for item in (*self._items, *session.items):
            self._collected[item.nodeid] = self._describe(item)
        self._items.clear()
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output[_WORKER_KEY] = [_plain(record) for record in self._collected.values()]

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        for fields in getattr(node, "workeroutput", {}).get(_WORKER_KEY, ()):
            fixtures = tuple(FixtureRecord(*each) for each in fields["fixtures"])
            self._collected[fields["id"]] = TestRecord(**{**fields, "fixtures": fixtures})

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._seconds[report.nodeid] += report.duration
        endings = self._endings[report.nodeid]
        for outcome, reason in _endings(report):
            endings.setdefault(outcome, reason)

    def _ended(self, test_id: str) -> TestRecord:
        unknown = TestRecord(test_id, file_of(test_id), 1, "")
        record = self._collected.get(test_id, unknown)
        endings = self._endings.get(test_id, {})
        outcome = next(each for each in _WORST_FIRST if each in endings or each == "not-run")
        if outcome == "passed" and "flaky" in endings:
            outcome = "flaky"
        seconds = self._seconds.get(test_id, 0.0)
        return replace(record, outcome=outcome, reason=endings.get(outcome, ""), seconds=seconds)

    def _describe(self, item: pytest.Item) -> TestRecord:
        function = getattr(item, "function", None)
        if written_at := self._find_function(function):
            file, line = written_at
            qualname = getattr(function, "__qualname__", "")
        else:
            file = self._relative(str(item.path)) or file_of(item.nodeid)
            line, qualname = (item.location[1] or 0) + 1, ""
        return TestRecord(
            id=item.nodeid,
            file=file,
            line=line,
            qualname=qualname,
            markers=tuple(dict.fromkeys(_marked_ids(item))),
            scenario=self._scenario(function),
            fixtures=tuple(self._fixtures(item)),
        )

    def _find_function(self, function: Any) -> tuple[str, int] | None:
        """None for a function whose code is in a library, such as a test of pytest-bdd."""
        code = getattr(inspect.unwrap(function), "__code__", None)
        if code is None or "site-packages" in code.co_filename:
            return None
        file = self._relative(code.co_filename)
        return (file, code.co_firstlineno) if file else None

    def _fixtures(self, item: pytest.Item) -> Iterator[FixtureRecord]:
        info = getattr(item, "_fixtureinfo", None)
        if info is None:
            return
        for name in info.names_closure:
            for definition in reversed(info.name2fixturedefs.get(name, ())):
                if written_at := self._find_function(definition.func):
                    yield FixtureRecord(name, *written_at, definition.scope)
                if name not in definition.argnames:
                    break

    def _scenario(self, function: Any) -> tuple[str, str] | None:
        template = getattr(function, "__scenario__", None) or _registered_scenario(function)
        if template is None:
            return None
        return self._relative(template.feature.filename) or "", template.name


def _drop_xdist_group(item: pytest.Item) -> None:
    """Before 3.9, xdist adds `@group` to an ID. Its scheduler has been told by now."""
    if item.get_closest_marker("xdist_group"):
        test, found, _ = item.nodeid.rpartition(f"{item.name}@")
        if found:
            item._nodeid = test + item.name  # type: ignore[attr-defined, unused-ignore]


def _plain(record: TestRecord) -> dict[str, Any]:
    """xdist carries only the built-in types."""
    return {**vars(record), "fixtures": [tuple(each) for each in record.fixtures]}


def _registered_scenario(function: Any) -> Any:
    """Newer pytest-bdd keeps a test's scenario in a registry beside the wrapper's code."""
    registry = getattr(function, "__globals__", {}).get("scenario_wrapper_template_registry")
    return None if registry is None else registry.get(function)


def _marked_ids(item: pytest.Item) -> Iterator[str]:
    for marker in item.iter_markers("spec"):
        for argument in marker.args:
            several = isinstance(argument, list | tuple)
            yield from (str(each) for each in (argument if several else [argument]))


def _endings(report: pytest.TestReport) -> Iterator[tuple[TestOutcome, str]]:
    expected_to_fail = hasattr(report, "wasxfail")
    # pytest 9 has `context` on the reports of subtests, whose success or skip is not the test's.
    of_subtest = hasattr(report, "context")
    if str(report.outcome) == "rerun":
        yield "flaky", _failure_reason(report)
    elif report.failed:
        yield "failed", _failure_reason(report)
    elif report.skipped and expected_to_fail:
        yield "xfailed", report.wasxfail
    elif report.skipped and not of_subtest:
        yield "skipped", _skip_reason(report)
    elif report.when == "call" and not of_subtest:
        yield ("xpassed", report.wasxfail) if expected_to_fail else ("passed", "")


def _skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    details = report.longrepr
    return details[2].removeprefix("Skipped: ") if isinstance(details, tuple) else ""


def _failure_reason(report: pytest.TestReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr).strip().partition("\n")[0]
