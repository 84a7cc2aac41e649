"""Runs the whole suite in order, from a fresh import, with a mutant's patch on disk.

Mutants that passed all their tests go in together. If the suite passes, it missed each of them; if
it fails, the group is halved until the culprit is alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pytest_specgate.sensor.campaign.sites import MutantSite, planted
from pytest_specgate.sensor.campaign.suite import SurveyedTests
from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.protocol import Failure, Trial
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.python.sources import SourceTree

# One mutant can hide another, so a quick suite spreads them over several groups.
_QUICK_SUITE_SECONDS = 1.0
_LEAST_GROUPS = 4
_RERUNS = 3
_CLEAN_RUNS = 4


class WholeSuite:
    def __init__(
        self,
        tree: SourceTree,
        suite: SurveyedTests,
        text_checks: Mapping[str, frozenset[str]],
        flaky: set[str],
    ) -> None:
        """`flaky` gains each test whose result varies on the same code. It kills nothing."""
        self._tree, self._suite, self.flaky = tree, suite, flaky
        self._text_checks = text_checks
        self._steady: set[str] = set()

    def run(self, worker: Worker, sites: Sequence[MutantSite]) -> Failure | None:
        files = planted(self._tree, (site.mutant for site in sites))
        ignored = frozenset(self.flaky).union(*(self._text_checks.get(file, ()) for file in files))
        outcome = worker.run_fresh(Trial(ignored=ignored), self._suite.full_limits, files)
        return next(iter(self._suite.named(outcome).failures), None)

    def settle(
        self, worker: Worker, site: MutantSite, failure: Failure, *, doubted: bool = False
    ) -> Failure | None:
        """The kill that stands, after a mutant has failed the whole suite once.

        A test must fail twice. If it does not at once, the mutant may have brought in a race, or
        the test may be flaky: clean runs tell which.
        """
        seen = {failure.test}
        for attempt in range(_RERUNS):
            again = self.run(worker, [site])
            if again is None:
                # A process that died may have been killed from outside.
                if failure.ending or not self._is_steady(worker, failure.test):
                    return None
            elif again.test not in seen:
                seen.add(again.test)
            elif not (attempt or doubted) or self._is_steady(worker, again.test):
                return again
        return again if again and self._is_steady(worker, again.test) else None

    def groups(self, sites: Sequence[MutantSite], leaky: set[str]) -> list[list[MutantSite]]:
        """The mutants of a group share the tests that are ignored for them."""
        alike = defaultdict(list)
        for site in sites:
            alike[self._text_checks.get(site.mutant.file)].append(site)
        return [group for each in alike.values() for group in self._spread(each, leaky)]

    def _spread(self, sites: Sequence[MutantSite], leaky: set[str]) -> list[list[MutantSite]]:
        """No line twice in a group; and no function, where state may carry a fault on."""
        quick = self._suite.cpu_of(self._suite.tests) < _QUICK_SUITE_SECONDS
        groups: list[list[MutantSite]] = [[] for _ in range(_LEAST_GROUPS if quick else 1)]
        taken: dict[object, set[int]] = defaultdict(set)
        for site in sites:
            claims = list(self._claims(site, site.mutant.id in leaky))
            barred = set().union(*(taken[claim] for claim in claims))
            free = [index for index in range(len(groups)) if index not in barred]
            if not free:
                free = [len(groups)]
                groups.append([])
            chosen = min(free, key=lambda index: len(groups[index]))
            groups[chosen].append(site)
            for claim in claims:
                taken[claim].add(chosen)
        return [group for group in groups if group]

    def _claims(self, site: MutantSite, leaky: bool) -> Iterator[object]:
        mutant, text = site.mutant, self._tree.text(site.mutant.file)
        first = text.count("\n", 0, mutant.start) + 1
        last = first + text.count("\n", mutant.start, mutant.end - 1)
        yield from ((mutant.file, "line", line) for line in range(first, last + 1))
        if leaky:
            yield site.scope

    def _is_steady(self, worker: Worker, test: str) -> bool:
        """Whether a test keeps passing on clean code, in its place in the suite."""
        if test in self.flaky:
            return False
        for _ in range(0 if test in self._steady else _CLEAN_RUNS):
            if failure := self.run(worker, []):
                self._set_aside(failure)
                if failure.test == test:
                    return False
        self._steady.add(test)
        return True

    def _set_aside(self, failure: Failure) -> None:
        if not failure.test or failure.in_collection or failure.ending:
            raise SensorError(
                f"{failure.test or 'pytest'} fails only now and then: {failure.message}",
                "make the suite repeatable, or try --spec-workers=1",
            )
        self.flaky.add(failure.test)
