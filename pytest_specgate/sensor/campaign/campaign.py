"""Takes mutants down the ladder, cheapest rung first, until each has a fate.

Each rung is finished before the next begins, so that a worker keeps its warm process.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from pytest_specgate.sensor.campaign.attribution import Attribution
from pytest_specgate.sensor.campaign.fates import Fate, OwnResult, fate_of
from pytest_specgate.sensor.campaign.shortcuts import Attempt, Shortcuts
from pytest_specgate.sensor.campaign.sites import Site
from pytest_specgate.sensor.campaign.suite import Suite
from pytest_specgate.sensor.campaign.whole_suite import WholeSuite
from pytest_specgate.sensor.protocol import Failure
from pytest_specgate.sensor.workers.pool import Pool
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import function_id
from specgate_analyzers.python.sources import SourceTree

_LIVE_CHUNK, _DISK_CHUNK = 40, 12
_KILLERS_KEPT = 8
# A fresh import pays for each test file that it collects; the whole suite comes later anyway.
_FIRST_FUNCTIONS, _MOST_NEARBY, _MOST_USERS = 3, 25, 60


class Campaign:
    def __init__(
        self,
        pool: Pool,
        tree: SourceTree,
        suite: Suite,
        own_tests: Mapping[str, tuple[str, ...]],
        report: Callable[[Site, Fate | None], None],
        *,
        flaky: set[str],
        doubted: set[str],
    ) -> None:
        """`report` hears of each fate as it is found, and of None when one is taken back."""
        self._pool, self._suite, self._own_tests, self._report = pool, suite, own_tests, report
        self._shortcuts = Shortcuts(tree, suite, doubted | flaky)
        self._whole = WholeSuite(tree, suite, flaky)
        self._attribution = Attribution(tree, suite, self._shortcuts)
        self._sites: dict[str, Site] = {}
        self._fates: dict[str, Fate] = {}
        self._own: dict[tuple[str, str], OwnResult] = {}
        self._refused: dict[str, str] = {}  # with the exception that its import raises, if known
        self._broken_imports: dict[tuple[str, str], Failure] = {}  # by file and exception
        self._suspects: set[str] = set()  # every test that should notice them has passed
        self._leaky: set[str] = set()
        self._unsettled: dict[str, Failure] = {}
        self._killers: dict[object, list[str]] = {}

    def run(self, sites: Iterable[Site]) -> None:
        pool, wave = self._pool, []

        def swappable() -> Iterator[Site]:
            for site in sites:
                wave.append(site)
                self._sites[site.mutant.id] = site
                if site.swap:
                    yield site

        pool.map(self._hunt_live, _chunks(swappable(), _LIVE_CHUNK))
        on_disk = (s for s in wave if s.reached and (not s.swap or s.mutant.id in self._refused))
        pool.map(self._hunt_on_disk, _chunks(on_disk, _DISK_CHUNK))
        self._suspects.update(site.mutant.id for site in wave if not site.reached)
        self._revoke(self._shortcuts.doubted, [site.mutant.id for site in wave])
        while undecided := [s for s in self._sites.values() if s.mutant.id not in self._fates]:
            self._ask_whole_suite(undecided)
        pool.map(self._attribute, [s for s in self._sites.values() if self._open_aims(s)])

    def check_forced_fault(self) -> None:
        fates, imported = self._fates.values(), self._suite.measures.at_import
        files = sorted({site.mutant.file for site in self._sites.values()}.intersection(imported))
        if files and not any(fate.detected for fate in fates):
            self._pool.map(self._whole.check_forced_fault, files[:1])

    def _hunt_live(self, worker: Worker, chunk: Sequence[Site]) -> None:
        killers: list[str] = []
        for site in chunk:
            reaching = {*site.tests, *site.nearby, *site.users}
            tests = self._order(site, [test for test in killers if test in reaching], live=True)
            attempt = self._shortcuts.hunt(worker, site, tests, live=True)
            if attempt.failure:
                for criterion in self._aimed_at(site):
                    tests_of = self._own_tests[criterion]
                    if result := self._attribution.by_swap(worker, site, tests_of, attempt.failure):
                        self._own[site.mutant.id, criterion] = result
            elif attempt.refused:
                self._refused[site.mutant.id] = attempt.import_error
            self._note(site, attempt, killers, live=True)

    def _hunt_on_disk(self, worker: Worker, chunk: Sequence[Site]) -> None:
        killers, missed = list(self._killers.get(chunk[0].scope, ())), False
        for site in chunk:
            # Importers cannot tell two mutants apart that end a module with the same exception.
            error = self._refused.get(site.mutant.id, "")
            known = self._broken_imports.get((site.mutant.file, error))
            # Survivors come in runs, and one import is enough to show a survivor.
            attempt = Attempt(known) if known else self._from_disk(worker, site, killers, missed)
            failure, missed = attempt.failure, attempt.missed
            if error and failure and failure.in_collection and failure.message.startswith(error):
                self._broken_imports[site.mutant.file, error] = failure
            self._note(site, attempt, killers, live=False)
        self._killers[chunk[0].scope] = killers

    def _from_disk(
        self, worker: Worker, site: Site, killers: Sequence[str], at_once: bool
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

    def _order(self, site: Site, killers: Sequence[str], *, live: bool) -> list[str]:
        """The last killers of its function, its criteria's tests, then the others."""
        likeliest_first = self._suite.likeliest_first
        users, nearby = likeliest_first(site.users), likeliest_first(site.nearby)
        if not live:
            users, nearby = users[:_MOST_USERS], nearby[: max(_MOST_NEARBY - len(users), 0)]
        others = [*likeliest_first(site.tests), *users, *nearby]
        own = {name for criterion in self._aimed_at(site) for name in self._own_tests[criterion]}
        candidates = (*site.tests, *site.nearby) if own else ()
        aimed = [test for test in candidates if test in own or function_id(test) in own]
        return list(dict.fromkeys((*aimed, *killers, *others)))

    def _note(self, site: Site, attempt: Attempt, killers: list[str], *, live: bool) -> None:
        if attempt.failure:
            self._decide(site, fate_of(attempt.failure, by_swap=live))
            if attempt.failure.test in self._suite.names:
                killers[:] = [*dict.fromkeys((attempt.failure.test, *killers))][:_KILLERS_KEPT]
        elif attempt.missed:
            self._suspects.add(site.mutant.id)
            if live and attempt.left_state:
                self._leaky.add(site.mutant.id)

    def _ask_whole_suite(self, sites: Sequence[Site]) -> None:
        waiting = [site for site in sites if site.mutant.id not in self._unsettled]
        suspects = [site for site in waiting if site.mutant.id in self._suspects]
        singles = [[site] for site in waiting if site.mutant.id not in self._suspects]
        self._pool.map(self._try_group, [*self._whole.groups(suspects, self._leaky), *singles])
        # A test that has failed on clean code is asked with no other worker to disturb it.
        self._pool.map(
            self._settle, [s for s in sites if s.mutant.id in self._unsettled], alone=True
        )
        self._revoke(self._whole.flaky, list(self._fates))

    def _try_group(
        self, worker: Worker, group: Sequence[Site], seen: Failure | None = None
    ) -> None:
        """`seen` is how the group that this is half of has failed."""
        failure = self._whole.run(worker, group)
        if failure is None:
            for site in group:
                self._decide(site, self._undetected(site))
        elif len(group) > 1 and (killed := self._kill_one(worker, group, failure)):
            self._try_group(worker, [site for site in group if site is not killed])
        elif len(group) > 1:
            self._try_group(worker, group[: len(group) // 2], failure)
            self._try_group(worker, group[len(group) // 2 :], failure)
        elif not self._shortcuts.is_reliable(worker, failure):
            self._unsettled[group[0].mutant.id] = failure
        else:
            kill = failure if failure == seen else self._whole.settle(worker, group[0], failure)
            self._decide(group[0], fate_of(kill) if kill else self._undetected(group[0]))

    def _kill_one(self, worker: Worker, group: Sequence[Site], failure: Failure) -> Site | None:
        """Spares the halving of a group under the whole suite, where one test can do it."""
        site = self._shortcuts.culprit(worker, group, failure)
        if site and (
            kill := self._shortcuts.hunt(worker, site, [failure.test], live=False).failure
        ):
            self._decide(site, fate_of(kill))
            return site
        return None

    def _settle(self, worker: Worker, site: Site) -> None:
        kill = self._whole.settle(worker, site, self._unsettled[site.mutant.id], doubted=True)
        del self._unsettled[site.mutant.id]
        self._decide(site, fate_of(kill) if kill else self._undetected(site))

    def _undetected(self, site: Site) -> Fate:
        if flaky := self._whole.flaky.intersection(site.tests):
            return Fate("unmeasured", reason=f"the test that may notice it is flaky: {min(flaky)}")
        return Fate("survived" if site.reached else "unreached")

    def _revoke(self, unreliable: set[str], names: list[str]) -> None:
        """Takes back the kills of tests that have since failed on clean code."""
        for name in names:
            if name in self._fates and self._fates[name].killed_by in unreliable:
                del self._fates[name]
                self._report(self._sites[name], None)

    def _attribute(self, worker: Worker, site: Site) -> None:
        fate = self._fates[site.mutant.id]
        for criterion in self._open_aims(site):
            tests = self._own_tests[criterion]
            result = self._attribution.from_disk(worker, site, tests)
            if result is None:
                reason = f"the tests of {criterion} have other IDs in each process"
                self._decide(site, Fate("unmeasured", reason=reason))
                return
            killer = fate.killed_by or ""
            if result == "missed" and (killer in tests or function_id(killer) in tests):
                result = fate.how or "crash"  # it takes the tests before it to see the fault
            self._own[site.mutant.id, criterion] = result
        self._decide(site, fate)

    def _aimed_at(self, site: Site) -> list[str]:
        return sorted({aim.criterion for aim in site.mutant.aims})

    def _open_aims(self, site: Site) -> list[str]:
        detected = self._fates[site.mutant.id].detected
        return [
            c for c in self._aimed_at(site) if detected and (site.mutant.id, c) not in self._own
        ]

    def _decide(self, site: Site, fate: Fate) -> None:
        name = site.mutant.id
        self._fates[name] = fate
        if not self._open_aims(site):
            aims = self._aimed_at(site) if fate.status != "unmeasured" else []
            own = {c: self._own[name, c] if fate.detected else "missed" for c in aims}
            self._report(site, replace(fate, own=own))


def _chunks(sites: Iterable[Site], size: int) -> Iterator[list[Site]]:
    """Runs of mutants of one function: the killer of one is the best guess for the next."""
    for _, same_scope in groupby(sites, lambda site: site.scope):
        run = list(same_scope)
        yield from (run[start : start + size] for start in range(0, len(run), size))
