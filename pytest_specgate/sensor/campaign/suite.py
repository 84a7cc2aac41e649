"""What the clean run tells about the tests: whom to ask first, with what before, for how long."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pytest_specgate.sensor.protocol import Cost, Measures, Preparation, TrialResult, Usage
from pytest_specgate.sensor.workers.limits import Limits
from specgate_analyzers.core.records import file_of, function_id

_SLOW_SECONDS = 0.1
_FEW_TESTS = 12
_MOST_LEAD_IN_SECONDS = 1.0
_SPARE_BYTES = 2**29
_UNKNOWN_TEST = Cost(120, 120)


class SurveyedTests:
    def __init__(self, measures: Measures) -> None:
        self.measures = measures
        self.tests = tuple(measures.costs)
        self.names = frozenset({*self.tests, *map(function_id, self.tests)})
        self._position = {test: index for index, test in enumerate(self.tests)}
        self._lock = threading.Lock()
        self._used = self._last_noted = frozenset[str]()
        self._rows: dict[str, list[str]] = defaultdict(list)
        for test in self.tests:
            for name in {test, function_id(test)}:
                self._rows[name].append(test)
        self._by_line: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._breadth: Counter[str] = Counter()
        for test, files in measures.by_test.items():
            for file, lines in files.items():
                self._breadth[test] += len(lines)
                for line in lines:
                    self._by_line[file][line].append(test)
        # Alone, any test may have to pay for a wide fixture or a lazy import.
        dearest = sorted(measures.costs.values(), key=lambda cost: cost.seconds)[-3:]
        self._one_off = Cost(sum(c.cpu for c in dearest), sum(c.idle for c in dearest))
        memory = 2 * measures.peak_bytes + _SPARE_BYTES
        self.tight_limits = Limits(lambda test: self._allowance(test, Cost(0.1, 0.4), 3), memory)
        self.full_limits = Limits(lambda test: self._allowance(test, Cost(2.0, 4.0), 10), memory)
        # For a run that takes in tests that the survey has not seen.
        self.whole_suite_limits = Limits(lambda _: _UNKNOWN_TEST, 4 * memory)

    def rows_of(self, names: Iterable[str]) -> list[str]:
        """The tests that these IDs of tests or of test functions stand for."""
        return [row for name in names for row in self._rows.get(name, ())]

    def usage_of(self, test: str) -> frozenset[str]:
        return self.measures.usage.get(test, frozenset())

    def selection_for(self, names: Sequence[str]) -> Preparation:
        """Whole files, so that one collection serves the tests of many criteria."""
        slow = self.measures.slow_fixtures
        fixtures = max((slow.get(row, ()) for row in self.rows_of(names)), key=len, default=())
        return Preparation(frozenset(map(file_of, names)), fixtures)

    def reaching(self, file: str, first: int, last: int) -> tuple[str, ...]:
        by_line = self._by_line.get(file, {})
        return self.in_order({t for n in range(first, last + 1) for t in by_line.get(n, ())})

    def named(self, outcome: TrialResult) -> TrialResult:
        """A row whose ID the survey never saw goes by its function's: that holds in any process."""
        self._note(outcome.usage)
        failures = (
            each if each.test in self._position else replace(each, test=function_id(each.test))
            for each in outcome.failures
        )
        return replace(outcome, failures=tuple(failures))

    def used_by_trials(self) -> frozenset[str]:
        """What any trial so far has used beside code: a mutant can make a test read other files."""
        return self._used

    def _note(self, usage: Usage) -> None:
        with self._lock:
            for records in (usage.before, usage.during):
                if records is not self._last_noted:
                    new = {r for r in records - self._used if not r.startswith("def:")}
                    self._used = self._used | new if new else self._used
            self._last_noted = usage.before

    def in_order(self, tests: Iterable[str]) -> tuple[str, ...]:
        known = (test for test in tests if test in self._position)
        return tuple(sorted(known, key=self._position.__getitem__))

    def likeliest_first(self, tests: Iterable[str]) -> list[str]:
        """Quick before slow and narrow before broad, with every function's first row early."""
        rows: Counter[str] = Counter()
        ranks = {}
        for test in sorted(tests, key=self._breadth.__getitem__):
            rows[function_id(test)] += 1
            slow = self.measures.costs[test].cpu > _SLOW_SECONDS
            ranks[test] = slow, rows[function_id(test)]
        return sorted(ranks, key=ranks.__getitem__)

    def leading_to(self, test: str) -> tuple[str, ...]:
        """The test, after those that may prepare the ground for it when the whole suite runs."""
        all_earlier = self.tests[: min(self._position.get(test, 0), _FEW_TESTS + 1)]
        for lead_in in (all_earlier, self.setters_before(test)):
            if len(lead_in) <= _FEW_TESTS and self.cpu_of(lead_in) <= _MOST_LEAD_IN_SECONDS:
                return (*lead_in, test)
        return (test,)

    def setters_before(self, test: str) -> tuple[str, ...]:
        position, module = self._position.get(test, 0), file_of(test)
        return tuple(
            setter
            for setter, shared in self.measures.state_setters.items()
            if self._position[setter] < position and (shared or setter.startswith(f"{module}::"))
        )

    def cpu_of(self, tests: Iterable[str]) -> float:
        """Choices rest on CPU time, which the machine's load hardly moves."""
        costs = self.measures.costs
        return sum(costs[test].cpu for test in tests if test in costs)

    def _allowance(self, test: str, least: Cost, factor: int) -> Cost:
        if not test:
            start_up = self.measures.start_up
            return Cost(2.0 + 5 * start_up.cpu, 5.0 + 5 * start_up.idle)
        usual = self.measures.costs.get(test, self._one_off)
        return Cost(
            least.cpu + factor * usual.cpu + self._one_off.cpu,
            least.idle + factor * usual.idle + self._one_off.idle,
        )
