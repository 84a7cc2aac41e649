"""The checks that ran and held in a test, reduced to facts about values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.promises.model import Scalar
from specgate_analyzers.python.relations import Relation


@dataclass(frozen=True)
class Value:
    """A copy of what a name or expression held at run time, taken without running user code.

    An enum is an "object" whose `scalar` is its value and whose items hold `name`. A Decimal, a
    timedelta (in seconds), bytes, a date, a path and a UUID are scalars with their class in
    `types`. An `approx` is what it stands for, with a tolerance on each number.
    """

    kind: Literal["scalar", "sequence", "mapping", "object", "class", "any", "unknown"] = "unknown"
    scalar: Scalar = None
    types: tuple[str, ...] = ()  # its class and bases, nearest first; for a class, its own
    items: tuple[tuple[str, Value], ...] = ()  # by key, attribute name or position
    tolerance: float = 0.0
    partial: bool = False  # too large to copy whole, so some items are left out
    own_truth: bool = False  # an object whose class defines `__bool__`

    def item(self, name: str) -> Value:
        return next((value for key, value in self.items if key == name), Value())

    @property
    def options(self) -> list[Value]:
        """The parts of a value such as `(int, float)`, or else the value alone."""
        return [part for _, part in self.items] or [self]

    @property
    def number(self) -> float | None:
        numeric = self.kind == "scalar" and not isinstance(self.scalar, bool)
        return self.scalar if numeric and isinstance(self.scalar, int | float) else None

    @property
    def is_none(self) -> bool:
        return self.kind == "scalar" and self.scalar is None

    @property
    def is_bool(self) -> bool:
        return self.kind == "scalar" and isinstance(self.scalar, bool)

    @property
    def is_empty(self) -> bool:
        if self.kind in ("sequence", "mapping"):
            return not self.items and not self.partial
        return self.kind == "scalar" and self.scalar == ""


@dataclass(frozen=True)
class Fact:
    """One thing that a check pins. `a and b`, and a comparison of tuples, give one fact a part."""

    relation: Relation
    subject: str  # the checked side in one spelling, with locals and helper arguments written out
    path: tuple[str, ...] = ()  # the names that lead to it: reply.body["fee"] gives body, fee
    expected: Value = Value()
    actual: Value = Value()  # what the subject held, where that is known
    aliases: tuple[str, ...] = ()  # the variables that held the subject: `exit_code = main()`
    of_error: bool = False  # about a caught exception or warning: its class, text or fields
    of_mock: bool = False  # about the calls that a mock received
    every_key: bool = False  # "has-key" lists them all, so any other is absent
    computed: bool = False  # the expected side was itself read from the project, such as `before`
    # The structure of the subject, shown for `len(api.pay(9).json()["items"])`.
    origin: str = ""  # the call or variable that it is read from: `api.pay(9)`
    callee: str = ""  # the name of that call, if it is one: `pay`
    outermost: str = ""  # the function that is applied last, if the subject is a call: `len`
    functions: frozenset[str] = frozenset()  # every one that it calls: len, pay, json
    fields: frozenset[str] = frozenset()  # the attributes and keys that it reads: items
    variables: frozenset[str] = frozenset()  # api
    attributes: frozenset[str] = frozenset()  # of any object but `self` or `cls`: pay, json
    index: str | None = None  # what stands in the brackets that it ends with, if any
    collected: frozenset[str] = frozenset()  # the fields that a comprehension takes of each item
    searches: tuple[tuple[str, str], ...] = ()  # each method that is given a text, with the text

    @property
    def words(self) -> str:
        """Every name in the subject."""
        return " ".join(sorted(self.functions | self.fields | self.variables))


@dataclass(frozen=True)
class Check:
    """An assertion that ran and held, and whose failure would have failed the test.

    "sound" pins a value. "weak" can fail, but passes much wrong code, unless the spec asks for no
    more. "void" cannot fail, or says nothing of the project, and is never evidence.
    """

    place: Place
    facts: tuple[Fact, ...]
    strength: Literal["sound", "weak", "void"]
    rule: str = ""  # the shallow rule that makes it weak or void
    phase: Literal["setup", "call", "teardown"] = "call"
    via: tuple[Place, ...] = ()  # the statements that led to a helper's check, outermost first
    calls_before: int = 0  # how many calls the test had reached when this first held
    variables: frozenset[str] = frozenset()  # those in the test's own statement
    calls: frozenset[str] = frozenset()  # the names of the functions that it calls in place

    @property
    def place_in_test(self) -> Place:
        return self.via[0] if self.via else self.place

    def follows(self, action: Action) -> bool:
        return action.order < self.calls_before


@dataclass(frozen=True)
class Action:
    """A call into the project whose error would fail the test."""

    place: Place
    order: int = 0  # among the calls of the test, by when each was first reached
    callee: str = ""  # its name, as written
    origin: str = ""  # as for a fact, but with its variables left in
    variables: frozenset[str] = frozenset()


@dataclass(frozen=True)
class TestChecks:
    __test__ = False

    checks: tuple[Check, ...] = ()  # in the order in which they first ran
    actions: tuple[Action, ...] = ()
    findings: tuple[Finding, ...] = ()  # why it is shallow, unless the spec asks for no more
    problem: str = ""  # why it could not be analysed

    @property
    def reads_source(self) -> bool:
        """Whether it checks the project's source text, so that any edit may fail it."""
        return any(each.rule == "source-text" for each in self.checks)
