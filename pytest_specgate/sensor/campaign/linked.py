"""Runs mutants against a short list of tests: a criterion's own, or those of one file.

The answer is what those tests do by themselves with the patch applied. It is found in the quickest
way in which they pass on clean code, and no kill counts before that control has passed.
"""

import logging
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pytest_specgate.sensor.campaign.fates import Fate, clearest, fate_of
from pytest_specgate.sensor.campaign.observations import observe
from pytest_specgate.sensor.campaign.rivals import is_settled, observing_aims
from pytest_specgate.sensor.campaign.sites import MutantSite, planted
from pytest_specgate.sensor.campaign.suite import SurveyedTests
from pytest_specgate.sensor.errors import WorkerLost
from pytest_specgate.sensor.protocol import Failure, Preparation, Trial, TrialResult
from pytest_specgate.sensor.workers.limits import Limits
from pytest_specgate.sensor.workers.pool import Pool
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import file_of, function_id
from specgate_analyzers.python.sources import SourceTree

# How the tests are run, from the quickest way to the slowest:
#   live      forked from a process that has collected them; the mutant is swapped in, or is
#             planted in a file that has not been imported yet
#   fresh     planted, and imported by a process that has preloaded the libraries
#   plain     the same with nothing preloaded
#   in suite  planted, with all other tests run too, for tests that need those before them
Way = Literal["live", "fresh", "plain", "in suite"]
_FALLBACKS: dict[Way, Way] = {"live": "plain", "fresh": "plain", "plain": "in suite"}
# A quick test must pass several times before its kills count: it may be flaky.
_QUICK_SECONDS = 0.02
_CONTROLS = 3
_ALL_CODE = frozenset({"code:*"})
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batch:
    """The mutants that one list of tests is to face."""

    tests: tuple[str, ...]
    sites: Sequence[MutantSite]
    criterion: str = ""  # whose tests they are. Without one, any failure is answer enough.


Report = Callable[[Batch, MutantSite, Fate, Sequence[frozenset[str]]], None]


class LinkedCampaign:
    def __init__(
        self,
        pool: Pool,
        tree: SourceTree,
        suite: SurveyedTests,
        text_checks: Mapping[str, frozenset[str]],
        report: Report,
    ) -> None:
        """`report` hears of each fate, with the records of what it rests on."""
        self._pool, self._tree, self._suite = pool, tree, suite
        self._text_checks, self._report = text_checks, report
        self._waiting: dict[Preparation, deque[Batch]] = defaultdict(deque)
        self._passes: Counter[str] = Counter()  # how often each test has passed
        self._begun: set[Preparation] = set()
        self._lock = threading.Lock()

    def run(self, batches: Iterable[Batch], is_open: Callable[[MutantSite], bool]) -> None:
        """`is_open` is asked as late as possible, since another batch may have killed a mutant."""
        suite, seconds = self._suite, 0.0
        for batch in batches:
            self._waiting[suite.selection_for(batch.tests)].append(batch)
            seconds += (1 + len(batch.sites)) * (0.02 + suite.cpu_of(suite.rows_of(batch.tests)))

        def work(worker: Worker, _: int) -> None:
            while batch := self._next_for(worker):
                try:
                    self._run_batch(worker, batch, list(filter(is_open, batch.sites)))
                except WorkerLost:
                    self._waiting[suite.selection_for(batch.tests)].appendleft(batch)
                    raise

        # A further worker is started only for more work than it takes to start one.
        worthwhile = 1 + int(seconds / (0.5 + suite.measures.start_up.cpu))
        count = sum(map(len, self._waiting.values()))
        self._pool.map(work, range(min(self._pool.size, worthwhile, count)))

    def _next_for(self, worker: Worker) -> Batch | None:
        """Tests that the worker has collected; else some that nobody has; else any that wait."""
        with self._lock:
            left = [selection for selection, queue in self._waiting.items() if queue]
            if not left:
                return None
            if worker.selection in left:
                chosen = worker.selection
            else:
                fullest = max(left, key=lambda selection: len(self._waiting[selection]))
                chosen = next((each for each in left if each not in self._begun), fullest)
            self._begun.add(chosen)
            return self._waiting[chosen].popleft()

    def _run_batch(self, worker: Worker, batch: Batch, sites: Sequence[MutantSite]) -> None:
        trials = _Trials(worker, self._tree, self._suite, batch, self._text_checks, self._passes)
        for site, fate, basis in trials.judge(sites):
            self._report(batch, site, fate, basis)


