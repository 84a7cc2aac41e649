"""Finds what the whole suite makes of each mutant, trying the cheap ways to a kill first.

The steps are: a swap, a fresh import of a few tests, and the whole suite. All mutants finish one
step before the next begins, so that a worker keeps its collected process.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from pytest_specgate.sensor.campaign.fates import Fate, fate_of
from pytest_specgate.sensor.campaign.shortcuts import Attempt, Shortcuts
from pytest_specgate.sensor.campaign.sites import MutantSite
from pytest_specgate.sensor.campaign.suite import SurveyedTests
from pytest_specgate.sensor.campaign.whole_suite import WholeSuite
from pytest_specgate.sensor.protocol import Failure, Usage
from pytest_specgate.sensor.workers.pool import Pool
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import function_id
from specgate_analyzers.python.sources import SourceTree

_LIVE_CHUNK, _DISK_CHUNK = 40, 12
_KILLERS_KEPT = 8
# A fresh import pays for each test file that it collects; the whole suite comes later anyway.
_FIRST_FUNCTIONS, _MOST_NEARBY, _MOST_USERS = 3, 25, 60

# Hears of each fate as it is found, and of None when one is taken back. The usage is that of the
# one trial that decided; without it, the fate rests on the whole project.
Report = Callable[[MutantSite, Fate | None, Usage | None], None]
# Mutants that face the suite together, and how the group that they were half of has failed.
_Group = tuple[Sequence[MutantSite], Failure | None]


@dataclass
class _Case:
    """How far one mutant has got."""

    site: MutantSite
    fate: Fate | None = None
    swap_refused: bool = False
    import_error: str = ""  # the exception that importing it is known to raise
    likely_survivor: bool = False  # every test that should notice it has passed
    leaves_state: bool = False
    doubted_failure: Failure | None = None  # by a test that has failed on clean code too


class Campaign:
    def __init__(
        self,
        pool: Pool,
        tree: SourceTree,
        suite: SurveyedTests,
        text_checks: Mapping[str, frozenset[str]],
        report: Report,
        *,
        flaky: set[str],
        doubted: set[str],
    ) -> None:
        self._pool, self._suite, self._report = pool, suite, report
        self._shortcuts = Shortcuts(tree, suite, text_checks, doubted | flaky)
        self._whole = WholeSuite(tree, suite, text_checks, flaky)
        self._cases: dict[str, _Case] = {}
        self._import_failures: dict[tuple[str, str], Failure] = {}  # by file and exception
        self._last_killers: dict[tuple[str, int], list[str]] = {}  # by function

    def run(self, sites: Iterable[MutantSite]) -> None:
        wave: list[_Case] = []

        def swappable() -> Iterator[_Case]:
            for site in sites:
                self._cases[site.mutant.id] = case = _Case(site, likely_survivor=not site.reached)
                wave.append(case)
                if site.swap:
                    yield case

        self._pool.map(self._try_swaps, _chunks(swappable(), _LIVE_CHUNK))
        on_disk = (c for c in wave if c.site.reached and (c.swap_refused or not c.site.swap))
        self._pool.map(self._try_imports, _chunks(on_disk, _DISK_CHUNK))
        self._take_back_kills(self._shortcuts.doubted, wave)
        while undecided := [case for case in self._cases.values() if case.fate is None]:
            self._ask_whole_suite(undecided)

    def _try_swaps(self, worker: Worker, chunk: Sequence[_Case]) -> None:
        killers: list[str] = []
        for case in chunk:
            site = case.site
            reaching = {*site.tests, *site.nearby, *site.users}
            tests = self._order(site, [test for test in killers if test in reaching], live=True)
            attempt = self._shortcuts.hunt(worker, site, tests, live=True)
            case.swap_refused, case.import_error = attempt.refused, attempt.import_error
            case.leaves_state = attempt.left_state
            self._note(case, attempt, killers)

    def _try_imports(self, worker: Worker, chunk: Sequence[_Case]) -> None:
        function = chunk[0].site.scope
        killers, missed = list(self._last_killers.get(function, ())), False
        for case in chunk:
            # Importers cannot tell two mutants apart that end a module with the same exception.
            error = case.import_error
            if known := self._import_failures.get((case.site.mutant.file, error)):
                attempt = Attempt(known)
            else:
                # Survivors come in runs, and one import is enough to show a survivor.
                attempt = self._from_disk(worker, case.site, killers, at_once=missed)
            failure, missed = attempt.failure, attempt.missed
            if error and failure and failure.in_collection and failure.message.startswith(error):
                self._import_failures[case.site.mutant.file, error] = failure
            self._note(case, attempt, killers)
        self._last_killers[function] = killers

    def _from_disk(
        self, worker: Worker, site: MutantSite, killers: Sequence[str], *, at_once: bool
    ) -> Attempt:
        tests = self._order(site, killers, live=False)
        functions = [*dict.fromkeys(map(function_id, tests))]
        likeliest = set(functions if at_once else functions[:_FIRST_FUNCTIONS])
        first = [test for test in tests if function_id(test) in likeliest]
        rest = [test for test in tests if function_id(test) not in likeliest]
        if killers and not at_once and first[0] == killers[0]:
            # If it kills again, it has done so in the setting that would confirm it.
            first = [*dict.fromkeys((*self._suite.leading_to(first[0]), *first))]
        attempt = self._shortcuts.hunt(worker, site, first, live=False)
        if attempt.missed and rest:
            attempt = self._shortcuts.hunt(worker, site, rest, live=False)
        if attempt.refused:  # the IDs of rows can change with a mutant
            attempt = self._shortcuts.hunt(worker, site, functions, live=False)
        return attempt

    def _order(self, site: MutantSite, killers: Sequence[str], *, live: bool) -> list[str]:
        """The last killers of its function, the tests that run its line, then the others."""
        likeliest_first = self._suite.likeliest_first
        users, nearby = likeliest_first(site.users), likeliest_first(site.nearby)
        if not live:
            users, nearby = users[:_MOST_USERS], nearby[: max(_MOST_NEARBY - len(users), 0)]
        return list(dict.fromkeys((*killers, *likeliest_first(site.tests), *users, *nearby)))

    def _note(self, case: _Case, attempt: Attempt, killers: list[str]) -> None:
        case.likely_survivor = attempt.missed
        if attempt.failure:
            self._decide(case, attempt.failure, attempt.usage)
            if attempt.failure.test in self._suite.names:
                killers[:] = [*dict.fromkeys((attempt.failure.test, *killers))][:_KILLERS_KEPT]

    def _ask_whole_suite(self, cases: Sequence[_Case]) -> None:
        waiting = [case for case in cases if not case.doubted_failure]
        together = [case.site for case in waiting if case.likely_survivor]
        singles = [[case.site] for case in waiting if not case.likely_survivor]
        leaky = {case.site.mutant.id for case in waiting if case.leaves_state}
        groups: list[_Group] = [(g, None) for g in (*self._whole.groups(together, leaky), *singles)]
        _run_growing(self._pool, self._try_group, groups)
        # A test that has failed on clean code is asked with no other worker to disturb it.
        self._pool.map(self._settle, [case for case in cases if case.doubted_failure], alone=True)
        self._take_back_kills(self._whole.flaky, self._cases.values())

    def _try_group(self, worker: Worker, task: _Group) -> list[_Group]:
        """Returns the groups that are left to try."""
        group, seen = task
        cases = [self._cases[site.mutant.id] for site in group]
        failure = self._whole.run(worker, group)
        if failure is None:
            for case in cases:
                self._decide(case, None)
        elif len(group) > 1:
            if killed := self._kill_one(worker, group, failure):
                return [([site for site in group if site is not killed], None)]
            return [(group[: len(group) // 2], failure), (group[len(group) // 2 :], failure)]
        elif not self._shortcuts.is_reliable(worker, failure):
            cases[0].doubted_failure = failure
        elif failure == seen:
            self._decide(cases[0], failure)
        else:
            self._decide(cases[0], self._whole.settle(worker, group[0], failure))
        return []

    def _kill_one(
        self, worker: Worker, group: Sequence[MutantSite], failure: Failure
    ) -> MutantSite | None:
        """Spares the halving of a group under the whole suite, where one test can do it."""
        site = self._shortcuts.culprit(worker, group, failure)
        if site is None:
            return None
        if kill := self._shortcuts.hunt(worker, site, [failure.test], live=False).failure:
            self._decide(self._cases[site.mutant.id], kill)
            return site
        return None

    def _settle(self, worker: Worker, case: _Case) -> None:
        assert case.doubted_failure
        kill = self._whole.settle(worker, case.site, case.doubted_failure, doubted=True)
        case.doubted_failure = None
        self._decide(case, kill)

    def _take_back_kills(self, unreliable: set[str], cases: Iterable[_Case]) -> None:
        """These tests have since failed on clean code."""
        for case in cases:
            if case.fate and case.fate.killed_by in unreliable:
                case.fate = None
                self._report(case.site, None, None)

    def _decide(self, case: _Case, kill: Failure | None, usage: Usage | None = None) -> None:
        if kill:
            case.fate = fate_of(kill)
        elif flaky := self._whole.flaky.intersection(case.site.tests):
            reason = f"the test that may notice it is flaky: {min(flaky)}"
            case.fate = Fate("unmeasured", reason=reason)
        else:
            case.fate = Fate("survived")
        self._report(case.site, case.fate, usage)


def _run_growing(
    pool: Pool, work: Callable[[Worker, _Group], list[_Group]], groups: Iterable[_Group]
) -> None:
    """The halves of a group go to whichever workers are free, so that none idles."""
    waiting, running, changed = deque(groups), 0, threading.Condition()

    def serve(worker: Worker, _: int) -> None:
        nonlocal running
        while True:
            with changed:
                while running and not waiting:
                    changed.wait()
                if not waiting:
                    return
                group = waiting.popleft()
                running += 1
            left = [group]  # if the worker is lost
            try:
                left = work(worker, group)
            finally:
                with changed:
                    waiting.extend(left)
                    running -= 1
                    changed.notify_all()

    pool.map(serve, range(pool.size))


def _chunks(cases: Iterable[_Case], size: int) -> Iterator[list[_Case]]:
    """Runs of mutants of one function: the killer of one is the best guess for the next."""
    for _, same_function in groupby(cases, lambda case: case.site.scope):
        run = list(same_function)
        yield from (run[start : start + size] for start in range(0, len(run), size))
