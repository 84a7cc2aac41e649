"""For a fault that a criterion's tests missed: what they receive with it, and without it.

The clean runs come before and after the faulty ones, so whatever the clock or a counter changes
in a faulty run differs between the clean runs too.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from threading import Lock

from pytest_specgate.sensor.campaign.differences import differences, steady_text
from pytest_specgate.sensor.campaign.fates import Fate
from pytest_specgate.sensor.campaign.sites import Site, planted
from pytest_specgate.sensor.campaign.suite import Suite
from pytest_specgate.sensor.protocol import Trial
from pytest_specgate.sensor.receipts import Receipt, Watchpoint
from pytest_specgate.sensor.workers.pool import Pool
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import function_id
from specgate_analyzers.mutants.model import Difference, Observation
from specgate_analyzers.python.sources import SourceTree

_MOST_INPUTS = 4
_MOST_DIFFERENCES = 30

_Receipts = Mapping[str, Receipt]  # of one run, by test


def observe_misses(
    pool: Pool,
    tree: SourceTree,
    suite: Suite,
    own_tests: Mapping[str, tuple[str, ...]],
    decided: Sequence[tuple[Site, Fate]],
    report: Callable[[Site, Fate], None],
) -> None:
    """Reports anew each fate that gains an observation."""
    fates, lock = {site.mutant.id: fate for site, fate in decided}, Lock()
    wanted: dict[str, list[Site]] = defaultdict(list)
    for site, fate in decided:
        asking = {aim.criterion for aim in site.mutant.aims if aim.observe}
        for criterion in sorted(asking - {each.criterion for each in fate.observations}):
            if fate.own.get(criterion) == "missed":
                wanted[criterion].append(site)

    def observe(worker: Worker, criterion: str) -> None:
        comparison = _Comparison(worker, tree, suite, criterion, own_tests[criterion])
        for site, observation in comparison.observe(wanted[criterion]):
            with lock:
                fate = fates[site.mutant.id]
                both = sorted((*fate.observations, observation), key=lambda each: each.criterion)
                fates[site.mutant.id] = fate = replace(fate, observations=tuple(both))
                report(site, fate)

    pool.map(observe, wanted)


@dataclass
class _Comparison:
    worker: Worker
    tree: SourceTree
    suite: Suite
    criterion: str
    tests: tuple[str, ...]

    def observe(self, sites: Sequence[Site]) -> list[tuple[Site, Observation]]:
        """Both sides run in the same way: in a live process if every fault can, else from disk."""
        found = None
        if all(site.swap for site in sites):
            found = self._compare(sites, live=True)
        if found is None:
            found = self._compare(sites, live=False)
        return found or []

    def _compare(
        self, sites: Sequence[Site], *, live: bool
    ) -> list[tuple[Site, Observation]] | None:
        watchpoints = tuple(sorted({_watchpoint(site) for site in sites}))
        if (first := self._run(None, watchpoints, live)) is None:
            return None
        reached = [site for site in sites if self._is_reached(site, first)]
        found = [(s, Observation(self.criterion, reached=False)) for s in sites if s not in reached]
        if not reached:
            return found
        faulty = [self._run(site, (), live) for site in reached]
        if (live and None in faulty) or (second := self._run(None, watchpoints, live)) is None:
            return None
        for site, receipts in zip(reached, faulty, strict=True):
            if receipts and (seen := self._observation(site, (first, second), receipts, live)):
                found.append((site, seen))
        return found

    def _observation(
        self, site: Site, clean: Sequence[_Receipts], faulty: _Receipts, live: bool
    ) -> Observation | None:
        runs = [faulty]
        if _differences(clean, runs):
            # Two runs can take the same time by chance, and a fault can bring its own noise.
            if (again := self._run(site, (), live)) is None:
                return None
            runs.append(again)
            if found := _differences(clean, runs):
                return Observation(self.criterion, True, tuple(found[:_MOST_DIFFERENCES]))
        every_run = (*clean, *runs)
        same_tests = all(run.keys() == faulty.keys() for run in every_run)
        if not same_tests or not all(each.complete for run in every_run for each in run.values()):
            return None
        return Observation(self.criterion, True, inputs=_inputs(_watchpoint(site), clean))

    def _run(
        self, site: Site | None, watchpoints: tuple[Watchpoint, ...], live: bool
    ) -> _Receipts | None:
        """None unless every test passed and could be followed."""
        trial, limits = Trial(self.tests, observe=watchpoints), self.suite.patient
        if live:
            outcome = self.worker.run_live(replace(trial, swap=site.swap if site else None), limits)
        else:
            files = planted(self.tree, [site.mutant] if site else [])
            functions = frozenset(map(function_id, self.tests))
            outcome = self.worker.run_fresh(trial, limits, files, functions=functions)
        if outcome.failures or outcome.refused or len(outcome.receipts) != outcome.ran:
            return None
        return outcome.receipts

    def _is_reached(self, site: Site, receipts: _Receipts) -> bool:
        """The survey also knows of the lines that run at import, and in child processes."""
        watched = any(_watchpoint(site) in receipt.inputs for receipt in receipts.values())
        surveyed = any(test in self.tests or function_id(test) in self.tests for test in site.tests)
        return watched or surveyed or site.at_import


def _watchpoint(site: Site) -> Watchpoint:
    return Watchpoint(site.mutant.file, *site.mutant.statement)


def _differences(clean: Sequence[_Receipts], faulty: Sequence[_Receipts]) -> list[Difference]:
    return [
        each
        for test in clean[0]
        if all(test in run for run in (*clean, *faulty))
        for each in differences(test, [run[test] for run in clean], [run[test] for run in faulty])
    ]


def _inputs(watchpoint: Watchpoint, clean: Sequence[_Receipts]) -> str:
    texts = [
        steady_text(in_each_run)
        for test in clean[0]
        for in_each_run in zip(
            *(run[test].inputs.get(watchpoint, ()) for run in clean), strict=False
        )
    ]
    return "; ".join([*dict.fromkeys(texts)][:_MOST_INPUTS])
