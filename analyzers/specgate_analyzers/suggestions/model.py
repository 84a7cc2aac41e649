"""Guesses at which test is meant for a criterion. None is a link until the user accepts it."""

from dataclasses import dataclass

from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.model import Criterion


@dataclass(frozen=True)
class Candidate:
    test: str  # a node ID without a parametrize row
    place: Place  # the whole test function
    assertion: Place | None  # the one most like the criterion; None if the test shows none
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Suggestion:
    criterion: Criterion
    candidates: tuple[Candidate, ...]  # the likeliest first


@dataclass(frozen=True)
class AcceptedLink:
    """A link that the user has accepted."""

    criterion: Criterion
    test: str
