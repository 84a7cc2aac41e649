"""Runs each written fault against its criterion's tests, from a fresh import."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from pytest_specgate.sensor.campaign.fates import Fate, fate_of
from pytest_specgate.sensor.campaign.shortcuts import Shortcuts
from pytest_specgate.sensor.campaign.sites import Site, planted
from pytest_specgate.sensor.campaign.suite import Suite
from pytest_specgate.sensor.protocol import Failure, Outcome, Trial
from pytest_specgate.sensor.workers.pool import Pool
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import function_id
from specgate_analyzers.faults.statements import statement_lines
from specgate_analyzers.mutants.model import Splice
from specgate_analyzers.python.sources import SourceTree

# Quick tests pass on clean code several times before their first kill counts: one may be flaky.
_QUICK_SECONDS = 0.1
_FIRST_CONTROLS = 3


class WrittenCampaign:
    def __init__(
        self,
        tree: SourceTree,
        suite: Suite,
        own_tests: Mapping[str, tuple[str, ...]],
        report: Callable[[Site, Fate], None],
    ) -> None:
        self._tree, self._suite, self._own_tests, self._report = tree, suite, own_tests, report
        self._shortcuts = Shortcuts(tree, suite, set())
        self._pass_alone: dict[tuple[str, ...], bool] = {}

    def run(self, pool: Pool, sites: Sequence[Site]) -> None:
        pool.map(lambda worker, site: self._report(site, self._judge(worker, site)), sites)

    def _judge(self, worker: Worker, site: Site) -> Fate:
        criterion = site.mutant.aims[0].criterion
        tests = self._own_tests[criterion]
        if not self._suite.names.issuperset(tests):
            return Fate("unmeasured", reason=f"the tests of {criterion} change their IDs")
        outcome = self._alone(worker, site, tests)
        if outcome.failures and not self._passes_alone(worker, tests):
            outcome = self._in_suite(worker, site, tests)
            # They failed on clean code, so only a failure that repeats can be the fault's.
            repeats = outcome.failures and self._in_suite(worker, site, tests).failures
            if outcome.failures and (not repeats or self._in_suite(worker, None, tests).failures):
                return Fate("unmeasured", reason=f"a test of {criterion} is flaky")
        if not outcome.failures:
            reached = any(self._is_run(splice, tests) for splice in site.mutant.splices)
            return Fate("survived" if reached else "unreached", own={criterion: "missed"})
        failure = min(outcome.failures, key=lambda each: (_is_early(each), each.how == "crash"))
        fate = fate_of(failure)
        return replace(
            fate,
            own={criterion: failure.how},
            reason=failure.message if _is_early(failure) else fate.reason,
            broke_setup=_is_early(failure),
            caught_at=failure.at,
        )

    def _alone(self, worker: Worker, site: Site, tests: tuple[str, ...]) -> Outcome:
        def run(names: tuple[str, ...]) -> Outcome:
            trial = Trial(names, until="assertion")
            return self._shortcuts.run(worker, site, trial, self._suite.patient, live=False)

        outcome = run(tests)
        if outcome.refused:  # the fault has changed the IDs of a test's rows
            tests = tuple(dict.fromkeys(map(function_id, tests)))
            outcome = run(tests)
        if outcome.refused:
            return Outcome((Failure("", message="a test is gone", in_collection=True),))
        # A process can be killed from outside, so one that ends or hangs must do so twice.
        if any(failure.ending for failure in outcome.failures):
            return run(tests)
        return outcome

    def _in_suite(self, worker: Worker, site: Site | None, tests: tuple[str, ...]) -> Outcome:
        """For tests that need the tests before them."""
        trial = Trial(counted=frozenset(tests), until="assertion")
        files = planted(self._tree, [site.mutant] if site else [])
        return self._suite.named(worker.run_fresh(trial, self._suite.patient, files))

    def _passes_alone(self, worker: Worker, tests: tuple[str, ...]) -> bool:
        times = 1
        if tests not in self._pass_alone and self._cpu_of(tests) < _QUICK_SECONDS:
            times = _FIRST_CONTROLS
        if self._pass_alone.get(tests, True):
            passes = self._shortcuts.passes_clean(worker, tests, live=False, times=times)
            self._pass_alone[tests] = passes
        return self._pass_alone[tests]

    def _rows(self, tests: tuple[str, ...]) -> list[str]:
        return [row for row in self._suite.tests if row in tests or function_id(row) in tests]

    def _cpu_of(self, tests: tuple[str, ...]) -> float:
        return self._suite.cpu_of(self._rows(tests))

    def _is_run(self, splice: Splice, tests: tuple[str, ...]) -> bool:
        """Only Python's lines are recorded, so any other file may well have been read."""
        if not splice.file.endswith(".py"):
            return True
        first, last = statement_lines(self._tree, splice)
        measures = self._suite.measures
        runs = [measures.at_import, *(measures.by_test.get(row, {}) for row in self._rows(tests))]
        return any(first <= line <= last for lines in runs for line in lines.get(splice.file, ()))


def _is_early(failure: Failure) -> bool:
    """Whether it came before any test could check anything."""
    return failure.in_collection or failure.in_setup or not failure.test
