"""What faults.toml holds, and where each fault lands in today's code."""

from collections.abc import Sequence
from dataclasses import dataclass

from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Mutant


@dataclass(frozen=True)
class TextEdit:
    file: str
    old: str
    new: str


@dataclass(frozen=True)
class Fault:
    name: str
    criterion: str  # as written in the file; "feature:ID" once it is loaded
    breaks: str  # words of the criterion
    why: str
    edits: tuple[TextEdit, ...]
    place: Place


@dataclass(frozen=True)
class Harmless:
    """A ruling that a derived fault does not break a criterion."""

    criterion: str  # as in `Fault`
    mutant: str
    reason: str
    place: Place


@dataclass(frozen=True)
class FaultFile:
    faults: tuple[Fault, ...] = ()
    harmless: tuple[Harmless, ...] = ()


@dataclass(frozen=True)
class PlacedFault:
    fault: Fault
    mutant: Mutant | None  # None if the fault is stale
    stale: str = ""  # what changed
    nearest: Place | None = None  # the code that is most like what it sought
    moved: bool = False  # it was found in another file than the one that it names
    of_base: bool = False  # the change has dropped or altered it


@dataclass(frozen=True)
class WrittenFaults:
    placed: tuple[PlacedFault, ...] = ()
    harmless: tuple[Harmless, ...] = ()

    def mutants_for(self, judgements: Sequence[Judgement]) -> tuple[Mutant, ...]:
        """A fault runs whatever else is wrong with its criterion, if a linked test has passed."""
        untested = ("deferred", "failing", "not-run", "uncovered")
        keys = {j.criterion.key for j in judgements if j.links and j.status not in untested}
        return tuple(p.mutant for p in self.placed if p.mutant and p.fault.criterion in keys)


class Unfit(Exception):
    """Why a fault cannot be planted, in words for its author."""

    def __init__(self, reason: str, nearest: Place | None = None) -> None:
        super().__init__(reason)
        self.nearest = nearest
