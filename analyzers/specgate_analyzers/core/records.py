"""What pytest did with each test."""

from dataclasses import dataclass
from typing import Literal

# "flaky" passed only after a rerun; "not-run" was collected, then deselected or never reached.
TestOutcome = Literal["passed", "failed", "skipped", "xfailed", "xpassed", "flaky", "not-run"]


@dataclass(frozen=True)
class TestRecord:
    __test__ = False

    id: str  # pytest's node ID, with its parametrize row
    file: str  # where the function is written
    line: int  # of its first decorator, else of its `def`
    qualname: str  # "TestCart.test_total" as written; empty for a doctest or other foreign item
    outcome: TestOutcome = "not-run"
    reason: str = ""  # why it was skipped or xfailed, or the first line of its failure
    markers: tuple[str, ...] = ()  # the IDs in its `spec` markers, inherited ones too
    scenario: tuple[str, str] | None = None  # a pytest-bdd binding: feature file and title
    seconds: float = 0.0

    @property
    def function_id(self) -> str:
        return function_id(self.id)


def function_id(test_id: str) -> str:
    """A node ID without its parametrize row."""
    path, colons, name = test_id.partition("::")
    return path + colons + name.partition("[")[0]
