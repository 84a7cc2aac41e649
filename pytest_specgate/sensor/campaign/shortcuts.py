"""The quick ways to a kill: a few tests, on a swapped function or on a fresh, narrow import.

A shortcut can show a kill, once the killer has passed on clean code. Only the whole suite can show
that a mutant survives.
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from pytest_specgate.sensor.campaign.sites import MutantSite, planted
from pytest_specgate.sensor.campaign.suite import SurveyedTests
from pytest_specgate.sensor.protocol import Failure, Trial, TrialResult, Usage
from pytest_specgate.sensor.workers.limits import Limits
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import function_id
from specgate_analyzers.python.sources import SourceTree

_FIRST_CONTROLS = 5
_MOST_HANGS = 5
_QUICK_SECONDS = 0.1
# A service can go down, so a control holds only for this many times as long as it took.
_CONTROL_SHELF_LIFE = 100
# Before Python 3.12, logging calls halves a test's speed, and only the killer's calls are needed.
_LOGGED_TESTS = None if sys.version_info >= (3, 12) else 1


@dataclass(frozen=True)
class Attempt:
    failure: Failure | None = None  # a kill that its control has confirmed
    missed: bool = False  # every test passed
    refused: bool = False
    import_error: str = ""
    left_state: bool = False
    usage: Usage | None = None  # of the trial, for a kill by swap


class Shortcuts:
    def __init__(
        self,
        tree: SourceTree,
        suite: SurveyedTests,
        text_checks: Mapping[str, frozenset[str]],
        doubted: set[str],
    ) -> None:
        """`doubted` gains each test that fails on clean code: no shortcut believes it again."""
        self._tree, self._suite, self.doubted = tree, suite, doubted
        self._text_checks = text_checks
        self._reliable: set[str] = set()
        self._steady: set[str] = set()  # killers that passed their first controls
        self._controlled_until: dict[tuple[bool, tuple[str, ...]], float] = {}

    def hunt(
        self, worker: Worker, site: MutantSite, tests: Sequence[str], *, live: bool
    ) -> Attempt:
        """Runs the tests in this order until one kills the mutant."""
        text_checks = self._text_checks.get(site.mutant.file, frozenset())
        tests = [test for test in tests if test not in text_checks]
        left = [test for test in tests if test not in self.doubted]
        complete = len(left) == len(tests)
        hangs: list[Failure] = []
        # Whether it is `killed` or `timeout` must not hang on which test came first.
        while left and len(hangs) < _MOST_HANGS:
            steady = frozenset(self._steady.intersection(left))
            trial = Trial(
                tuple(left),
                ignored=text_checks,
                controls=_FIRST_CONTROLS,
                steady=steady,
                scout=live,
                log_calls=live,
                logged_tests=_LOGGED_TESTS,
            )
            outcome = self.run(worker, site, trial, self._suite.tight_limits, live=live)
            if outcome.refused:
                return Attempt(refused=True, import_error=outcome.import_error)
            if not outcome.failures:
                if hangs:
                    break
                return Attempt(missed=complete, left_state=outcome.left_state)
            failure = outcome.failures[0]
            if outcome.controlled:
                self._steady.add(failure.test)
            if failure.ending not in ("time", "memory") or failure.test not in left:
                return self._confirm(worker, site, tuple(left), outcome, live)
            hangs.append(failure)
            left = left[left.index(failure.test) + 1 :]
        if hangs:
            return self._confirm(worker, site, (), TrialResult((hangs[0],)), live)
        return Attempt()

    def run(
        self, worker: Worker, site: MutantSite | None, trial: Trial, limits: Limits, *, live: bool
    ) -> TrialResult:
        """One trial of a site's mutant, or without a site, of the clean code."""
        if live:
            swap = site.swap if site else None
            return self._suite.named(worker.run_live(replace(trial, swap=swap), limits))
        files = planted(self._tree, [site.mutant] if site else [])
        functions = frozenset(map(function_id, trial.tests or ()))
        return self._suite.named(worker.run_fresh(trial, limits, files, functions=functions))

    def culprit(
        self, worker: Worker, group: Sequence[MutantSite], failure: Failure
    ) -> MutantSite | None:
        """A guess at which of a group failed the whole suite, by halving it under that one test."""
        if failure.ending or failure.in_collection or not failure.test:
            return None
        tests = self._suite.leading_to(failure.test)
        functions = frozenset(map(function_id, tests))
        while len(group) > 1:
            half = group[: len(group) // 2]
            files = planted(self._tree, (site.mutant for site in half))
            outcome = worker.run_fresh(
                Trial(tests), self._suite.tight_limits, files, functions=functions
            )
            group = half if outcome.failures or outcome.refused else group[len(half) :]
        return group[0]

    def passes_clean(
        self, worker: Worker, tests: tuple[str, ...], *, live: bool, times: int = 1
    ) -> bool:
        started = monotonic()
        if times == 1 and started < self._controlled_until.get((live, tests), 0.0):
            return True
        for _ in range(times):
            outcome = self.run(worker, None, Trial(tests), self._suite.full_limits, live=live)
            if outcome.failures or outcome.refused:
                self.doubted.update(failure.test for failure in outcome.failures)
                return False
        now = monotonic()
        self._controlled_until[live, tests] = now + _CONTROL_SHELF_LIFE * (now - started)
        return True

    def is_reliable(self, worker: Worker, failure: Failure) -> bool:
        """Whether the test behind a failure of the whole suite keeps passing on clean code."""
        test = failure.test
        if test and not failure.in_collection and test not in self._reliable | self.doubted:
            setting = self._suite.leading_to(test)
            quick = self._suite.cpu_of(setting) < _QUICK_SECONDS
            if self.passes_clean(
                worker, setting, live=False, times=_FIRST_CONTROLS if quick else 1
            ):
                self._reliable.add(test)
            else:
                self.doubted.add(test)
        return test not in self.doubted

    def _confirm(
        self,
        worker: Worker,
        site: MutantSite,
        tests: tuple[str, ...],
        first: TrialResult,
        live: bool,
    ) -> Attempt:
        failure = first.failures[0]
        in_a_test = bool(failure.test) and not failure.in_collection
        setting = self._suite.leading_to(failure.test) if in_a_test else tests
        usage = first.usage if first.is_logged and not failure.ending else None
        lacks_log = live and worker.logs_usage and not first.is_logged
        if first.controlled and len(setting) == 1 and not lacks_log:
            return Attempt(failure, usage=usage)
        # A process can be killed from outside, and a tight limit shows nothing.
        if failure.ending or lacks_log or (in_a_test and tests[: first.ran] != setting):
            ignored = self._text_checks.get(site.mutant.file, frozenset())
            trial = Trial(setting, ignored=ignored, log_calls=lacks_log and not failure.ending)
            again = self.run(worker, site, trial, self._suite.full_limits, live=live)
            if not again.failures:
                return Attempt()
            if again.is_logged:
                usage = again.usage
            elif again.failures[0].test != failure.test:
                usage = None
            failure = again.failures[0]
        times = _FIRST_CONTROLS if first.wavered else 1
        if failure.test in self.doubted or not self.passes_clean(
            worker, setting, live=live, times=times
        ):
            return Attempt()
        return Attempt(failure, usage=usage)
