"""One run of the sensor that the cache could not answer whole.

A mutant first faces the tests of each criterion that it is aimed at. If they all miss it, it faces
the further tests of its scope: those that reach it, or the whole suite.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from pytest_specgate.sensor.budget import Budget
from pytest_specgate.sensor.cache.fates import FateBook
from pytest_specgate.sensor.cache.ledger import Basis, Ledger
from pytest_specgate.sensor.campaign.campaign import Campaign
from pytest_specgate.sensor.campaign.clean_run import check_forced_fault, shadowed_files
from pytest_specgate.sensor.campaign.fates import Fate
from pytest_specgate.sensor.campaign.linked import Batch, LinkedCampaign, by_file
from pytest_specgate.sensor.campaign.rivals import is_settled
from pytest_specgate.sensor.campaign.sites import Locator, MutantSite
from pytest_specgate.sensor.campaign.suite import SurveyedTests
from pytest_specgate.sensor.campaign.text_checks import find_text_checks
from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.planning import Plan, Question, merged, one_of_each_statement_first
from pytest_specgate.sensor.progress import Progress
from pytest_specgate.sensor.protocol import Measures, Usage
from pytest_specgate.sensor.surveying import Surveyor
from pytest_specgate.sensor.tallies import Tally
from pytest_specgate.sensor.workers.pool import Pool
from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.core.records import TestRecord, function_id
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.choice import files_in_scope
from specgate_analyzers.mutants.model import (
    Mutant,
    Sensing,
    Survey,
    awaits_sensor,
)
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.shards import in_order

# Under a budget, mutants are finished a wave at a time, so that running out loses little.
_FIRST_WAVE = 25
_START_SECONDS = 1.0  # about what pytest takes to start and import a project
_ALL_CODE = frozenset({"code:*"})


@dataclass
class SensorRun:
    tree: SourceTree
    settings: Settings
    question: Question
    tests: Sequence[TestRecord]
    functions: Collection[str]  # of every test that may be asked
    pool: Callable[[], Pool]
    ledger: Ledger
    surveyor: Surveyor
    budget: Budget
    progress: Progress

    def __post_init__(self) -> None:
        self._book = FateBook(self.ledger, self.tree)
        self._tallies: dict[str, Tally] = {}
        self._shadowed: dict[str, str] = {}
        self._text_checks_of: dict[tuple[str, ...], dict[str, frozenset[str]]] = {}
        self._lock = threading.Lock()
        self.linked_survey: Survey | None = None
        aimed_at = {aim.criterion for mutant in self.question.written for aim in mutant.aims}
        asked = (
            j for j in self.question.judgements if awaits_sensor(j) or j.criterion.key in aimed_at
        )
        self._own_tests = _name_tests(asked, self.tests)

    def sense(self, plan: Plan) -> Sensing:
        blockers = []
        try:
            self._run(plan)
        except SensorError as error:
            blockers.append(error.blocker)
        if self._shadowed:
            blockers.append(_shadow_blocker(self._shadowed))
        results = []
        for tally in self._tallies.values():
            reason = blockers[0].message if blockers else ""
            if name := self._shadowed.get(tally.mutant.file):
                reason = f"the tests import `{name}` from an installed copy"
            results.append(tally.result(self.tree, self._own_tests, reason))
        return Sensing(self.settings.sensor, in_order(results), (*blockers, *plan.blockers))

    def bases(self) -> dict[str, Basis]:
        """What the sensor's answer for each criterion rests on. Call it after a whole run."""
        found: dict[str, list[frozenset[str]]] = {}
        for judgement in self.question.judgements:
            functions = set(map(function_id, judgement.tests))
            own_code = map(self.surveyor.own_code, functions)
            found[judgement.criterion.key] = [*own_code, *self.surveyor.basis_of(functions)]
        for tally in self._tallies.values():
            for criterion in tally.criteria:
                found[criterion] += tally.basis
        return {criterion: tuple(basis) for criterion, basis in found.items()}

    def _run(self, plan: Plan) -> None:
        asked = {function_id(test) for tests in self._own_tests.values() for test in tests}
        linked = {function_id(test) for each in self.question.judgements for test in each.tests}
        linked.intersection_update(self.functions)
        is_full = self.settings.sensor == "full"
        if is_full:
            measures = self.surveyor.measure_whole(self.functions)
        else:
            self._survey_ahead(linked)
            measures = self.surveyor.measure(linked)
            self.surveyor.require(asked)
            if self.surveyor.has_run_whole():  # an unlinked test may have the credit for a line
                measures = self.surveyor.measure(self.functions)
        self.linked_survey = _survey_of(measures, linked)
        suite = SurveyedTests(measures)
        survey = self._find_shadowed(measures)
        aimed = plan.aimed(survey, self._basis_of_choice(suite))
        others = self._enter(plan.others(survey, aimed), suite)
        tallies = list(self._enter(aimed, suite))
        try:
            if is_full:
                self.surveyor.require(self.functions)
            self._ask_own_tests(tallies, suite)
            self._ask_spares(plan, tallies, suite)
            missed = [tally for tally in tallies if not tally.fate]
            self._ask_reaching([t for t in missed if t.mutant.scope == "reaching"])
            for_suite = [tally for tally in missed if tally.mutant.scope == "suite"]
            if is_full:
                self._ask_suite(for_suite, others, suite)
            elif for_suite:
                self._ask_suite(for_suite, iter(()), self._whole_suite())
        finally:
            if not self.budget.is_spent:
                for _ in others:  # they are reported as unmeasured
                    pass
        self._check_forced_fault(measures)

    def _survey_ahead(self, linked: set[str]) -> None:
        """Takes in the other tests at once if they cost less than a second start of pytest."""
        if self.budget.is_set or not self.surveyor.missing(linked):
            return
        others = set(self.surveyor.missing(self.functions)) - linked
        unlinked = [test for test in self.tests if test.function_id in others]
        are_timed = all(test.outcome != "not-run" for test in unlinked)
        if are_timed and sum(test.seconds for test in unlinked) < _START_SECONDS:
            self.surveyor.measure(self.functions, last=frozenset(others))

    def _whole_suite(self) -> SurveyedTests:
        measures = self.surveyor.measure_whole(self.functions)
        self.surveyor.require(self.functions)
        return SurveyedTests(measures)

    def _basis_of_choice(self, suite: SurveyedTests) -> Callable[[Judgement], Basis]:
        # Where one test does work for another, the survey credits the first and misses the second.
        fixtures = (fixture for test in self.tests for fixture in test.fixtures)
        shares_work = suite.measures.state_setters or any(f.scope != "function" for f in fixtures)

        def basis(judgement: Judgement) -> Basis:
            own = self.surveyor.basis_of(set(map(function_id, judgement.tests)))
            return (*own, _ALL_CODE) if shares_work else own

        return basis

    def _enter(self, mutants: Iterable[Mutant], suite: SurveyedTests) -> Iterator[Tally]:
        """Leaves out those that no run could measure."""
        for mutant in mutants:
            self._tallies[mutant.id] = tally = Tally(mutant, suite)
            if mutant.file not in self._shadowed:
                yield tally

    def _ask_own_tests(self, tallies: Sequence[Tally], suite: SurveyedTests) -> None:
        asking: dict[str, list[Tally]] = defaultdict(list)
        for tally in tallies:
            for criterion in tally.criteria:
                if criterion not in tally.own:
                    asking[criterion].append(tally)
        waiting = {criterion: self._unknown(criterion, each) for criterion, each in asking.items()}
        wanted = [(self._own_tests[c], c, each) for c, each in waiting.items() if each]
        self._run_batches(wanted, suite)

    def _unknown(self, criterion: str, tallies: Sequence[Tally]) -> list[Tally]:
        """Enters what the cache knows of one criterion's mutants, and returns the others."""
        tests = self._own_tests[criterion]
        recalled = [(each, self._book.recall(each.mutant, tests, criterion)) for each in tallies]
        fates = [(tally.mutant, known[0]) for tally, known in recalled if known]
        unknown = []
        for tally, known in recalled:
            if known is None or (
                known[0].left_to_rival and not is_settled(tally.mutant, criterion, fates)
            ):
                unknown.append(tally)
            else:
                self._add(tally, criterion, *known)
        return unknown

    def _ask_spares(self, plan: Plan, asked: Sequence[Tally], suite: SurveyedTests) -> None:
        spares = plan.spares(
            aim.criterion
            for tally in asked
            for aim in tally.mutant.aims
            if aim.tie == "emptied" and not tally.own[aim.criterion].detected
        )
        tallies: list[Tally] = []
        for mutant in spares:
            if mutant.id not in self._tallies:
                tallies += self._enter([mutant], suite)
            elif mutant.file not in self._shadowed:  # it has faced another criterion's tests
                tally = self._tallies[mutant.id]
                before, (tally.mutant,) = tally.fate, merged([tally.mutant, mutant])
                self._count(tally, before)
                tallies.append(tally)
        self._ask_own_tests(tallies, suite)

    def _ask_reaching(self, tallies: Sequence[Tally]) -> None:
        if not tallies:
            return
        suite = SurveyedTests(self.surveyor.measure(self.functions))
        waiting: dict[tuple[str, ...], list[Tally]] = defaultdict(list)
        for tally in tallies:
            mutant, tally.survey = tally.mutant, suite
            asked = set(suite.rows_of(t for c in tally.criteria for t in self._own_tests[c]))
            reaching = suite.reaching(mutant.file, *mutant.statement)
            if not reaching and mutant.statement[0] in suite.measures.at_import.get(
                mutant.file, ()
            ):
                site = Locator(self.tree, suite).locate(mutant)
                reaching = (*site.users, *site.nearby)
            lists = by_file(self._lasting_names(set(reaching) - asked))
            tally.further_wanted = len(lists)
            known = {tests: self._book.recall(mutant, tests) for tests in lists}
            for answer in filter(None, known.values()):
                self._add(tally, "", *answer)
            if not lists:
                self._count(tally, None)
            for tests in lists:
                if not known[tests] and not tally.fate:
                    waiting[tests].append(tally)
        self._run_batches([(tests, "", each) for tests, each in waiting.items()], suite)

    def _lasting_names(self, rows: Iterable[str]) -> set[str]:
        """A row whose ID differs from one process to the next goes by its function."""
        return {row if row in self._test_ids else function_id(row) for row in rows}

    @cached_property
    def _test_ids(self) -> set[str]:
        return {test.id for test in self.tests}

    def _run_batches(
        self, wanted: Sequence[tuple[tuple[str, ...], str, list[Tally]]], suite: SurveyedTests
    ) -> None:
        if not wanted:
            return
        pool = self._ready_pool(suite)
        locator = Locator(self.tree, suite)
        sites = {t.mutant.id: t for _, _, tallies in wanted for t in tallies}
        located = {name: locator.locate(self._begin(t).mutant) for name, t in sites.items()}
        batches = [
            Batch(tests, [located[tally.mutant.id] for tally in tallies], criterion)
            for tests, criterion, tallies in wanted
        ]

        def report(
            batch: Batch, site: MutantSite, fate: Fate, basis: Sequence[frozenset[str]]
        ) -> None:
            kept = self._book.record(site.mutant, batch.tests, batch.criterion, fate, basis)
            self._add(sites[site.mutant.id], batch.criterion, fate, kept)
            self.budget.advance(pool)

        def is_open(site: MutantSite) -> bool:
            return sites[site.mutant.id].fate is None

        text_checks = self._text_checks(suite)
        LinkedCampaign(pool, self.tree, suite, text_checks, report).run(batches, is_open)

    def _ask_suite(
        self, aimed: Sequence[Tally], others: Iterator[Tally], suite: SurveyedTests
    ) -> None:
        locator = Locator(self.tree, suite)

        def still_open(tallies: Iterable[Tally]) -> Iterator[MutantSite]:
            for tally in tallies:
                tally.survey, tally.further_wanted = suite, 1
                if known := self._book.recall(tally.mutant, None):
                    self._add(tally, "", *known)
                elif not tally.fate:
                    yield locator.locate(self._begin(tally).mutant)

        if self.budget.is_set:
            ranked = one_of_each_statement_first(tally.mutant for tally in others)
            others = (self._tallies[mutant.id] for mutant in ranked)
        sites = still_open(chain(aimed, others))
        if (first := next(sites, None)) is None:
            return
        campaign = self._campaign(suite)
        sites = chain([first], sites)
        if not self.budget.is_set:
            campaign.run(sites)
            return
        waiting, done = list(sites), 0
        while wave := waiting[done : max(2 * done, _FIRST_WAVE)]:
            campaign.run(sorted(wave, key=lambda site: site.scope))
            done += len(wave)

    def _campaign(self, suite: SurveyedTests) -> Campaign:
        pool = self._ready_pool(suite)
        functions = set(map(function_id, suite.tests))
        surveyed = _ALL_CODE.union(*self.surveyor.basis_of(functions))

        def report(site: MutantSite, fate: Fate | None, usage: Usage | None) -> None:
            tally = self._tallies[site.mutant.id]
            if fate is None:
                self._book.forget(site.mutant)
                before, tally.further = tally.fate, []
                self._count(tally, before)
                return
            basis = [surveyed, suite.used_by_trials()]
            if usage and fate.killed_by in suite.measures.costs:
                killers = (fate.killed_by, *suite.setters_before(fate.killed_by))
                basis = [usage.before, usage.during, *map(suite.usage_of, killers)]
            self._add(tally, "", fate, self._book.record(site.mutant, None, "", fate, basis))
            self.budget.advance(pool)

        return Campaign(
            pool,
            self.tree,
            suite,
            self._text_checks(suite),
            report,
            flaky={test.id for test in self.tests if test.outcome == "flaky"},
            doubted=self.surveyor.wavering(),
        )

    def _text_checks(self, suite: SurveyedTests) -> dict[str, frozenset[str]]:
        if suite.tests not in self._text_checks_of:
            known = {test for test, checks in self.question.checks.items() if checks.reads_source}
            found = find_text_checks(self.pool(), self.tree, suite, known)
            self._text_checks_of[suite.tests] = found
        return self._text_checks_of[suite.tests]

    def _ready_pool(self, suite: SurveyedTests) -> Pool:
        pool = self.pool()
        self.budget.enforce(pool)
        self.surveyor.preload(suite.measures, before_conftest=self.settings.sensor == "light")
        return pool

    def _check_forced_fault(self, measures: Measures) -> None:
        tallies = self._tallies.values()
        if any(tally.is_detected for tally in tallies):
            return
        files = sorted({t.mutant.file for t in tallies if t.fate}.intersection(measures.at_import))
        if files and not self.ledger.get(name := f"forced fault in {files[0]}"):
            self.budget.enforce(self.pool())
            check_forced_fault(self.pool(), self.tests, files[0])
            self.ledger.put(name, True, self.surveyor.basis_of(self.functions))

    def _begin(self, tally: Tally) -> Tally:
        if not tally.is_new:
            tally.is_new = True
            self.progress.add()
        return tally

    def _add(self, tally: Tally, criterion: str, fate: Fate, basis: Basis) -> None:
        with self._lock:
            before = tally.fate
            if criterion:
                tally.own[criterion] = fate
            else:
                tally.further.append(fate)
            tally.basis += basis
            self._count(tally, before)

    def _count(self, tally: Tally, before: Fate | None) -> None:
        after = tally.fate
        if tally.is_new:
            self.progress.change(before.status if before else None, after.status if after else None)
        else:
            self.progress.reuse(bool(after) - bool(before))

    def _find_shadowed(self, measures: Measures) -> Survey:
        """In the survey that it returns, such files seem imported: their mutants are listed."""
        shadowed = shadowed_files(self.tree, measures)
        as_if_run = Survey(at_import=dict.fromkeys(shadowed, frozenset()))
        scope = files_in_scope(self.tree, self.settings, as_if_run)
        self._shadowed = {file: shadowed[file] for file in scope if file in shadowed}
        at_import = dict.fromkeys(self._shadowed, frozenset[int]()) | dict(measures.at_import)
        return Survey(measures.by_test, at_import, measures.in_call)


