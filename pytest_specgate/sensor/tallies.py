"""Adds up what several sets of tests made of one mutant."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pytest_specgate.sensor.campaign.fates import Fate, clearest
from pytest_specgate.sensor.campaign.suite import SurveyedTests
from specgate_analyzers.core.records import function_id
from specgate_analyzers.faults.statements import statement_at, statement_lines
from specgate_analyzers.mutants.model import (
    WRITTEN,
    Mutant,
    MutantResult,
)
from specgate_analyzers.mutants.patches import patch_for
from specgate_analyzers.python.sources import SourceTree


@dataclass
class Tally:
    """The fates of one mutant so far."""

    mutant: Mutant
    survey: SurveyedTests  # of all the tests that it has faced
    own: dict[str, Fate] = field(default_factory=dict)  # by criterion
    further: list[Fate] = field(default_factory=list)
    further_wanted: int | None = None  # known once its own tests have missed it
    basis: list[frozenset[str]] = field(default_factory=list)
    is_new: bool = False  # it was run, at least in part

    @property
    def criteria(self) -> list[str]:
        return sorted({aim.criterion for aim in self.mutant.aims})

    @property
    def is_detected(self) -> bool:
        return any(fate.detected for fate in (*self.own.values(), *self.further))

    @property
    def fate(self) -> Fate | None:
        """None while there are tests left to ask."""
        if len(self.own) < len(self.criteria):
            return None
        own = [self.own[criterion] for criterion in self.criteria]
        fates = [*own, *self.further]
        detected = [fate for fate in fates if fate.detected]
        # Another test's kill does not make up for a criterion whose own answer is missing.
        for fate in own if detected else fates:
            if fate.status == "unmeasured":
                return fate
        if detected:
            return clearest(detected)
        if self.mutant.scope == "linked" or len(self.further) == self.further_wanted:
            return Fate("survived")
        return None

    def result(
        self, tree: SourceTree, own_tests: Mapping[str, tuple[str, ...]], why_unfinished: str
    ) -> MutantResult:
        mutant, fate = self.mutant, self.fate or Fate("unmeasured", reason=why_unfinished)
        reaching = self.survey.reaching(mutant.file, *mutant.statement)
        status = fate.status
        if status == "survived" and not self._is_reached(tree, own_tests):
            status = "unreached"
        own = {} if status == "unmeasured" else dict(sorted(self.own.items()))
        killer = {fate.killed_by, function_id(fate.killed_by or "")}
        for criterion, own_fate in own.items():
            # One of its own tests sees the fault only after the tests before it.
            if not own_fate.detected and not killer.isdisjoint(own_tests[criterion]):
                own[criterion] = fate
        result = MutantResult(
            mutant=mutant,
            status=status,
            patch=patch_for(tree, mutant),
            killed_by=fate.killed_by,
            how=fate.how,
            reason="" if status == "killed" else fate.reason,
            tests=reaching,
            survived_for=tuple(name for name, each in own.items() if not each.detected),
            observations=tuple(each.observation for each in own.values() if each.observation),
        )
        if mutant.operator != WRITTEN:
            return result
        place = statement_at(tree, *fate.caught_at) if fate.caught_at else None
        return replace(result, reason=fate.reason, broke_setup=fate.broke_setup, caught_at=place)

    def _is_reached(self, tree: SourceTree, own_tests: Mapping[str, tuple[str, ...]]) -> bool:
        mutant, measures = self.mutant, self.survey.measures
        if mutant.operator != WRITTEN and not mutant.further:
            first, last = mutant.statement
            at_import = measures.at_import.get(mutant.file, frozenset())
            return bool(self.survey.reaching(mutant.file, first, last)) or not at_import.isdisjoint(
                range(first, last + 1)
            )
        rows = self.survey.rows_of(t for c in self.criteria for t in own_tests[c])
        runs = [measures.at_import, *(measures.by_test.get(row, {}) for row in rows)]
        for splice in mutant.splices:
            # Only Python's lines are recorded, so any other file may well have been read.
            if not splice.file.endswith(".py"):
                return True
            first, last = statement_lines(tree, splice)
            if any(first <= line <= last for lines in runs for line in lines.get(splice.file, ())):
                return True
        return False
