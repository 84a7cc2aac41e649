"""Why the sensor stops short."""

from specgate_analyzers.core.findings import Blocker


class SensorError(Exception):
    """Nothing more can be measured. What is left is `unmeasured`, and the blocker says why."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__(message)
        self.blocker = Blocker(message, fix)


class WorkerLost(Exception):
    """A worker's process ended, and no mutant was the cause. A new one may do better."""


def disk_trouble(cause: object) -> SensorError:
    return SensorError(
        f"the sensor cannot write to its temp folder: {cause}",
        "free some space, or point TMPDIR to another disk",
    )
