"""Whether a criterion's own tests notice a mutant: by an assertion, by a crash, or not at all."""

from collections import Counter
from collections.abc import Mapping, Sequence

from pytest_specgate.sensor.campaign.fates import OwnResult
from pytest_specgate.sensor.campaign.shortcuts import Shortcuts
from pytest_specgate.sensor.campaign.sites import Site, planted
from pytest_specgate.sensor.campaign.suite import Suite
from pytest_specgate.sensor.protocol import Failure, Outcome, Trial
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import TestRecord, function_id
from specgate_analyzers.python.sources import SourceTree


def name_tests(
    linked: Mapping[str, Sequence[str]], records: Sequence[TestRecord], suite: Suite
) -> dict[str, tuple[str, ...]]:
    """Each criterion's tests that give evidence, in the suite's order.

    Where a link takes every row of a function, the function is named: the IDs of its rows may
    differ in another process, or with a mutant.
    """
    passed = {record.id for record in records if record.outcome == "passed"}
    rows = Counter(record.function_id for record in records)
    position: dict[str, int] = {}
    for index, test in enumerate(suite.tests):
        position[test] = index
        position.setdefault(function_id(test), index)
    named = {}
    for criterion, tests in linked.items():
        own = passed.intersection(tests)
        taken = Counter(map(function_id, own))
        whole = {function for function, count in taken.items() if count == rows[function]}
        names = whole | {test for test in own if function_id(test) not in whole}
        named[criterion] = tuple(sorted(names, key=lambda name: (position.get(name, -1), name)))
    return named


class Attribution:
    def __init__(self, tree: SourceTree, suite: Suite, shortcuts: Shortcuts) -> None:
        self._tree, self._suite, self._shortcuts = tree, suite, shortcuts

    def by_swap(
        self, worker: Worker, site: Site, tests: tuple[str, ...], kill: Failure
    ) -> OwnResult | None:
        """A miss is an accusation, so that is left to a run from disk."""
        is_own = kill.test in tests or function_id(kill.test) in tests
        if is_own and (kill.how == "assertion" or tests == (kill.test,)):
            return kill.how
        result = self._alone(worker, site, tests, live=True)
        return None if result == "missed" else result

    def from_disk(self, worker: Worker, site: Site, tests: tuple[str, ...]) -> OwnResult | None:
        """None if the tests cannot be found."""
        if result := self._alone(worker, site, tests, live=False):
            return result
        if not self._suite.names.issuperset(tests):
            return None
        # They need the tests before them.
        trial = Trial(counted=frozenset(tests), until="assertion")
        files = planted(self._tree, [site.mutant])
        return _result(worker.run_fresh(trial, self._suite.patient, files))

    def _alone(
        self, worker: Worker, site: Site, tests: tuple[str, ...], *, live: bool
    ) -> OwnResult | None:
        shortcuts, trial = self._shortcuts, Trial(tests, until="assertion")
        outcome = shortcuts.run(worker, site, trial, self._suite.patient, live=live)
        if any(failure.ending == "died" for failure in outcome.failures):
            outcome = shortcuts.run(worker, site, trial, self._suite.patient, live=live)
        if outcome.refused:
            return None
        if outcome.failures and not shortcuts.passes_clean(worker, tests, live=live):
            return None
        return _result(outcome)


def _result(outcome: Outcome) -> OwnResult:
    if not outcome.failures:
        return "missed"
    return "assertion" if any(each.how == "assertion" for each in outcome.failures) else "crash"
