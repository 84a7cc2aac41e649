"""What a criterion says must be observed."""

from dataclasses import dataclass
from typing import Literal

Scalar = None | bool | int | float | str
ExpectedKind = Literal[
    "status",
    "exit",
    "exception",
    "text",
    "number",
    "boolean",
    "none",
    "empty",
    "field",
    "count",
    "list",
    "type",
]
Bound = Literal["", "at-least", "at-most"]


@dataclass(frozen=True)
class Expected:
    """One value that the spec gives as the result."""

    kind: ExpectedKind
    wording: str  # for people: `status 401`, `days = 21`, `not "passcode"`
    # Any one will do: alternatives, and a figure in other units (2 minutes, 120 seconds).
    # A field has none: any exact value will do.
    options: tuple[Scalar, ...] = ()
    field: str = ""  # the name that holds it, where the spec gives one
    negated: bool = False
    cue: str = ""  # why it is required, such as 'it follows "return"'; without one it is a note
    # Of a field that is not required: `{"id": "..."}`, "its id and name", or `save(id=7)`.
    given_as: Literal["", "wildcard", "prose", "argument"] = ""
    partial: bool = False  # a text that may stand inside a longer one
    anchor: Literal["", "starts", "ends"] = ""  # where in the longer one it must stand
    bound: Bound = ""  # a number that is a limit
    unit: str = ""  # "time", "money", "percent", "size", "length" (of a text) or "items"
    seconds: float = 0  # of a time
    about: str = ""  # the nouns that it describes: "late count" for "a late count of 0"
    items: tuple[Scalar, ...] = ()  # of a list, in order
    octets: bytes = b""  # of a bytes literal

    @property
    def certain(self) -> bool:
        return bool(self.cue)


@dataclass(frozen=True)
class Promise:
    """One clause of a criterion's result: a thing that the code can fail to do."""

    text: str  # word for word as in the criterion, since written faults quote it
    values: tuple[Expected, ...] = ()


@dataclass(frozen=True)
class Outcome:
    values: tuple[Expected, ...] = ()
    kept: str = ""  # the clause which says that some state must stay as it was
    no_raise: bool = False  # not raising is part of the behaviour
    vague: bool = False  # no observable result
    bare_success: bool = False  # it says no more than that the action succeeds
    foreign: bool = False  # in a language that we cannot read, so a negation may be missed
    promises: tuple[Promise, ...] = ()
    ignored: tuple[str, ...] = ()  # the wordings of values that the settings take out

    @property
    def unchanged(self) -> bool:
        return bool(self.kept)

    @property
    def identifying_values(self) -> list[Expected]:
        """Those by which its test is told from others: the required ones, or else some notes."""
        if required := [value for value in self.values if value.certain]:
            return required
        return [
            note
            for note in self.values
            if note.kind in ("text", "count") or note.seconds or (note.unit and not note.bound)
        ]

    @property
    def basis(self) -> Literal["values", "prose"]:
        return "values" if any(value.certain for value in self.values) else "prose"
