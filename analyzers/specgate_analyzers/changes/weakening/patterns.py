"""Compares two regular expressions by trying each on texts that the other accepts."""

import re
import sys
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from random import Random
from typing import Any

# The standard library has no public parser for its regular expressions.
_PARSER = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_LETTERS = "aZ07_ -./:~\né"
_CATEGORIES: dict[str, Callable[[str], object]] = {
    "DIGIT": str.isdigit,
    "SPACE": str.isspace,
    "WORD": re.compile(r"\w").match,
}
_TRIES = 40
_MOST_REPEATS = 80


def accepts(pattern: str, text: str) -> bool | None:
    """None if the pattern is not valid."""
    compiled = _compile(pattern)
    return bool(compiled.search(text)) if compiled else None


def accepts_all(pattern: str, of: str) -> bool | None:
    """Whether one pattern takes every text that we can make for another; None if we make none."""
    if not (wide := _compile(pattern)) or not (narrow := _compile(of)):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        parts = _PARSER.parse(of)
    cores = {_text(parts, Random(seed)) for seed in range(_TRIES)}
    padded = (text for core in cores for text in (core, f"~{core}", f"{core}~", core.swapcase()))
    texts = list(filter(narrow.search, padded))
    return all(map(wide.search, texts)) if texts else None


def _compile(pattern: str) -> re.Pattern[str] | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(pattern)
    except (re.error, RecursionError, OverflowError):
        return None


def _text(parts: Iterable[tuple[Any, Any]], choices: Random, any_letter: bool = False) -> str:
    """A text for a parsed pattern. A lone dot is mostly meant as one, so it gives one."""
    pieces = []
    for operation, given in parts:
        match operation.name:
            case "LITERAL":
                pieces.append(chr(given))
            case "ANY":
                pieces.append(choices.choice(_LETTERS.replace("\n", "")) if any_letter else ".")
            case "NOT_LITERAL":
                pieces.append(choices.choice(_LETTERS.replace(chr(given), "")))
            case "IN":
                pieces.append(choices.choice(_members(given) or "~"))
            case "BRANCH":
                pieces.append(_text(choices.choice(given[1]), choices))
            case "SUBPATTERN":
                pieces.append(_text(given[3], choices, any_letter))
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = given
                count = min(least + choices.choice((0, 1, 4)), most, _MOST_REPEATS)
                pieces += (_text(inner, choices, any_letter=True) for _ in range(count))
    return "".join(pieces)


def _members(parts: list[tuple[Any, Any]]) -> str:
    """Some of the letters of a class such as `[^a-z\\d]`."""
    found = ""
    for operation, given in parts:
        if operation.name == "CATEGORY":
            test = _CATEGORIES[given.name.rpartition("_")[2]]
            found += "".join(each for each in _LETTERS if bool(test(each)) != ("NOT" in given.name))
        elif operation.name == "RANGE":
            within = (each for each in _LETTERS if given[0] <= ord(each) <= given[1])
            found += "".join((*map(chr, given), *within))
        elif operation.name == "LITERAL":
            found += chr(given)
    negated = parts[0][0].name == "NEGATE"
    return "".join(each for each in _LETTERS if each not in found) if negated else found