_Judged = tuple[MutantSite, Fate, list[frozenset[str]]]


class _Trials:
    """The runs of one batch, on one worker."""

    def __init__(
        self,
        worker: Worker,
        tree: SourceTree,
        suite: SurveyedTests,
        batch: Batch,
        text_checks: Mapping[str, frozenset[str]],
        passes: Counter[str],
    ) -> None:
        self._worker, self._tree, self._suite, self._batch = worker, tree, suite, batch
        self._text_checks = text_checks
        self._rows = suite.rows_of(batch.tests)
        self._selection = suite.selection_for(batch.tests)
        self._passes = passes
        self._clean_runs = 0  # that have passed since the last mutant was tried
        self._has_wavered = False  # the tests have failed on clean code

    def judge(self, sites: Sequence[MutantSite]) -> list[_Judged]:
        owner = self._batch.criterion or "the mutant"
        if not self._suite.names.issuperset(self._batch.tests):
            reason = f"the tests of {owner} have other IDs in each process"
            return [(site, Fate("unmeasured", reason=reason), []) for site in sites]
        waiting: dict[Way, list[MutantSite]] = {way: [] for way in (*_FALLBACKS, "in suite")}
        for site in sites:
            waiting["live" if self._can_be_live(site) else "fresh"].append(site)
        judged: list[_Judged] = []
        for way, queue in waiting.items():
            outcomes = [(site, self._try(site, way)) for site in queue]
            if way == "live":
                waiting["fresh"] += [site for site, outcome in outcomes if outcome.refused]
                outcomes = [(site, outcome) for site, outcome in outcomes if not outcome.refused]
            self._clean_runs = 0
            missed = [(site, outcome) for site, outcome in outcomes if not outcome.failures]
            caught = [(site, outcome) for site, outcome in outcomes if outcome.failures]
            kills = [(site, _kill(each), self._basis(way, each)) for site, each in caught]
            misses = self._misses(missed, way, [*judged, *kills])
            # The control comes last, so it also shows a service that has gone down meanwhile.
            killers = {failure.test for _, outcome in caught for failure in outcome.failures}
            if not caught or self._control(way, killers):
                judged += (*misses, *kills)
                continue
            if any(fate.left_to_rival for _, fate, _ in misses):  # those kills do not count
                misses = self._misses(missed, way, judged)
            judged += misses
            if way in _FALLBACKS:
                waiting[_FALLBACKS[way]] += [site for site, _ in caught]
            else:
                flaky = Fate("unmeasured", reason=f"a test of {owner} is flaky")
                judged += [(site, flaky, []) for site, _ in caught]
        return judged

    def _can_be_live(self, site: MutantSite) -> bool:
        return self._can_swap(site) or self._is_imported_late(site)

    def _can_swap(self, site: MutantSite) -> bool:
        """A swap reaches neither a child process nor a module that a test loads anew."""
        measures, (file, definition) = self._suite.measures, site.scope
        reloaded = any(definition in measures.by_test.get(r, {}).get(file, ()) for r in self._rows)
        has_child = not measures.start_processes.isdisjoint(self._rows)
        return site.swap is not None and not reloaded and not has_child

    def _is_imported_late(self, site: MutantSite) -> bool:
        measures = self._suite.measures
        early = {*measures.at_import, *measures.source_read.get("", ())}
        files = {splice.file for splice in site.mutant.splices}
        return all(file.endswith(".py") for file in files) and early.isdisjoint(files)

    def _try(self, site: MutantSite, way: Way) -> TrialResult:
        files = (splice.file for splice in site.mutant.splices)
        trial = Trial(
            self._batch.tests,
            ignored=frozenset().union(*(self._text_checks.get(file, ()) for file in files)),
            until="assertion" if self._batch.criterion else "failure",
            log_calls=True,
        )
        outcome = self._run(site, trial, way, self._suite.tight_limits)
        if outcome.refused and way != "live":  # the mutant has changed the IDs of a test's rows
            trial = replace(trial, tests=tuple(dict.fromkeys(map(function_id, self._rows))))
            outcome = self._run(site, trial, way, self._suite.tight_limits)
            if outcome.refused:
                gone = Failure("", message="a test is gone", in_collection=True)
                return replace(outcome, failures=(gone,), refused=False)
        # A process can be killed from outside, and a tight limit shows nothing.
        ended = any(failure.ending for failure in outcome.failures)
        if ended or (outcome.failures and self._has_wavered):
            return self._run(site, trial, way, self._suite.full_limits)
        return outcome

    def _control(self, way: Way, killers: set[str]) -> bool:
        """Whether the tests pass on clean code. An observation has just shown that, if one ran."""
        trial, limits = Trial(self._batch.tests), self._suite.full_limits
        is_quick = way == "live" and self._suite.cpu_of(killers) < _QUICK_SECONDS
        least = _CONTROLS if self._has_wavered else 1
        while self._clean_runs < least or (
            is_quick and any(self._passes[test] < _CONTROLS for test in killers & {*self._rows})
        ):
            outcome = self._run(None, trial, way, limits)
            if outcome.failures or outcome.refused:
                return False
        return True

    def _misses(
        self, missed: Sequence[tuple[MutantSite, TrialResult]], way: Way, others: Sequence[_Judged]
    ) -> list[_Judged]:
        criterion = self._batch.criterion
        known = [(site.mutant, fate) for site, fate, _ in others]
        known += ((site.mutant, Fate("survived")) for site, _ in missed)
        aimed = [site for site, _ in missed if observing_aims(site.mutant, criterion)]
        watched = [site for site in aimed if not is_settled(site.mutant, criterion, known)]

        def run(site: MutantSite | None, trial: Trial) -> TrialResult:
            return self._run(site, trial, way, self._suite.full_limits)

        seen = {}
        if watched and way != "in suite":
            seen = observe(run, criterion, self._batch.tests, watched)
        misses = []
        for site, outcome in missed:
            is_left = site in aimed and site not in watched
            fate = Fate("survived", observation=seen.get(site.mutant.id), left_to_rival=is_left)
            misses.append((site, fate, self._basis(way, outcome)))
        return misses

    def _run(self, site: MutantSite | None, trial: Trial, way: Way, limits: Limits) -> TrialResult:
        outcome = self._suite.named(self._send(site, replace(trial, in_order=True), way, limits))
        if not outcome.failures and not outcome.refused:
            self._passes.update(self._rows)
            if site is None:
                self._clean_runs += 1
        elif site is None:
            self._clean_runs, self._has_wavered = 0, True
        return outcome

    def _send(self, site: MutantSite | None, trial: Trial, way: Way, limits: Limits) -> TrialResult:
        worker, selection = self._worker, self._selection
        subject = f"{site.mutant.file}:{site.mutant.line}" if site else "clean code"
        _log.debug("%s: %s, %s", self._batch.criterion or "other tests", subject, way)
        if site and way == "live" and self._can_swap(site):
            return worker.run_live(replace(trial, swap=site.swap), limits, selection)
        files = planted(self._tree, [site.mutant] if site else [])
        if way == "live":
            return worker.run_live(trial, limits, selection, files)
        if way == "in suite":
            counted = frozenset(trial.tests or ())
            trial = replace(trial, tests=None, counted=counted, log_calls=False)
            return worker.run_fresh(trial, self._suite.whole_suite_limits, files)
        functions = frozenset(map(function_id, self._rows))
        return worker.run_fresh(trial, limits, files, functions=functions, plain=way == "plain")

    def _basis(self, way: Way, outcome: TrialResult) -> list[frozenset[str]]:
        """What the tests used with the mutant, and on clean code."""
        parts = [outcome.usage.before, outcome.usage.during, *map(self._suite.usage_of, self._rows)]
        return [*parts, _ALL_CODE] if way == "in suite" else parts


def _kill(outcome: TrialResult) -> Fate:
    return clearest([fate_of(failure) for failure in outcome.failures])


def by_file(tests: Iterable[str]) -> list[tuple[str, ...]]:
    """A worker collects a file at a time, and an edit to one file leaves the others' answers."""
    files = defaultdict(list)
    for test in tests:
        files[file_of(test)].append(test)
    return [tuple(sorted(rows)) for _, rows in sorted(files.items())]
