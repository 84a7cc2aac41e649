"""Planted faults and their fates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Judgement

Lines = Mapping[str, frozenset[int]]  # by file
How = Literal["assertion", "crash"]
Role = Literal["outcome", "trigger", "general"]
# The tests that a mutant faces: those of its criteria, all that run its line, or every test.
Scope = Literal["linked", "reaching", "suite"]
# What ties a derived fault to its criterion, and so what it means if the fault survives.
Tie = Literal[
    "stated",  # it undoes what the criterion states: an error
    "observed",  # an error if what the tests receive was seen to change, else a warning
    "words",  # only shared words, or the lines that the tests run: a warning
    "emptied",  # a function that the tests call does nothing: an error if they notice no fault
    "taken-back",  # the code is as it was before the change: a warning
]
WRITTEN = "written"  # the operator of a fault from faults.toml
MutantStatus = Literal["killed", "survived", "timeout", "unreached", "unmeasured"]


@dataclass(frozen=True)
class Survey:
    """Which lines of the project's own code ran on clean code. A hint: caches hide lines."""

    by_test: Mapping[str, Lines] = field(default_factory=dict)
    at_import: Lines = field(default_factory=dict)  # outside any test
    in_call: Mapping[str, Lines] = field(default_factory=dict)  # `by_test` less set-up, teardown


@dataclass(frozen=True)
class Aim:
    """Why a mutant was chosen for a criterion."""

    criterion: str  # "feature:ID"
    role: Role
    target: str = ""  # what it attacks, for people: `status 401`, "`label`", "more than 20"
    rivals: int = 1  # mutants with this aim: the code may say a thing twice, and one kill will do
    observe: bool = False  # if it survives, compare what the tests receive with the clean run
    tie: Tie = "stated"
    advice: str = ""  # how a test comes to notice it


@dataclass(frozen=True, order=True)
class Splice:
    """`text[start:end]` becomes `replacement`, in the text of `SourceTree.text`."""

    file: str
    start: int
    end: int
    replacement: str


@dataclass(frozen=True)
class Mutant:
    """A fault to plant. Its own fields hold its first splice; a few kinds have more."""

    id: str  # the same wherever its lines move
    file: str
    line: int
    operator: str
    description: str  # "`>` becomes `>=`"
    start: int
    end: int
    replacement: str
    statement: tuple[int, int]  # first and last line of the statement, or of a block's header
    aims: tuple[Aim, ...] = ()
    scope: Scope = "suite"
    name: str = ""  # of a written fault
    further: tuple[Splice, ...] = ()

    @property
    def splices(self) -> tuple[Splice, ...]:
        return (Splice(self.file, self.start, self.end, self.replacement), *self.further)

    def apply(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end :]


@dataclass(frozen=True)
class Difference:
    """Something that reaches a test, and is not the same in the clean and the faulty run."""

    test: str
    channel: Literal["result", "output", "mock", "rows", "file"]
    name: str  # as the test would write it: `reply["author"]`; or a table, or a file
    clean: str
    faulty: str


@dataclass(frozen=True)
class Observation:
    """What the tests of one criterion received under a mutant that they did not notice."""

    criterion: str  # "feature:ID"
    reached: bool  # whether they ran the changed code
    differences: tuple[Difference, ...] = ()
    inputs: str = ""  # where nothing differs: the values that the changed code was run with


@dataclass(frozen=True)
class MutantResult:
    mutant: Mutant
    status: MutantStatus
    patch: str  # a unified diff that `git apply` takes
    killed_by: str | None = None
    how: How | None = None
    reason: str = ""  # why it is unmeasured
    tests: tuple[str, ...] = ()  # those that reach it
    survived_for: tuple[str, ...] = ()  # criteria whose own tests missed it
    broke_setup: bool = False  # a written fault failed its tests only at import or in a fixture
    caught_at: Place | None = None  # the statement of `killed_by` that failed on a written fault
    observations: tuple[Observation, ...] = ()  # for aims that ask; none where it was not seen

    def observation_for(self, criterion: str) -> Observation | None:
        return next((each for each in self.observations if each.criterion == criterion), None)


@dataclass(frozen=True)
class Sensing:
    tier: Literal["off", "light", "full"] = "off"
    results: tuple[MutantResult, ...] = ()
    blockers: tuple[Blocker, ...] = ()
    skipped: bool = False  # the tests did not run, so no mutant was even chosen


def position_of(mutant: Mutant) -> tuple[str, int, str]:
    """The order in which rivals are reported."""
    return mutant.file, mutant.start, mutant.id


def is_covered_so_far(judgement: Judgement) -> bool:
    """Whether a criterion has evidence that the sensor can still refute."""
    return judgement.status in ("covered", "imprecise") and bool(judgement.evidence)


def awaits_sensor(judgement: Judgement) -> bool:
    """Whether it gets derived faults. One that has a gap already may well have more."""
    return is_covered_so_far(judgement) or judgement.status in ("shallow", "unmatched")
