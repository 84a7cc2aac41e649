"""Planted faults and their fates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.judgement.model import Judgement

Lines = Mapping[str, frozenset[int]]  # by file
How = Literal["assertion", "crash"]
Role = Literal["outcome", "trigger", "general"]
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


@dataclass(frozen=True)
class Mutant:
    """One edit: `source[start:end]` becomes `replacement`, in the text of `SourceTree.text`."""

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

    def apply(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end :]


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
    crashed_for: tuple[str, ...] = ()  # criteria whose own tests failed, but on no assertion


@dataclass(frozen=True)
class Sensing:
    tier: Literal["off", "light", "full"] = "off"
    results: tuple[MutantResult, ...] = ()
    blockers: tuple[Blocker, ...] = ()
    skipped: bool = False  # the tests did not run, so no mutant was even chosen


def awaits_sensor(judgement: Judgement) -> bool:
    """Whether a criterion has evidence that the sensor can still refute."""
    return judgement.status in ("covered", "imprecise") and bool(judgement.evidence)
