"""Which survivors need no observation, since a rival settles what the report says of their aim."""

from collections.abc import Sequence

from pytest_specgate.sensor.campaign.fates import Fate
from specgate_analyzers.mutants.model import Aim, Mutant, position_of


def observing_aims(mutant: Mutant, criterion: str) -> list[Aim]:
    return [aim for aim in mutant.aims if aim.observe and aim.criterion == criterion]


def is_settled(mutant: Mutant, criterion: str, known: Sequence[tuple[Mutant, Fate]]) -> bool:
    """`known` is what the criterion's tests made of its other mutants."""
    return all(
        any(aim in rival.aims and _settles(aim, rival, fate, mutant) for rival, fate in known)
        for aim in observing_aims(mutant, criterion)
    )


def _settles(aim: Aim, rival: Mutant, fate: Fate, mutant: Mutant) -> bool:
    """One kill is enough for an aim. If all survive a stated one, the first is reported."""
    return fate.detected or (aim.tie == "stated" and position_of(rival) < position_of(mutant))
