"""A sentence as tagged words, figures, quotations and code."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from specgate_analyzers.specs.outcomes.languages import Language, Tags, language

Kind = Literal["word", "number", "quote", "code", "path", "mark"]
_LONGEST_PHRASE = 3
_LETTER = "0-9A-Za-z_À-ÖØ-öø-ɏ"
# Each quotation has a bounded length, so that unclosed ones cannot make the scan quadratic.
_TOKEN = re.compile(
    rf"""
      ``(?P<long_code>[^\n]{{1,600}}?)``
    | `(?P<code>[^`\n]{{1,2000}})`
    | (?<![0-9])"(?P<quote>(?:[^"\\\n]|\\.){{0,600}})"
    | (?<![{_LETTER}])'(?P<single>(?:[^'\n]|'(?=[a-z])){{0,200}})'(?![{_LETTER}])
    | [“„«「『]\s?(?P<curly>[^“”„«»「」『』\n]{{0,600}}?)\s?[”“»」』]
    | (?P<path>(?<!\S)(?:https?://|[.~]{{0,2}}/(?=\S)|--?(?=[A-Za-z])|\.(?=[a-z]))\S*[^\s.,;:)])
    | (?P<call>[A-Za-z_][\w.]{{1,80}}\((?!s\))[^()\n]{{0,300}}\))
    | (?P<placeholder></?[A-Za-z][^<>\n]{{0,40}}>)
    | (?P<number>(?:(?<![^\s(=:])[-−])?[0-9]+(?:(?:[.,]|[\xa0\u202f](?=[0-9]{{3}}))[0-9]+)*
        (?![{_LETTER}]|[-.,:–][0-9]))
    | (?P<word>[{_LETTER}]+(?:(?:[-./:@'–]|(?<=[0-9]),(?=[0-9]))[{_LETTER}]+)*| [^\W0-9A-Za-z]+)
    | (?P<mark>->|=>|[<>=!]=|\.\.\.|\n|\S)
    """,
    re.VERBOSE,
)
_KINDS: dict[str | None, Kind] = {
    "long_code": "code",
    "call": "code",
    "code": "code",
    "quote": "quote",
    "single": "quote",
    "curly": "quote",
    "path": "path",
    "placeholder": "path",
    "number": "number",
    "word": "word",
    "mark": "mark",
}
_MEASURE = re.compile(
    r"([0-9]+(?:[.,][0-9]+)?)-?(m?s|min|h|[kKMG]i?B|k?g|[ck]m|px|second|minute|hour|day|week|character|digit)"
)
_ELISION = re.compile(r"(?i)([ldnsc]|qu|lorsqu|jusqu)'(.+)")
_MARK_TAGS = {
    "=": "be",
    "==": "be",
    "≠": "not",
    "!=": "not",
    "~": "approximate",
    "≈": "approximate",
    "±": "approximate",
    ">": "at-least",
    ">=": "at-least",
    "≥": "at-least",
    "<": "at-most",
    "<=": "at-most",
    "≤": "at-most",
    "%": "percent",
    "/": "or",
    "|": "or",
    "#": "reference",
    "§": "reference",
    **dict.fromkeys("$€£¥", "money"),
}


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str  # without its quotes or backticks
    key: str = ""  # of a word or mark: in lower case and without accents
    tags: Tags = frozenset()

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def is_literal(self) -> bool:
        return self.kind in ("number", "quote", "code")


NOTHING = Token("mark", "")


def fold(word: str) -> str:
    lower = word.casefold()
    if lower.isascii() or lower == "é":  # Portuguese: "é" is "is", and "e" is "and"
        return lower
    return "".join(c for c in unicodedata.normalize("NFD", lower) if not unicodedata.combining(c))


def scan(text: str) -> list[Token]:
    text = text.replace("’", "'").replace("‘", "'")
    shapes = _shapes(text)
    tokens: list[Token] = []
    position = 0
    while found := _TOKEN.search(text, position):
        position = shapes.get(found.start(), found.end())
        kind, inner = _KINDS[found.lastgroup], found[found.lastgroup or 0]
        if found.start() in shapes:
            tokens.append(Token("code", text[found.start() : position]))
        elif kind == "word":
            tokens += _words(inner)
        else:
            tokens.append(Token(kind, inner, inner if kind == "mark" else ""))
    return tokens


def tag(tokens: Sequence[Token], tongue: Language | None) -> list[Token]:
    """The tokens with their tags, each phrase joined into one."""
    tongues = [each for each in dict.fromkeys((tongue, language("en"))) if each]
    tagged = []
    position = 0
    while position < len(tokens):
        token, length = _tagged(tokens, position, tongues)
        tagged.append(token)
        position += length
    return tagged


def _tagged(tokens: Sequence[Token], start: int, tongues: list[Language]) -> tuple[Token, int]:
    token = tokens[start]
    if token.key in _MARK_TAGS:
        return replace(token, tags=frozenset({_MARK_TAGS[token.key]})), 1
    if token.kind != "word":
        return token, 1
    for tongue in tongues:
        opens = token.key in tongue.phrase_openers
        for length in range(_LONGEST_PHRASE if opens else 1, 0, -1):
            parts = tokens[start : start + length]
            key = " ".join(part.key for part in parts)
            if tags := tongue.tags(key):
                return Token("word", " ".join(part.text for part in parts), key, tags), len(parts)
    return token, 1


def _words(text: str) -> Iterator[Token]:
    if measure := _MEASURE.fullmatch(text):
        yield Token("number", measure[1])
        text = measure[2]
    elif elided := _ELISION.fullmatch(text):
        yield Token("word", elided[1], elided[1].lower())
        text = elided[2]
    yield Token("word", text, fold(text))


def _shapes(text: str) -> dict[int, int]:
    """Where each pair of braces, or brackets around data, starts and ends."""
    ends, opened = {}, []
    for bracket in re.finditer(r"[][{}]", text):
        if bracket[0] in "[{":
            opened.append(bracket.start())
        elif opened:
            start = opened.pop()
            if text[start] == "{" or text[start + 1] in "]\"'{0123456789":
                ends[start] = bracket.end()
    return ends
