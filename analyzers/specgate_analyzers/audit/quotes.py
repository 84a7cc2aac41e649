"""Whether code says what a report quotes, whatever the layout and the style of quotes."""

import re
from functools import lru_cache

_STRING = r"\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'"
_COMMENT = re.compile(rf"({_STRING})|\s#.*")
_TOKEN = re.compile(r"\d+\.\d+|\w+|[=!<>]=|[^\s\w,()'\"\\]")
_ELISION = re.compile(r"\.\.\.|…")
# One quote for several like assertions: `role == "admin"/"owner"`.
_ALTERNATIVES = re.compile(rf"(?<=[\"'])/(?:{_STRING})")
_LITERAL = re.compile(rf"{_STRING}|\b\d+(?:\.\d+)?\b|\b(?:True|False|None)\b")


def says(code: str, quote: str) -> bool:
    """Token by token, so `== 40` is not found in `== 401`. An ellipsis stands for anything."""
    text, position = _spaced(code), 0
    parts = _ELISION.split(_ALTERNATIVES.sub("", quote))
    for number, part in enumerate(parts):
        # An ellipsis may fall inside a word.
        wanted = _spaced(part)[bool(number) : None if number == len(parts) - 1 else -1]
        if (position := text.find(wanted, position)) < 0:
            return False
        position += len(wanted.rstrip())
    return True


def has_its_values(code: str, quote: str) -> bool:
    """For an abridged comparison: whether the values on its right are in the code."""
    expected = re.split(r"[=!<>]=| is ", quote, maxsplit=1)[-1]
    return all(says(code, literal) for literal in _LITERAL.findall(expected))


@lru_cache(maxsize=20_000)
def _spaced(code: str) -> str:
    bare = _COMMENT.sub(lambda found: found[1] or "", code)
    return f" {' '.join(_TOKEN.findall(bare))} "
