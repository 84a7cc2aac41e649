"""A sentence as tagged words, figures, quotations and code."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from specgate_analyzers.language.numbers import Number, numbers_in, whole_if_possible
from specgate_analyzers.language.vocabulary import (
    Language,
    Tags,
    identify,
    language_named,
    table_key,
)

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
    tags: Tags = frozenset()  # the parts that it can play; `tables/english.py` lists them
    start: int = 0  # where it stands in the text, quotes and backticks included
    end: int = 0
    numbers: tuple[Number, ...] = ()  # the readings of "12", "`12`", "twelve" or "1.5 million"

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def is_literal(self) -> bool:
        return self.kind in ("number", "quote", "code")


NOTHING = Token("mark", "")


def language_of(text: str) -> Language | None:
    """The language of the words outside quotes and code, if there is a table for it."""
    return identify([token.text.lower() for token in _scan(text) if token.kind == "word"])


def tokenize(text: str, language: Language | None) -> list[Token]:
    """The tagged tokens of a text. A phrase of the tables, or a number in words, is one token."""
    english = language_named("english")
    languages = (language, english) if language and language is not english else (english,)
    scanned = _scan(text)
    tokens = []
    position = 0
    while position < len(scanned):
        ahead = scanned[position : position + _LONGEST_PHRASE]
        token, length = _number(ahead, language) or _tagged(ahead, languages)
        tokens.append(token)
        position += length
    return tokens


def _scan(text: str) -> list[Token]:
    text = text.replace("’", "'").replace("‘", "'")
    shapes = _shapes(text)
    tokens: list[Token] = []
    end = 0
    while found := _TOKEN.search(text, end):
        start = found.start()
        end = shapes.get(start, found.end())
        kind, inner = _KINDS[found.lastgroup], found[found.lastgroup or 0]
        if start in shapes:
            tokens.append(Token("code", text[start:end], start=start, end=end))
        elif kind == "word":
            tokens += _words(inner, start)
        else:
            tokens.append(Token(kind, inner, inner if kind == "mark" else "", start=start, end=end))
    return tokens


def _words(text: str, start: int) -> list[Token]:
    """One word, or two where a figure or an elided word is stuck to it: 30s, l'erreur."""
    end = start + len(text)
    glued = None if text.isalpha() else _MEASURE.fullmatch(text) or _ELISION.fullmatch(text)
    if not glued:
        return [Token("word", text, table_key(text), start=start, end=end)]
    if glued.re is _MEASURE:
        first = [Token("number", glued[1], start=start, end=start + glued.end(1))]
    else:
        first = _words(glued[1], start)
    rest = glued[2]
    return [*first, Token("word", rest, table_key(rest), start=end - len(rest), end=end)]


def _tagged(ahead: Sequence[Token], languages: Sequence[Language]) -> tuple[Token, int]:
    """The first token or phrase with its tags, and how many tokens it takes up."""
    token = ahead[0]
    if token.key in _MARK_TAGS:
        return token._replace(tags=frozenset({_MARK_TAGS[token.key]})), 1
    if token.kind != "word":
        return token, 1
    for language in languages:
        longest = len(ahead) if token.key in language.phrase_openers else 1
        for length in range(longest, 0, -1):
            phrase = _joined(ahead[:length])
            if tags := language.tags(phrase.key):
                return phrase._replace(tags=tags), length
    return token, 1


def _number(ahead: Sequence[Token], language: Language | None) -> tuple[Token, int] | None:
    """A figure, or a number in words: "twenty-five", "twenty five", "2 million"."""
    first = ahead[0]
    spelled = language.numbers if language else {}
    if first.kind in ("number", "code"):
        numbers = numbers_in(first.text, english=bool(language and language.name == "english"))
    else:
        tens, _, ones = first.key.partition("-")
        known = tens in spelled and (not ones or (ones in spelled and spelled[tens] >= 20))
        numbers = (spelled[tens] + spelled.get(ones, 0),) if known else ()
    if not numbers:
        return None
    length = 1
    for token in ahead[1:]:
        value = spelled.get(token.key, 0)
        if value >= 100:
            numbers = (whole_if_possible(numbers[0] * value),)
        elif first.kind == "word" and numbers[0] >= 20 and 0 < value < numbers[0]:
            numbers = (numbers[0] + value,)
        else:
            break
        length += 1
    return _joined(ahead[:length])._replace(numbers=numbers), length


def _joined(parts: Sequence[Token]) -> Token:
    if len(parts) == 1:
        return parts[0]
    text = " ".join(part.text for part in parts)
    return parts[0]._replace(text=text, key=" ".join(part.key for part in parts), end=parts[-1].end)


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
