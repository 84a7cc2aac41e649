"""What became of a mutant, apart from the mutant itself: the part that is cached."""

from dataclasses import dataclass, field
from typing import Literal

from pytest_specgate.sensor.protocol import Failure
from specgate_analyzers.mutants.model import How, MutantStatus, Observation

OwnResult = How | Literal["missed"]


@dataclass(frozen=True)
class Fate:
    status: MutantStatus
    killed_by: str | None = None
    how: How | None = None
    reason: str = ""
    by_swap: bool = False  # nothing but the killer's own run took part
    own: dict[str, OwnResult] = field(default_factory=dict)  # what each criterion's tests did
    broke_setup: bool = False
    caught_at: tuple[str, int] | None = None
    observations: tuple[Observation, ...] = ()

    @property
    def detected(self) -> bool:
        return self.status in ("killed", "timeout")


def fate_of(failure: Failure, *, by_swap: bool = False) -> Fate:
    if failure.ending in ("time", "memory"):
        return Fate(
            "timeout", failure.test or None, reason=f"it ran past its {failure.ending} limit"
        )
    return Fate("killed", failure.test or "(collection)", failure.how, by_swap=by_swap)
