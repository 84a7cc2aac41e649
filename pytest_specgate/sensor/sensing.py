"""One run of the sensor that the cache could not answer whole."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pytest_specgate.sensor.cache.inputs import Inputs
from pytest_specgate.sensor.cache.ledger import Ledger
from pytest_specgate.sensor.cache.store import Cache
from pytest_specgate.sensor.campaign.attribution import name_tests
from pytest_specgate.sensor.campaign.baseline import Baseline, control_baseline, shadowed_files
from pytest_specgate.sensor.campaign.campaign import Campaign
from pytest_specgate.sensor.campaign.fates import Fate
from pytest_specgate.sensor.campaign.observations import observe_misses
from pytest_specgate.sensor.campaign.planning import Plan, Question, most_valuable_first
from pytest_specgate.sensor.campaign.sites import Locator, Site
from pytest_specgate.sensor.campaign.suite import Suite
from pytest_specgate.sensor.campaign.written import WrittenCampaign
from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.progress import Progress
from pytest_specgate.sensor.workers.pool import Pool
from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.faults.statements import statement_at
from specgate_analyzers.mutants.choice import files_in_scope
from specgate_analyzers.mutants.model import WRITTEN, Mutant, MutantResult, Sensing, Survey
from specgate_analyzers.mutants.patches import patch_for
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.shards import in_order

# Under a budget, mutants are finished a wave at a time, so that running out loses little.
_FIRST_WAVE = 25


class SensorRun:
    def __init__(
        self,
        tree: SourceTree,
        settings: Settings,
        pool: Pool,
        baseline: Baseline,
        tests: Sequence[TestRecord],
        question: Question,
        progress: Progress,
    ) -> None:
        self._tree, self._settings, self._pool = tree, settings, pool
        self._baseline, self._tests, self._progress = baseline, tests, progress
        self._suite = Suite(baseline.measures)
        linked = {each.criterion.key: each.tests for each in question.judgements}
        self._own_tests = name_tests(linked, tests, self._suite)
        self._locator = Locator(tree, self._suite)
        self._sites: list[Site] = []
        self._fates: dict[str, Fate] = {}
        self._shadowed = self._find_shadowed()
        self._ledger: Ledger | None = None

    def use_cache(self, cache: Cache, inputs: Inputs, outside: str) -> None:
        self._ledger = Ledger(cache, inputs, outside, self._tree, self._suite, self._own_tests)

    def sense(self, plan: Plan, started: float) -> Sensing:
        survey = self._baseline.survey
        as_if_imported = dict.fromkeys(self._shadowed, frozenset[int]()) | dict(survey.at_import)
        mutants = plan.mutants(replace(survey, at_import=as_if_imported))
        blockers = []
        try:
            self._run(mutants, started)
        except SensorError as error:
            blockers.append(error.blocker)
            self._sites += map(self._locator.locate, mutants)
        finally:
            if self._ledger:
                self._ledger.save()
        if self._shadowed:
            blockers.append(_shadow_blocker(self._shadowed))
        unmeasured = Fate("unmeasured", reason=blockers[0].message if blockers else "")
        results = (self._result(s, self._fates.get(s.mutant.id, unmeasured)) for s in self._sites)
        return Sensing(self._settings.sensor, in_order(results), (*blockers, *plan.blockers))

    def _run(self, mutants: Iterator[Mutant], started: float) -> None:
        doubted = control_baseline(self._pool, self._baseline, self._tests)
        self._pool.preload(self._baseline.measures)
        flaky = {test.id for test in self._tests if test.outcome == "flaky"}
        campaign = Campaign(
            self._pool,
            self._tree,
            self._suite,
            self._own_tests,
            self._report,
            flaky=flaky,
            doubted=doubted,
        )
        written = WrittenCampaign(self._tree, self._suite, self._own_tests, self._report)

        def run(sites: Iterable[Site]) -> None:
            set_aside = []

            def derived() -> Iterator[Site]:
                for site in sites:
                    if site.mutant.operator == WRITTEN:
                        set_aside.append(site)
                    else:
                        yield site

            campaign.run(derived())
            written.run(self._pool, set_aside)

        if (budget := self._settings.budget) is None:
            run(self._still_open(mutants))
        else:
            sites = list(self._still_open(most_valuable_first(mutants)))
            message = f"the sensor's budget of {budget:g} seconds was spent"
            fix = "run again, which goes on from the cache; or raise --spec-budget, or use shards"
            self._pool.stop_at(started + budget, SensorError(message, fix))
            done = 0
            while wave := sites[done : max(2 * done, _FIRST_WAVE)]:
                run(sorted(wave, key=lambda site: site.scope))
                done += len(wave)
        if not any(fate.detected for fate in self._fates.values()):
            campaign.check_forced_fault()
        decided = [(site, self._fates[site.mutant.id]) for site in self._sites]
        observe_misses(self._pool, self._tree, self._suite, self._own_tests, decided, self._report)

    def _still_open(self, mutants: Iterable[Mutant]) -> Iterator[Site]:
        for mutant in mutants:
            site = self._locator.locate(mutant)
            self._sites.append(site)
            if mutant.file in self._shadowed:
                reason = f"the tests import `{self._shadowed[mutant.file]}` from an installed copy"
                self._fates[mutant.id] = Fate("unmeasured", reason=reason)
            elif fate := self._ledger and self._ledger.recall(site):
                self._fates[mutant.id] = fate
                self._progress.reuse()
            else:
                self._progress.add()
                yield site

    def _report(self, site: Site, fate: Fate | None) -> None:
        before = self._fates.pop(site.mutant.id, None)
        if fate:
            self._fates[site.mutant.id] = fate
        if self._ledger:
            self._ledger.record(site, fate)
        self._progress.change(before.status if before else None, fate.status if fate else None)

    def _find_shadowed(self) -> dict[str, str]:
        shadowed = shadowed_files(self._tree, self._baseline.measures)
        as_if_run = Survey(at_import=dict.fromkeys(shadowed, frozenset()))
        scope = files_in_scope(self._tree, self._settings, as_if_run)
        return {file: shadowed[file] for file in scope if file in shadowed}

    def _result(self, site: Site, fate: Fate) -> MutantResult:
        own = sorted(fate.own.items())
        return MutantResult(
            mutant=site.mutant,
            status=fate.status,
            patch=patch_for(self._tree, site.mutant),
            killed_by=fate.killed_by,
            how=fate.how,
            reason=fate.reason,
            tests=site.tests,
            survived_for=tuple(criterion for criterion, result in own if result == "missed"),
            crashed_for=tuple(criterion for criterion, result in own if result == "crash"),
            broke_setup=fate.broke_setup,
            observations=fate.observations,
            caught_at=statement_at(self._tree, *fate.caught_at) if fate.caught_at else None,
        )


def _shadow_blocker(shadowed: dict[str, str]) -> Blocker:
    file, name = min(shadowed.items())
    return Blocker(
        f"the tests import `{name}` from an installed copy, so no change to {file} reaches them",
        "install the project with `pip install -e .`, or set pytest's `pythonpath`",
    )
