"""What became of a mutant, apart from the mutant itself: the part that is cached."""

from dataclasses import dataclass

from pytest_specgate.sensor.protocol import Failure
from specgate_analyzers.mutants.model import How, MutantStatus, Observation


@dataclass(frozen=True)
class Fate:
    """What one set of tests made of a mutant. "survived" only says that they passed."""

    status: MutantStatus
    killed_by: str | None = None
    how: How | None = None
    reason: str = ""
    broke_setup: bool = False  # the tests failed at import or in a fixture, before any check
    caught_at: tuple[str, int] | None = None
    observation: Observation | None = None
    left_to_rival: bool = False  # it was not observed, as a rival had settled its aim

    @property
    def detected(self) -> bool:
        return self.status in ("killed", "timeout")


def fate_of(failure: Failure) -> Fate:
    early = failure.in_collection or failure.in_setup or not failure.test
    if failure.ending in ("time", "memory"):
        reason = f"it ran past its {failure.ending} limit"
        return Fate("timeout", failure.test or None, reason=reason, broke_setup=early)
    return Fate(
        "killed",
        failure.test or "(collection)",
        failure.how,
        reason=failure.message if early else "",
        broke_setup=early,
        caught_at=failure.at,
    )


def clearest(fates: list[Fate]) -> Fate:
    """Of several detections, the one that says most: an assertion, a crash, then a timeout."""
    return min(fates, key=lambda fate: (fate.broke_setup, fate.how is None, fate.how == "crash"))
