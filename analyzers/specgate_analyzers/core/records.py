"""What pytest did with each test."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

# "flaky" passed only after a rerun; "not-run" was collected, then deselected or never reached.
TestOutcome = Literal["passed", "failed", "skipped", "xfailed", "xpassed", "flaky", "not-run"]


class FixtureRecord(NamedTuple):
    """One of the project's fixtures, as pytest resolved it for a test."""

    name: str  # by which it is asked for
    file: str
    line: int  # of its first decorator
    scope: str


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
    # All that it asks for, also through other fixtures, marks and autouse. One that overrides
    # another of its name comes first. What `request.getfixturevalue` asks for is not among them.
    fixtures: tuple[FixtureRecord, ...] = ()

    @property
    def function_id(self) -> str:
        return function_id(self.id)


class NodeId(NamedTuple):
    """The parts of pytest's name for a test, such as `test_cart.py::TestCart::test_sum[3]`."""

    file: str
    names: tuple[str, ...]  # its classes, then its function; none for a whole module
    row: str  # with its brackets; empty if it is not parametrized

    @classmethod
    def parse(cls, test_id: str) -> "NodeId":
        # A path may hold brackets, and a row may hold colons.
        file, _, rest = test_id.partition("::")
        names, bracket, row = rest.partition("[")
        return cls(file, tuple(names.split("::")) if names else (), bracket + row)

    @property
    def name(self) -> str:
        """Of the function."""
        return self.names[-1] if self.names else ""

    @property
    def in_file(self) -> str:
        """All that follows the file."""
        return "::".join(self.names) + self.row

    @property
    def parent(self) -> str:
        """The node ID of its class or module."""
        return "::".join((self.file, *self.names[:-1]))


def file_of(test_id: str) -> str:
    """The module that collects a test."""
    return NodeId.parse(test_id).file


def function_id(test_id: str) -> str:
    """A node ID without its parametrize row."""
    return test_id.removesuffix(NodeId.parse(test_id).row)
