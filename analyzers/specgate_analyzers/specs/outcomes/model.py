"""What a criterion says must be observed."""

from dataclasses import dataclass
from typing import Literal

Scalar = None | bool | int | float | str
ExpectedKind = Literal[
    "status", "exit", "exception", "text", "number", "boolean", "none", "empty", "field", "count"
]


@dataclass(frozen=True)
class Expected:
    """One value that the spec gives as the result."""

    kind: ExpectedKind
    wording: str  # for people: `status 401`, `days = 21`, `not "passcode"`
    options: tuple[Scalar, ...] = ()  # any one will do; none, for a field, means any exact value
    field: str = ""  # the name that holds it, where the spec gives one
    negated: bool = False
    certain: bool = True  # False where a quoted word may not be the result


@dataclass(frozen=True)
class Outcome:
    values: tuple[Expected, ...] = ()
    unchanged: bool = False  # some state must stay as it was
    no_raise: bool = False  # not raising is the behaviour
    vague: bool = False  # no observable result

    @property
    def basis(self) -> Literal["values", "prose"]:
        return "values" if any(value.certain for value in self.values) else "prose"
