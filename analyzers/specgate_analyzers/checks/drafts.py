"""What the shallow rules look at, and what they answer."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import Literal

from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule, Severity
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.relations import Relation

BOUNDS = ("at-least", "at-most", "above", "below")
UNKNOWN = Value()


@dataclass
class DraftFact:
    """A fact with its syntax still at hand, before the rules have seen it."""

    # "either" is an `or`, "opaque" a check whose meaning we cannot read, "nothing" an empty `all`.
    # "unentered" is a context manager that would check something, were it used in a `with`.
    relation: Relation | Literal["either", "opaque", "nothing", "unentered"]
    subject: TracedTerm
    actual: Value = UNKNOWN
    expected: TracedTerm | None = None
    wanted: Value = UNKNOWN  # what `expected` held
    by_identity: bool = False  # with `is`
    same_object: bool = False  # both sides were one object
    of_mock: bool = False
    of_error: bool = False
    every_key: bool = False  # "has-key" lists them all
    key: str = ""  # what the variable held, where the subject is `record[name]`
    span: float | None = None  # of a range with two ends
    message: Value | None = None  # what was passed as the assertion's message
    options: list[list[DraftFact]] = field(default_factory=list)  # of an `or`
    block: list[ast.stmt] = field(default_factory=list)  # what must raise
    narrowed: bool = False  # an expected exception must also match a pattern or a predicate


@dataclass(frozen=True)
class Flaw:
    """Why a fact, or a whole test, proves little or nothing."""

    rule: Rule
    strength: Literal["weak", "void"]
    message: str
    fix: str
    severity: Severity | None = None  # None: the rule's own
    place: Place | None = None  # None: that of the check

    @property
    def is_unsure(self) -> bool:
        return (self.severity or self.rule.severity) == "warning"


def quoted(term: TracedTerm) -> str:
    """A term for a message. A helper's parameter is shown as the argument that it stands for."""
    shown = next((each for each in term.chain if each.frame.call is None), term).source
    return f"`{shown}`" if len(shown) <= 60 else f"`{shown[:57]}...`"


def only_wildcards(value: Value) -> bool:
    """Whether a container holds `ANY` and nothing else."""
    parts = [part for _, part in value.items]
    return bool(parts) and all(part.kind == "any" or only_wildcards(part) for part in parts)


def is_reduction(term: TracedTerm) -> bool:
    """`array.all()` or `numpy.any(array)`, which leave one bool of many values."""
    match term.origin.node:
        case ast.Call(ast.Attribute(_, "all" | "any"), arguments):
            return not any(isinstance(each, ast.Compare) for each in arguments)
    return False
