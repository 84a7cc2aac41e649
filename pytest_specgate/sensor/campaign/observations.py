"""For a fault that a criterion's tests missed: what they receive with it, and without it.

The clean runs come before and after the faulty ones, so whatever the clock or a counter changes
in a faulty run differs between the clean runs too.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pytest_specgate.sensor.campaign.differences import differences, steady_text
from pytest_specgate.sensor.campaign.sites import MutantSite
from pytest_specgate.sensor.protocol import Trial, TrialResult
from pytest_specgate.sensor.receipts import Receipt, Watchpoint
from specgate_analyzers.core.records import function_id
from specgate_analyzers.mutants.model import Difference, Observation

_MOST_INPUTS = 4
_MOST_DIFFERENCES = 30

Run = Callable[[MutantSite | None, Trial], TrialResult]
_Receipts = Mapping[str, Receipt]  # of one run, by test


def observe(
    run: Run, criterion: str, tests: tuple[str, ...], sites: Sequence[MutantSite]
) -> dict[str, Observation]:
    """By mutant ID. `run` runs a trial with a mutant or without, each time in the same way."""
    return _Comparison(run, criterion, tests).observe(sites)


@dataclass
class _Comparison:
    run: Run
    criterion: str
    tests: tuple[str, ...]

    def observe(self, sites: Sequence[MutantSite]) -> dict[str, Observation]:
        watchpoints = tuple(sorted({_watchpoint(site) for site in sites}))
        if (first := self._run(None, watchpoints)) is None:
            return {}
        reached = [site for site in sites if self._is_reached(site, first)]
        unreached = Observation(self.criterion, reached=False)
        found = {site.mutant.id: unreached for site in sites if site not in reached}
        faulty = [self._run(site, ()) for site in reached]
        if not reached or (second := self._run(None, watchpoints)) is None:
            return found
        for site, receipts in zip(reached, faulty, strict=True):
            if receipts and (seen := self._observation(site, (first, second), receipts)):
                found[site.mutant.id] = seen
        return found

    def _observation(
        self, site: MutantSite, clean: Sequence[_Receipts], faulty: _Receipts
    ) -> Observation | None:
        runs = [faulty]
        if _differences(clean, runs):
            # Two runs can take the same time by chance, and a fault can bring its own noise.
            if (again := self._run(site, ())) is None:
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
        self, site: MutantSite | None, watchpoints: tuple[Watchpoint, ...]
    ) -> _Receipts | None:
        """None unless every test passed and could be followed."""
        outcome = self.run(site, Trial(self.tests, observe=watchpoints))
        if outcome.failures or outcome.refused or len(outcome.receipts) != outcome.ran:
            return None
        return outcome.receipts

    def _is_reached(self, site: MutantSite, receipts: _Receipts) -> bool:
        """The survey also knows of the lines that run at import, and in child processes."""
        watched = any(_watchpoint(site) in receipt.inputs for receipt in receipts.values())
        surveyed = any(test in self.tests or function_id(test) in self.tests for test in site.tests)
        return watched or surveyed or site.at_import


def _watchpoint(site: MutantSite) -> Watchpoint:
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
