"""Which mutants a run takes and in what order. They are made anew only where code has changed."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import get_args

from pytest_specgate.sensor.budget import Budget
from pytest_specgate.sensor.cache.inputs import digest
from pytest_specgate.sensor.cache.ledger import Basis, Ledger
from pytest_specgate.sensor.cache.stored import load_mutant, store_mutant
from pytest_specgate.sensor.floor import hold_back, is_emptied
from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.core.records import file_of
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.choice import files_in_scope, full_mutants, light_mutants
from specgate_analyzers.mutants.model import Lines, Mutant, Scope, Survey, awaits_sensor
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

_CRITERIA_BETWEEN_BUDGET_CHECKS = 100


@dataclass(frozen=True)
class Question:
    """What the gate asks of the sensor."""

    checks: Mapping[str, TestChecks]
    judgements: Sequence[Judgement]
    changed: Lines | None
    shard: tuple[int, int] | None
    written: Sequence[Mutant]
    ruled: Collection[str]  # the criteria that have a `harmless` ruling


class Plan:
    def __init__(
        self,
        tree: SourceTree,
        settings: Settings,
        question: Question,
        ledger: Ledger,
        budget: Budget,
    ) -> None:
        """Starts on what needs no survey: files are mutated while the clean suite runs."""
        self._tree, self._settings, self._question = tree, settings, question
        self._ledger, self._budget = ledger, budget
        self._maker = ThreadPoolExecutor(1, "specgate-mutants")
        self._made: dict[str, Future[Sequence[Mutant]]] = {}
        changed = question.changed and sorted((f, sorted(n)) for f, n in question.changed.items())
        self._options = digest(settings.source, settings.exclude, settings.operators, changed)
        self.blockers: list[Blocker] = []
        self._spares: dict[str, list[Mutant]] = {}  # by criterion
        self._emptied: set[str] = set()
        self._start_files(Survey())

    def aimed(self, survey: Survey, basis_of: Callable[[Judgement], Basis]) -> list[Mutant]:
        """This shard's written faults, then those derived for criteria, critical ones first."""
        waiting = [each for each in self._question.judgements if awaits_sensor(each)]
        chosen = {each.criterion.key: self._recall(each) for each in waiting}
        stale = [each for each in waiting if chosen[each.criterion.key] is None]
        step = _CRITERIA_BETWEEN_BUDGET_CHECKS if self._budget.is_set else len(stale) + 1
        for start in range(0, len(stale), step):
            self._budget.check()
            chosen.update(self._derive(stale[start : start + step], survey, basis_of))
            self._budget.advance()
        waiting.sort(key=lambda each: (not each.criterion.gates, not each.criterion.critical))
        derived: list[Mutant] = []
        for key in (each.criterion.key for each in waiting):
            mutants = chosen[key] or []
            if self._settings.sensor == "full":
                derived += (replace(mutant, scope="suite") for mutant in mutants)
                continue
            at_once, self._spares[key] = hold_back(mutants, has_ruling=key in self._question.ruled)
            derived += at_once
            self._emptied.update(m.id for m in (*at_once, *self._spares[key]) if is_emptied(m))
        return list(filter(self._is_in_shard, (*self._question.written, *merged(derived))))

    def spares(self, criteria: Iterable[str]) -> list[Mutant]:
        """The further emptied functions of criteria whose tests missed the first."""
        return merged(mutant for key in criteria for mutant in self._spares.get(key, ()))

    def others(self, survey: Survey, taken: Iterable[Mutant]) -> Iterator[Mutant]:
        """The rest of this shard's mutants, which only `full` has."""
        seen = {mutant.id for mutant in taken}
        self._start_files(survey)
        for file in sorted(self._made):
            if not self._made[file].done():
                self._budget.check()
            try:
                mutants = self._made[file].result()
            except UnreadableSource as error:
                fix = "mend the file, or leave it out with the setting `exclude`"
                self.blockers.append(Blocker(f"no mutants could be made of {error}", fix))
                continue
            for mutant in mutants:
                if mutant.id not in seen and self._is_in_shard(mutant):
                    seen.add(mutant.id)
                    yield mutant

    def close(self) -> None:
        self._maker.shutdown(cancel_futures=True)

    def _key_of(self, judgement: Judgement) -> str:
        criterion = replace(judgement.criterion, line=0)
        return digest(self._options, criterion, judgement.status, judgement.tests)

    def _recall(self, judgement: Judgement) -> list[Mutant] | None:
        entry = self._ledger.get(f"mutants for {judgement.criterion.key}")
        if entry is None or entry.value[0] != self._key_of(judgement):
            return None
        return list(map(load_mutant, entry.value[1]))

    def _derive(
        self,
        judgements: Sequence[Judgement],
        survey: Survey,
        basis_of: Callable[[Judgement], Basis],
    ) -> dict[str, list[Mutant]]:
        checks, changed = self._question.checks, self._question.changed
        chosen: dict[str, list[Mutant]] = {each.criterion.key: [] for each in judgements}
        for mutant in light_mutants(
            self._tree, self._settings, judgements, checks, survey, changed
        ):
            for criterion in dict.fromkeys(aim.criterion for aim in mutant.aims):
                aims = tuple(aim for aim in mutant.aims if aim.criterion == criterion)
                chosen[criterion].append(replace(mutant, aims=aims))
        for judgement in judgements:
            mutants = chosen[judgement.criterion.key]
            # A mutant holds offsets, so even a comment in its file outdates it.
            files = {*map(file_of, judgement.tests), *(mutant.file for mutant in mutants)}
            files.update(*(survey.by_test.get(test, ()) for test in judgement.tests))
            self._ledger.put(
                f"mutants for {judgement.criterion.key}",
                (self._key_of(judgement), list(map(store_mutant, mutants))),
                (frozenset(f"file:{file}" for file in files), *basis_of(judgement)),
            )
        return chosen

    def _start_files(self, survey: Survey) -> None:
        if self._settings.sensor == "full":
            for file in files_in_scope(self._tree, self._settings, survey):
                if file not in self._made:
                    self._made[file] = self._maker.submit(self._of_file, file)

    def _of_file(self, file: str) -> Sequence[Mutant]:
        entry = self._ledger.get(f"mutants in {file}")
        if entry and entry.value[0] == self._options:
            return list(map(load_mutant, entry.value[1]))
        mutants = full_mutants(self._tree, file, self._settings, self._question.changed)
        value = self._options, list(map(store_mutant, mutants))
        self._ledger.put(f"mutants in {file}", value, [frozenset({f"file:{file}"})])
        self._budget.advance()
        return mutants

    def _is_in_shard(self, mutant: Mutant) -> bool:
        shard = self._question.shard
        # Whether a spare runs depends on another emptied function, so they all share a shard.
        name = "emptied" if mutant.id in self._emptied else mutant.id
        return shard is None or zlib.crc32(name.encode()) % shard[1] == shard[0] - 1


def one_of_each_statement_first(mutants: Iterable[Mutant]) -> list[Mutant]:
    taken: Counter[object] = Counter()
    ranked = []
    for mutant in mutants:
        taken[mutant.file, mutant.statement] += 1
        ranked.append((taken[mutant.file, mutant.statement], mutant))
    return [mutant for _, mutant in sorted(ranked, key=lambda pair: pair[0])]


def merged(mutants: Iterable[Mutant]) -> list[Mutant]:
    """One mutant can serve several criteria, and then faces the tests that any of them asks for."""
    uses = defaultdict(list)
    for mutant in mutants:
        uses[mutant.id].append(mutant)
    return [
        replace(
            same[0],
            aims=tuple(aim for each in same for aim in each.aims),
            scope=max((each.scope for each in same), key=get_args(Scope).index),
        )
        if len(same) > 1
        else same[0]
        for same in uses.values()
    ]
