"""One way to break a criterion."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from textwrap import shorten

from specgate_analyzers.mutants.model import Mutant, Role, Tie

MOST_RIVALS = 6
_QUOTE_WIDTH = 70


@dataclass(frozen=True)
class Attack:
    """Code can say one thing in several places, and we cannot always tell which one a test reads.

    So an attack has a rival mutant for each, and gets through only if the tests miss them all.
    """

    role: Role
    target: str  # what the spec says or names, for people
    advice: str
    mutants: tuple[Mutant, ...]
    tie: Tie = "stated"


def attack(
    role: Role, target: str, advice: str, mutants: Iterable[Mutant | None], tie: Tie = "stated"
) -> Iterator[Attack]:
    """The attack, or none if it has too many places, or one that takes no mutant."""
    made = list(mutants)
    rivals = tuple({mutant.id: mutant for mutant in made if mutant}.values())
    if all(made) and 0 < len(rivals) <= MOST_RIVALS:
        yield Attack(role, target, advice, rivals, tie)


def by_name(found: Iterable[tuple[str, Mutant | None]]) -> dict[str, list[Mutant | None]]:
    rivals = defaultdict(list)
    for name, mutant in found:
        rivals[name].append(mutant)
    return rivals


def quoted(text: str) -> str:
    """Words of the criterion, as a target."""
    return f'"{shorten(text, _QUOTE_WIDTH, placeholder=" …")}"'
