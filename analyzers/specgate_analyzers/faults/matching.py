"""Finds an edit's old text in a file, also after a formatter has been over it.

The text is sought as written. Failing that, it is sought as a run of tokens, in which spacing and
the kind of quote do not count; nor, in Python, do comments, commas, backslashes and parentheses
that only group. Either way it must start and end with a whole word or number.
"""

import keyword
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_WORD = r"[0-9A-Za-z_À-ɏ]"
_TOKEN = re.compile(rf"[0-9]{_WORD}*(?:\.[0-9]{_WORD}*)?|{_WORD}+|[=!<>]=|\S")
_STRING_OR_COMMENT = re.compile(
    r"""(?P<long>\"{3}(?:\\.|[^\\])*?\"{3}|'{3}(?:\\.|[^\\])*?'{3})"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?P<comment>\#[^\r\n]*)""",
    re.DOTALL,
)


class CodeToken(NamedTuple):
    text: str
    start: int
    end: int
    optional: bool  # a formatter may add or drop it


@dataclass(frozen=True)
class Match:
    start: int
    end: int
    exact: bool
    first: int = 0  # of a match by tokens: the position of its first among the required ones


class Text:
    """A file, or a piece of one, taken apart for matching."""

    def __init__(self, text: str, *, python: bool) -> None:
        self.text, self.python = text, python

    @cached_property
    def tokens(self) -> list[CodeToken]:
        code = self.text
        if self.python:
            code = _STRING_OR_COMMENT.sub(_blank_if_comment, code)
        tokens: list[CodeToken] = []
        for found in _TOKEN.finditer(code):
            previous = tokens[-1].text if tokens else ""
            optional = self.python and _is_optional(found[0], previous)
            tokens.append(CodeToken(found[0].replace("'", '"'), *found.span(), optional))
        return tokens

    @cached_property
    def required(self) -> list[CodeToken]:
        return [token for token in self.tokens if not token.optional]

    def find(self, old: "Text") -> list[Match]:
        """Each place that holds the old text; one in a docstring only if there is no other."""
        matches = list(self._as_written(old.text)) or list(self._by_tokens(old))
        if len(matches) > 1:
            matches = [m for m in matches if not self._lies_in(m, "long")] or matches
        if len(matches) > 1:
            matches = [m for m in matches if self._has_comments_of(old, m)] or matches
        if len(matches) > 1 and old.text[0] in " \t":
            indent = self.indent_at
            matches = [m for m in matches if indent(m.start) == indent_of(old.text)] or matches
        return matches

    def is_unique_in_any_layout(self, old: "Text") -> bool:
        return len(list(self._by_tokens(old))) == 1

    def find_by_tokens(self, old: "Text", around: Match) -> Match | None:
        """The same place as an exact match, for an edit that must be indented anew."""
        return next((m for m in self._by_tokens(old) if around.start <= m.start < around.end), None)

    def indent_at(self, offset: int) -> str | None:
        """The indent of the line, if nothing else stands before the offset."""
        before = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return None if before.strip() else before + indent_of(self.text[offset : offset + 200])

    def optional_before(self, token: CodeToken) -> list[CodeToken]:
        """The optional tokens that lead up to this one, nearest first."""
        position = self._positions[token.start]
        return _leading_optional(self.tokens[max(position - 8, 0) : position][::-1])

    def optional_after(self, token: CodeToken) -> list[CodeToken]:
        position = self._positions[token.start]
        return _leading_optional(self.tokens[position + 1 : position + 9])

    def open_parentheses(self, start: int, end: int) -> list[CodeToken]:
        """Those that are opened in this span and not closed in it."""
        opened = []
        for token in self.between(start, end):
            if token.text == "(":
                opened.append(token)
            elif token.text == ")" and opened:
                opened.pop()
        return opened

    def between(self, start: int, end: int) -> list[CodeToken]:
        return self.tokens[bisect_right(self._ends, start) : bisect_right(self._ends, end)]

    @cached_property
    def _ends(self) -> list[int]:
        return [token.end for token in self.tokens]

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {token.start: position for position, token in enumerate(self.tokens)}

    @cached_property
    def _asides(self) -> list[re.Match[str]]:
        found = _STRING_OR_COMMENT.finditer(self.text) if self.python else iter(())
        return [each for each in found if each.lastgroup]

    def _has_comments_of(self, old: "Text", match: Match) -> bool:
        """Within the match, or no further from it than the old text is long."""
        reach = len(old.text)
        around = self.text[max(match.start - reach, 0) : match.end + reach]
        return all(each[0].strip("# ") in around for each in old._asides if each["comment"])

    def _lies_in(self, match: Match, kind: str) -> bool:
        found = self.text[match.start : match.end]
        start, end = match.end - len(found.lstrip()), match.start + len(found.rstrip())
        return any(
            aside.lastgroup == kind and aside.start() <= start and end <= aside.end()
            for aside in self._asides
        )

    def _as_written(self, old: str) -> Iterator[Match]:
        pattern = r"\r?\n".join(map(re.escape, old.split("\n")))
        for found in re.finditer(pattern, self.text):
            match = Match(*found.span(), exact=True)
            is_whole = not any(map(self._splits_token, found.span()))
            if is_whole and not self._lies_in(match, "comment"):
                yield match

    def _splits_token(self, offset: int) -> bool:
        line_start = self.text.rfind("\n", 0, offset) + 1
        if self.text[offset - 2 : offset - 1] == "\\":  # the n of \n is not part of the next word
            return False
        for token in _TOKEN.finditer(self.text, max(line_start, offset - 200), offset + 2):
            if token.start() < offset < token.end():
                return True
        return False

    def _by_tokens(self, old: "Text") -> Iterator[Match]:
        sought = [token.text for token in old.required]
        texts = [token.text for token in self.required]
        left_open = len(old.open_parentheses(0, len(old.text)))
        for first, text in enumerate(texts):
            if not sought or text != sought[0] or texts[first : first + len(sought)] != sought:
                continue
            head, tail = self.required[first], self.required[first + len(sought) - 1]
            end = [tail, *self.optional_after(tail)][-1].end
            calls = [each for each in self.open_parentheses(head.start, end) if not each.optional]
            # Otherwise `save()` would be found in `save(force=True)`.
            if len(calls) <= left_open:
                yield Match(head.start, tail.end, exact=False, first=first)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _blank_if_comment(found: re.Match[str]) -> str:
    return " " * len(found[0]) if found["comment"] else found[0]


def _is_optional(text: str, previous: str) -> bool:
    if text == "(":
        is_name = previous.isidentifier() and not keyword.iskeyword(previous)
        return not (is_name or previous in (")", "]"))
    return text in (")", ",", "\\")


def _leading_optional(tokens: Sequence[CodeToken]) -> list[CodeToken]:
    count = next((n for n, token in enumerate(tokens) if not token.optional), len(tokens))
    return list(tokens[:count])