def _survey_of(measures: Measures, functions: set[str]) -> Survey:
    by_test = {t: lines for t, lines in measures.by_test.items() if function_id(t) in functions}
    in_call = {test: measures.in_call[test] for test in by_test if test in measures.in_call}
    return Survey(by_test, measures.at_import, in_call)


def _name_tests(
    judgements: Iterable[Judgement], records: Sequence[TestRecord]
) -> dict[str, tuple[str, ...]]:
    """Each criterion's tests that passed.

    Where a link takes every row of a function, the function is named: the IDs of its rows may
    differ in another process, or with a mutant.
    """
    passed = {record.id for record in records if record.outcome == "passed"}
    rows = Counter(record.function_id for record in records)
    named = {}
    for judgement in judgements:
        own = passed.intersection(judgement.tests)
        taken = Counter(map(function_id, own))
        whole = {function for function, count in taken.items() if count == rows[function]}
        names = whole | {test for test in own if function_id(test) not in whole}
        named[judgement.criterion.key] = tuple(sorted(names))
    return named


def _shadow_blocker(shadowed: dict[str, str]) -> Blocker:
    file, name = min(shadowed.items())
    return Blocker(
        f"the tests import `{name}` from an installed copy, so no change to {file} reaches them",
        "install the project with `pip install -e .`, or set pytest's `pythonpath`",
    )
