"""Which mutants a run takes and in what order. Files are mutated while earlier ones are tested."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module

from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.choice import files_in_scope, full_mutants, light_mutants
from specgate_analyzers.mutants.model import Lines, Mutant, Survey
from specgate_analyzers.python.sources import SourceTree, UnreadableSource


@dataclass(frozen=True)
class Question:
    """What the gate asks of the sensor."""

    checks: Mapping[str, TestChecks]
    judgements: Sequence[Judgement]
    changed: Lines | None
    shard: tuple[int, int] | None
    written: Sequence[Mutant]


class Plan:
    def __init__(self, tree: SourceTree, settings: Settings, question: Question) -> None:
        """Starts on what needs no survey."""
        self._tree, self._settings, self._question = tree, settings, question
        self._maker = ThreadPoolExecutor(1, "specgate-mutants")
        self._made: dict[str, Future[tuple[Mutant, ...]]] = {}
        self.blockers: list[Blocker] = []
        self._maker.submit(import_module, "libcst")
        self._make(Survey())

    def mutants(self, survey: Survey) -> Iterator[Mutant]:
        """This shard's mutants: written ones, those aimed at a criterion, then the others."""
        question, seen = self._question, set()
        self._make(survey)
        aimed = light_mutants(
            self._tree,
            self._settings,
            question.judgements,
            question.checks,
            survey,
            question.changed,
        )
        for batch in (
            question.written,
            aimed,
            *(self._of_file(file) for file in sorted(self._made)),
        ):
            for mutant in batch:
                if mutant.id not in seen and _in_shard(mutant, question.shard):
                    seen.add(mutant.id)
                    yield mutant

    def close(self) -> None:
        self._maker.shutdown(cancel_futures=True)

    def _make(self, survey: Survey) -> None:
        tree, settings, changed = self._tree, self._settings, self._question.changed
        for file in files_in_scope(tree, settings, survey) if settings.sensor == "full" else ():
            if file not in self._made:
                self._made[file] = self._maker.submit(full_mutants, tree, file, settings, changed)

    def _of_file(self, file: str) -> Iterator[Mutant]:
        try:
            yield from self._made[file].result()
        except UnreadableSource as error:
            fix = "mend the file, or leave it out with the setting `exclude`"
            self.blockers.append(Blocker(f"no mutants could be made of {error}", fix))


def most_valuable_first(mutants: Iterable[Mutant]) -> list[Mutant]:
    """Those aimed at criteria; then one of each statement, before a second of any."""
    taken: Counter[object] = Counter()
    ranked = []
    for mutant in mutants:
        taken[mutant.file, mutant.statement] += 1
        ranked.append((0 if mutant.aims else taken[mutant.file, mutant.statement], mutant))
    return [mutant for _, mutant in sorted(ranked, key=lambda pair: pair[0])]


def _in_shard(mutant: Mutant, shard: tuple[int, int] | None) -> bool:
    return shard is None or zlib.crc32(mutant.id.encode()) % shard[1] == shard[0] - 1
