"""Lines of a text, and the small pieces that messages are made of."""

import re
from collections.abc import Sequence

# Python's line ends. `str.splitlines` would also split at a form feed.
_LINE_END = re.compile(r"\r\n?|\n")


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)


def line_of(text: str, offset: int) -> int:
    return len(_LINE_END.findall(text, 0, offset)) + 1


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """Such as "a, b and 3 more"."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
