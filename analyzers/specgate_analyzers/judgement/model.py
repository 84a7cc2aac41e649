"""The status of a criterion and the evidence for it."""

from dataclasses import dataclass
from typing import Literal

from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.links.model import Link
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.specs.model import Criterion

# In order: the first that applies is the criterion's.
Status = Literal[
    "deferred",
    "failing",
    "not-run",
    "uncovered",
    "shallow",
    "unmatched",
    "weak",
    "imprecise",
    "covered",
]
GAP_STATUSES: tuple[Status, ...] = ("failing", "uncovered", "shallow", "unmatched", "weak")
# What shows that the tests of a covered criterion would fail on wrong code.
Backing = Literal["written", "derived", "none"]


@dataclass(frozen=True)
class Evidence:
    test: str
    place: Place


@dataclass(frozen=True)
class Challenge:
    """One written fault of a criterion, and how the criterion's tests fared against it.

    Only "caught" counts as backing. "broke-setup" failed the tests before they began, at import
    or in a fixture. "stale" no longer applies. "unmeasured" was not run.
    """

    name: str
    breaks: str
    why: str
    place: Place  # of its entry in faults.toml
    promises: tuple[int, ...]  # the positions in `Outcome.promises` of those that it quotes
    state: Literal["caught", "survived", "broke-setup", "stale", "unmeasured"]
    mutant: str | None = None  # its ID among the sensor's results
    caught_by: Evidence | None = None  # the statement of a test that failed on it
    note: str = ""  # what changed, or why it was not run


@dataclass(frozen=True)
class Judgement:
    criterion: Criterion
    outcome: Outcome
    status: Status
    links: tuple[Link, ...] = ()  # those that count; a group link that missed its values is gone
    evidence: tuple[Evidence, ...] = ()
    note: str = ""  # for the reviewer, such as "no mutant could be made"
    backing: Backing = "none"
    challenges: tuple[Challenge, ...] = ()

    @property
    def tests(self) -> tuple[str, ...]:
        return tuple(sorted({link.test for link in self.links}))


@dataclass(frozen=True)
class Assessment:
    judgements: tuple[Judgement, ...] = ()
    findings: tuple[Finding, ...] = ()
    blockers: tuple[Blocker, ...] = ()
