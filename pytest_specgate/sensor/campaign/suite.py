"""What the clean run tells about the tests: whom to ask first, with what before, for how long."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pytest_specgate.sensor.protocol import Cost, Measures, Outcome
from pytest_specgate.sensor.workers.limits import Limits
from specgate_analyzers.core.records import function_id

_SLOW_SECONDS = 0.1
_FEW_TESTS = 12
_MOST_LEAD_IN_SECONDS = 1.0
_SPARE_BYTES = 2**29


class Suite:
    def __init__(self, measures: Measures) -> None:
        self.measures = measures
        self.tests = tuple(measures.costs)
        self.names = frozenset({*self.tests, *map(function_id, self.tests)})
        self._position = {test: index for index, test in enumerate(self.tests)}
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
        self.hasty = Limits(lambda test: self._allowance(test, Cost(0.1, 0.4), 3), memory)
        self.patient = Limits(lambda test: self._allowance(test, Cost(2.0, 4.0), 10), memory)

    def reaching(self, file: str, first: int, last: int) -> tuple[str, ...]:
        by_line = self._by_line.get(file, {})
        return self.in_order({t for n in range(first, last + 1) for t in by_line.get(n, ())})

    def named(self, outcome: Outcome) -> Outcome:
        """A row whose ID the survey never saw goes by its function's: that holds in any process."""
        failures = (
            each if each.test in self._position else replace(each, test=function_id(each.test))
            for each in outcome.failures
        )
        return replace(outcome, failures=tuple(failures))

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
        position, module = self._position.get(test, 0), test.partition("::")[0]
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
