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


@dataclass(frozen=True)
class Evidence:
    test: str
    place: Place


@dataclass(frozen=True)
class Judgement:
    criterion: Criterion
    outcome: Outcome
    status: Status
    links: tuple[Link, ...] = ()  # those that count; a group link that missed its values is gone
    evidence: tuple[Evidence, ...] = ()
    note: str = ""  # for the reviewer, such as "no mutant could be made"

    @property
    def tests(self) -> tuple[str, ...]:
        return tuple(sorted({link.test for link in self.links}))


@dataclass(frozen=True)
class Assessment:
    judgements: tuple[Judgement, ...] = ()
    findings: tuple[Finding, ...] = ()
    blockers: tuple[Blocker, ...] = ()
