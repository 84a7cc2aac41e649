"""Criteria as a dialect finds them, before they have their IDs."""

from dataclasses import dataclass, field

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import Kind
from specgate_analyzers.specs.clauses import Clauses


@dataclass(eq=False)
class Story:
    """What a criterion's position counts in: a user story, or else the heading above it."""

    title: str
    written: str = ""  # its number in its title
    named: bool = False  # its title says that it is a story
    number: int = 0  # the one in positions


@dataclass(eq=False)
class Draft:
    kind: Kind
    line: int
    text: str
    clauses: Clauses
    written: str = ""  # the ID in front of it
    tags: list[str] = field(default_factory=list)  # IDs after it: its own, or ones that it cites
    groups: tuple[str, ...] = ()  # IDs of the headings above it
    title: str = ""
    scenario: bool = False  # then its title is its name
    number: int | None = None  # in its list, as written
    position: str = ""  # where the dialect has its own, such as M2 or T3.1
    aliases: tuple[str, ...] = ()  # further names that the dialect gives it
    story: Story | None = None
    priority: str = ""
    examples: tuple[tuple[tuple[str, str], ...], ...] = ()
    named_tests: list[str] = field(default_factory=list)
    error_code: str = ""
    status: str = ""  # in its row of a table
    deferred: bool = False
    placeholder: bool = False
    file: str = ""  # where it is not the spec itself


@dataclass
class Reading:
    """All that a dialect found in one file."""

    drafts: list[Draft] = field(default_factory=list)
    stories: list[Story] = field(default_factory=list)
    empty_headings: list[Place] = field(default_factory=list)  # that announce criteria
    questions: list[Place] = field(default_factory=list)
    companions: list[str] = field(default_factory=list)  # further files that it was read from
