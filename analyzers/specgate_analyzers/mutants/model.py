"""Planted faults and their fates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from specgate_analyzers.findings import Blocker

Lines = Mapping[str, frozenset[int]]  # by file
How = Literal["assertion", "crash"]
MutantStatus = Literal["killed", "survived", "timeout", "unreached", "unmeasured"]


@dataclass(frozen=True)
class Survey:
    """Which lines of the project's own code ran on clean code. A hint: caches hide lines."""

    by_test: Mapping[str, Lines] = field(default_factory=dict)
    at_import: Lines = field(default_factory=dict)  # outside any test


@dataclass(frozen=True)
class Aim:
    """Why a mutant was chosen for a criterion."""

    criterion: str  # "feature:ID"
    role: Literal["outcome", "trigger", "general"]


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
