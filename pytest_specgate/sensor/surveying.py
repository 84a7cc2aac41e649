"""The survey of the tests that a question needs. Only those that the cache lacks are run."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import cache
from typing import Any

from pytest_specgate.sensor.budget import Budget
from pytest_specgate.sensor.cache.inputs import digest
from pytest_specgate.sensor.cache.ledger import Basis, CachedResult, Ledger
from pytest_specgate.sensor.cache.outlines import functions_by_line
from pytest_specgate.sensor.cache.stored import load_lines, store_lines
from pytest_specgate.sensor.campaign.clean_run import (
    RED_FIX,
    CleanRun,
    failures_untraced,
    red_error,
    run_clean,
)
from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.protocol import Cost, Measures
from pytest_specgate.sensor.workers.pool import Pool
from specgate_analyzers.core.records import NodeId, TestRecord, function_id
from specgate_analyzers.mutants.model import Lines
from specgate_analyzers.python.sources import SourceTree

# The fields of `Measures` by how they are stored: lines move with edits, the others do not.
_LINES_BY_TEST = ("by_test", "in_call")
_LINES_OF_RUN = ("at_import", "in_children")
_TUPLES_BY_TEST = ("slow_fixtures", "source_read", "source_only_read")
_SETS_OF_TESTS = ("skipped", "start_processes", "unwatched")
_WHOLE_SUITE = "whole suite"
_NOT_RUN = "is skipped or not collected in the sensor's copy"
_COMPILED = (".so", ".pyd")
# Compiled code can read files unseen. These common packages are known not to.
_READ_NO_DATA = {
    *("coverage", "psutil", "tomli", "greenlet", "markupsafe", "yaml", "charset_normalizer"),
    *("pydantic", "pydantic_core", "rpds", "sqlalchemy", "asyncpg", "bcrypt", "time_machine"),
    *("multidict", "yarl", "frozenlist", "propcache", "wrapt", "orjson", "msgspec", "regex"),
}


class Surveyor:
    def __init__(
        self,
        tree: SourceTree,
        ledger: Ledger,
        tests: Sequence[TestRecord],
        pool: Callable[[], Pool],
        copy_more: Callable[[], bool],
        budget: Budget,
    ) -> None:
        """`copy_more` adds what the copies leave out at first, and says whether there was any."""
        self._tree, self._ledger, self._tests, self._budget = tree, ledger, tests, budget
        self._pool, self._copy_more = pool, copy_more
        self._records = {test.function_id: test for test in tests}
        self._passed = {test.function_id: test.id for test in tests if test.outcome == "passed"}
        self._functions_by_line = cache(lambda file: functions_by_line(tree, file))
        self._preloaded: Pool | None = None

    def measure(self, functions: Collection[str], last: frozenset[str] = frozenset()) -> Measures:
        """Of these test functions, less those that fail in the copy.

        Those in `last` run after the others, so that no cache that they fill hides a line.
        """
        if missing := self.missing(functions):
            self._budget.check()
            if (run := self._run_some(missing, last)) is not None:
                self._store(run, missing)
            else:
                self._run_whole(None)
            self._budget.advance()
            if self.missing(missing):
                self._budget.check()
        return self._merge(sorted(name for name in functions if not self._trouble(name)))

    def missing(self, functions: Iterable[str]) -> list[str]:
        """Those that have yet to be run."""
        return [name for name in functions if not self._entry(name)]

    def measure_whole(self, functions: Collection[str]) -> Measures:
        """Of the whole suite, in pytest's order. Under a budget it is put together in parts."""
        whole = self._ledger.get(_WHOLE_SUITE)
        done = {function_id(row) for row in whole.value["order"]} if whole else set()
        missing = [name for name in functions if name not in done]
        if whole is None or not whole.value["complete"] or not all(map(self._entry, done)):
            self._budget.check()
            rest = None
            if whole and missing and all(map(self._entry, done)):
                rest = self._run_some(missing)
            if whole and rest:
                self._store(rest, missing)
                order = [*whole.value["order"], *rest.measures.costs]
                self._note_whole(order, whole.value["wavering"], complete=not rest.cut_short)
            else:
                # If its parts did not pass by themselves, the suite must run in one piece.
                self._run_whole(None if whole else self._budget.end_by_the_clock)
            self._budget.advance()
            whole = self._ledger.get(_WHOLE_SUITE)
            assert whole
            if not whole.value["complete"]:
                self._budget.check()
        order = whole.value["order"]
        measures = self._merge(dict.fromkeys(map(function_id, order)))
        measures.costs.update(
            {row: measures.costs.pop(row) for row in order if row in measures.costs}
        )
        return measures

    def has_run_whole(self) -> bool:
        return self._ledger.get(_WHOLE_SUITE) is not None

    def wavering(self) -> set[str]:
        """Tests that failed in the survey, and passed when run again without the tracer."""
        whole = self._ledger.get(_WHOLE_SUITE)
        return set(whole.value["wavering"]) if whole else set()

    def require(self, functions: Iterable[str]) -> None:
        """Raises unless these do in the copy as they did in the user's own run."""
        for function in functions:
            if trouble := self._trouble(function):
                # The cause may be something that the cache cannot see, such as a service.
                self._ledger.drop(f"test {function}")
                raise SensorError(trouble, RED_FIX)

    def preload(self, measures: Measures, *, before_conftest: bool) -> None:
        """Only once: with another list, the workers would import all their libraries again."""
        if self._preloaded is not self._pool():
            self._preloaded = self._pool()
            self._preloaded.preload(measures, before_conftest=before_conftest)

    def basis_of(self, functions: Iterable[str]) -> Basis:
        return tuple(part for entry in map(self._entry, functions) if entry for part in entry.basis)

    def own_code(self, function: str) -> frozenset[str]:
        """The records of a test's own text."""
        node, record = NodeId.parse(function), self._records.get(function)
        files = {node.file, record.file} if record else {node.file}
        names = {node.name, record.qualname.rpartition(".")[2]} if record else {node.name}
        own = {f"def:{file}::{name}" for file in files for name in names}
        return frozenset(own.union(f"support:{file}" for file in files))

    def _entry(self, function: str) -> CachedResult | None:
        entry = self._ledger.get(f"test {function}")
        return entry if entry and self._ledger.get(entry.value["run"]) else None

    def _trouble(self, function: str) -> str:
        entry = self._entry(function)
        return entry.value.get("trouble", "") if entry else ""

    def _run_some(
        self, functions: Collection[str], last: frozenset[str] = frozenset()
    ) -> CleanRun | None:
        """None if they do not pass by themselves: they may need the tests before them."""
        pool, stop_at = self._pool(), self._budget.end_by_the_clock
        known = (name.removeprefix("test ") for name in self._ledger.names("test "))
        if sample := [name for name in known if self._entry(name)][-1:]:
            self.preload(self._merge(sample), before_conftest=True)
        try:
            run = run_clean(pool, self._tree, self._tests, functions, last=last, stop_at=stop_at)
        except SensorError:
            self._budget.check()
            return None
        return None if run.failures or self._not_run(run, functions) else run

    def _run_whole(self, stop_at: float | None) -> None:
        try:
            run = run_clean(self._pool(), self._tree, self._tests, stop_at=stop_at)
        except SensorError:
            self._budget.check()
            if not self._copy_more():
                raise
            return self._run_whole(stop_at)
        not_run = self._not_run(run, self._passed)
        if (run.failures or not_run) and self._copy_more():
            return self._run_whole(stop_at)
        trouble = {name: f"{self._passed[name]} passes, but {_NOT_RUN}" for name in not_run}
        flaky = {test.id for test in self._tests if test.outcome == "flaky"}
        wavering = {failure.test for failure in run.failures} - flaky
        untraced = failures_untraced(self._pool(), self._tests) if wavering else ()
        for failure in untraced:
            if failure.test in flaky:
                continue
            if failure.ending or function_id(failure.test) not in self._records:
                raise red_error(failure)
            trouble[function_id(failure.test)] = red_error(failure).blocker.message
            wavering.discard(failure.test)
        self._store(run, self._records, trouble)
        self._note_whole(list(run.measures.costs), sorted(wavering), complete=not run.cut_short)
        return None

    def _note_whole(self, order: list[str], wavering: list[str], *, complete: bool) -> None:
        functions = set(map(function_id, order))
        value = {"order": order, "wavering": wavering, "complete": complete}
        self._ledger.put(_WHOLE_SUITE, value, [frozenset({"code:*"}), *self.basis_of(functions)])

    def _not_run(self, run: CleanRun, functions: Iterable[str]) -> list[str]:
        """Those that passed for the user and did not run here."""
        measures = run.measures
        ran = {function_id(test) for test in measures.costs if test not in measures.skipped}
        wanted = (name for name in functions if name in self._passed)
        return [] if run.cut_short else [name for name in wanted if name not in ran]

    def _store(
        self, run: CleanRun, asked: Iterable[str], trouble: dict[str, str] | None = None
    ) -> None:
        measures = run.measures
        shared = frozenset(self._shared_records(measures))
        run_name = self._store_run(measures, shared)
        rows: dict[str, list[str]] = defaultdict(list)
        for row in measures.costs:
            rows[function_id(row)].append(row)
        for function in rows if run.cut_short else {*rows, *asked}:
            own = set(self.own_code(function))
            value: dict[str, Any] = {"run": run_name, "rows": {}}
            lines = {}
            for row in rows.get(function, ()):
                own.update(measures.usage.get(row, ()), self._calls(measures.by_test.get(row, {})))
                value["rows"][row] = _facts_of(row, measures)
                for name in _LINES_BY_TEST:
                    if row in getattr(measures, name):
                        lines[f"{name} {row}"] = store_lines(getattr(measures, name)[row])
            if trouble and function in trouble:
                value["trouble"] = trouble[function]
                own.add("code:*")
            self._ledger.put(f"test {function}", value, [frozenset(own), shared], lines)

    def _store_run(self, measures: Measures, shared: frozenset[str]) -> str:
        """What a run showed apart from any one test. Runs that showed the same share an entry."""
        lines = {name: store_lines(getattr(measures, name)) for name in _LINES_OF_RUN}
        value = {
            "start_up": astuple(measures.start_up),
            "foreign_modules": measures.foreign_modules,
            "peak_bytes": measures.peak_bytes,
            "patterns": [each for each in measures.patterns if isinstance(each[0], str)],
            "source_read": measures.source_read.get("", ()),
        }
        name = f"run {digest(lines, sorted(measures.foreign_modules), value['source_read'])}"
        self._ledger.put(name, value, [shared], lines)
        return name

    def _shared_records(self, measures: Measures) -> Iterator[str]:
        """What collection used, less the test modules: each test rests on its own."""
        for record in measures.usage.get("", ()):
            kind, _, file = record.partition(":")
            if kind != "top" or not self._tree.is_test_code(file):
                yield record
            elif not self._tree.is_test_module(file):
                yield f"support:{file}"
        yield from self._calls(measures.at_import)
        for name, file in measures.foreign_modules.items():
            package = name.partition(".")[0]
            if file.endswith(_COMPILED) and package not in sys.stdlib_module_names:
                yield f"file:{file}"
                if package not in _READ_NO_DATA and not package.endswith("__mypyc"):
                    yield "data:*"
        if any(file.endswith(_COMPILED) for file in self._tree.files):
            yield "data:*"

    def _calls(self, lines: Lines) -> Iterator[str]:
        for file, numbers in lines.items():
            functions = self._functions_by_line(file)
            yield f"top:{file}"
            yield from {f"def:{file}::{functions[n]}" for n in numbers if n in functions}

    def _merge(self, functions: Iterable[str]) -> Measures:
        fields: dict[str, Any] = defaultdict(dict, costs={}, state_setters={})
        runs: dict[str, CachedResult] = {}
        for entry in filter(None, map(self._entry, functions)):
            runs[entry.value["run"]] = self._ledger.get(entry.value["run"])  # type: ignore[assignment]
            for row, facts in entry.value["rows"].items():
                fields["usage"][row] = entry.basis[0] if entry.basis else frozenset()
                for name, fact in facts.items():
                    fields[name][row] = tuple(fact) if isinstance(fact, list) else fact
            for label, lines in entry.lines.items():
                name, _, row = label.partition(" ")
                fields[name][row] = load_lines(lines)
        fields["costs"] = {row: Cost(*cost) for row, cost in fields["costs"].items()}
        for name in _SETS_OF_TESTS:
            fields[name] = frozenset(fields[name])
        for name in _LINES_OF_RUN:
            for run in runs.values():
                for file, numbers in run.lines[name].items():
                    fields[name][file] = fields[name].get(file, frozenset()).union(numbers)
        values = [run.value for run in runs.values()]
        if read := {file for value in values for file in value["source_read"]}:
            fields["source_read"][""] = tuple(sorted(read))
        return Measures(
            start_up=Cost(*max((tuple(value["start_up"]) for value in values), default=())),
            foreign_modules={n: f for v in values for n, f in v["foreign_modules"].items()},
            peak_bytes=max((value["peak_bytes"] for value in values), default=0),
            patterns=tuple(map(tuple, values[0]["patterns"])) if values else (),
            **fields,
        )


def _facts_of(row: str, measures: Measures) -> dict[str, object]:
    facts: dict[str, object] = {"costs": astuple(measures.costs[row])}
    for name in ("state_setters", *_TUPLES_BY_TEST):
        if row in getattr(measures, name):
            facts[name] = getattr(measures, name)[row]
    for name in _SETS_OF_TESTS:
        if row in getattr(measures, name):
            facts[name] = True
    return facts
