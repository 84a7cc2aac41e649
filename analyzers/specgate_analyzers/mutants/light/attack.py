"""One way to break a criterion."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from specgate_analyzers.mutants.model import Mutant, Role

MOST_RIVALS = 6


@dataclass(frozen=True)
class Attack:
    """Code can say one thing in several places, and we cannot always tell which one a test reads.

    So an attack has a mutant for each, and gets through only if the tests miss them all.
    """

    role: Role
    target: str
    mutants: tuple[Mutant, ...]


def attacks(role: Role, target: str, mutants: Iterable[Mutant | None]) -> list[Attack]:
    """The attack, or none if it has too many places, or one that takes no mutant."""
    made = list(mutants)
    rivals = tuple({mutant.id: mutant for mutant in made if mutant}.values())
    return [Attack(role, target, rivals)] if all(made) and 0 < len(rivals) <= MOST_RIVALS else []


def grouped(role: Role, found: Iterable[tuple[str, Mutant | None]]) -> list[Attack]:
    """An attack for each target."""
    by_target = defaultdict(list)
    for target, mutant in found:
        by_target[target].append(mutant)
    return [
        each for target, mutants in by_target.items() for each in attacks(role, target, mutants)
    ]
