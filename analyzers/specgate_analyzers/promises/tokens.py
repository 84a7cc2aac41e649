"""A sentence as tagged words, figures, quotations and code."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from specgate_analyzers.promises.languages import Language, Tags, fold, language

Kind = Literal["word", "number", "quote", "code", "path", "mark"]
_LONGEST_PHRASE = 4
_LETTER = "0-9A-Za-z_À-ÖØ-öø-ɏ"
# Each quotation has a bounded length, so that unclosed ones cannot make the scan quadratic.
_TOKEN = re.compile(
    rf"""
      (?P<plain>[A-Za-z]+(?=[ ]))  # most tokens, so it is tried first
    | ``(?P<long_code>[^\n]{{1,600}}?)``
    | `(?P<code>[^`\n]{{1,2000}})`
    | (?<![0-9])"(?P<quote>(?:[^"\\\n]|\\.){{0,600}})"
    | (?<![{_LETTER}])'(?P<single>(?:[^'\n]|'(?=[a-z])){{0,200}})'(?![{_LETTER}])
    | [“„«「『]\s?(?P<curly>[^“”„«»「」『』\n]{{0,600}}?)\s?[”“»」』]
    | (?P<path>(?<!\S)(?:https?://|[.~]{{0,2}}/(?=\S)|--?(?=[A-Za-z])|\.(?=[a-z]))\S*[^\s.,;:)])
    | (?P<call>[A-Za-z_][\w.]{{1,80}}\((?!s\))[^()\n]{{0,300}}\))
    | (?P<placeholder></?[A-Za-z][^<>\n]{{0,40}}>)
    | (?P<number>(?:(?<![^\s(=:])[-−])?[0-9]+(?:(?:[.,]|[ \xa0\u202f](?=[0-9]{{3}}\b))[0-9]+)*
        (?!-?[{_LETTER}]|[.,:–][0-9]))
    | (?P<word>[{_LETTER}]+(?:(?:[-./:@'–]|(?<=[0-9]),(?=[0-9]))[{_LETTER}]+)*| [^\W0-9A-Za-z]+)
    | (?P<mark>->|=>|[<>=!]=|\.\.\.|\n|\S)
    """,
    re.VERBOSE,
)
_KINDS: dict[str | None, Kind] = {
    "plain": "word",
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


class Token(NamedTuple):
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
    tongues = tuple(each for each in dict.fromkeys((tongue, language("en"))) if each)
    tagged = []
    position = 0
    while position < len(tokens):
        token, length = _tagged(tokens, position, tongues)
        tagged.append(token)
        position += length
    return tagged


def _tagged(
    tokens: Sequence[Token], start: int, tongues: tuple[Language, ...]
) -> tuple[Token, int]:
    token = tokens[start]
    if token.key in _MARK_TAGS:
        return token._replace(tags=frozenset({_MARK_TAGS[token.key]})), 1
    if token.kind != "word":
        return token, 1
    for tongue in tongues:
        opens = token.key in tongue.phrase_openers
        for length in range(_LONGEST_PHRASE if opens else 1, 1, -1):
            parts = tokens[start : start + length]
            key = " ".join(part.key for part in parts)
            if tags := tongue.tags(key):
                return Token("word", " ".join(part.text for part in parts), key, tags), len(parts)
        if tags := tongue.tags(token.key):
            return Token("word", token.text, token.key, tags), 1
    return token, 1


@lru_cache(maxsize=8192)
def _words(text: str) -> tuple[Token, ...]:
    """One word, or two where a figure or an elided word is stuck to it: 30s, l'erreur."""
    if measure := _MEASURE.fullmatch(text):
        return Token("number", measure[1]), *_words(measure[2])
    elided = _ELISION.fullmatch(text)
    return tuple(
        Token("word", word, fold(word)) for word in (elided.groups() if elided else [text])
    )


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
