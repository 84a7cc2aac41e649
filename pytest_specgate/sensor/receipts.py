"""What a test received in one run, as plain data that can be compared with another run's."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Channel = Literal["result", "output", "mock", "rows", "file"]


class Received(NamedTuple):
    """A copy of a value. Each part is under the suffix that reads it: `[0]`, `["id"]`, `.id`."""

    kind: Literal["scalar", "list", "dict", "object"]
    type_name: str
    text: str = ""  # of a scalar
    parts: tuple[tuple[str, "Received"], ...] = ()

    def __str__(self) -> str:
        if self.kind == "scalar":
            return self.text
        if self.kind == "list":
            return f"[{', '.join(str(part) for _, part in self.parts)}]"
        if self.kind == "dict":
            return f"{{{', '.join(f'{key[1:-1]}: {part}' for key, part in self.parts)}}}"
        fields = ", ".join(f"{name[1:]}={part}" for name, part in self.parts)
        return f"{self.type_name}({fields})"


class Slot(NamedTuple):
    """Where a value arrived. The same slot in two runs holds what should be the same value."""

    channel: Channel
    name: str
    place: str = ""  # the statement of test code, as file:line
    visit: int = 0  # how often that statement had given this name before
    indirect: bool = False  # a helper or a module holds it, not the test itself


class Watchpoint(NamedTuple):
    """A statement of the project whose inputs are wanted."""

    file: str
    first: int
    last: int


@dataclass
class Receipt:
    values: dict[Slot, Received] = field(default_factory=dict)
    inputs: dict[Watchpoint, list[str]] = field(default_factory=dict)  # of those that ran
    complete: bool = True  # False if something was too large to copy
