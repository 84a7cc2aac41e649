"""The places and the assertions that a piece of a report cites, in the ways people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_LINES = r"L?\d{1,7}(?: ?[-–] ?L?\d{1,7})?(?:, ?\d{1,7}(?:[-–]\d{1,7})?(?![\w%.]|\s+\w))*"
_PLACE = re.compile(
    r"(?<![\w./\\-])(?P<path>(?:[A-Za-z]:)?[\w./\\-]{0,300}\.[A-Za-z]\w{0,7})"
    rf"(?:(?::|#(?=L)|`?,? \(?(?:lines?|linhas?) )(?P<lines>{_LINES})|(?P<test>(?:::\w+)+))"
    rf"|(?<![^\s`(,;/]):(?P<further>{_LINES})(?![\w\]])"
)
_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")
_ASSERTION = re.compile(
    r"(?:await |async )?(?:assert\b.|with .*raises|(?:pytest\.)?(?:raises|warns)\(|expect\("
    r"|[\w.\[\]\"']*assert\w*(?:\.\w+)?\()"
)
_COMPARISON = re.compile(r"[=!<>]= ?\S| is | in ")
_UNMARKED = re.compile(r"\bassert [^;—`]{0,200}?[=!]=[^;—`]{0,200}")
_STATEMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^;])+""")


@dataclass(frozen=True)
class Citation:
    path: str  # as written: perhaps only its end; empty for a bare `:33` with no file before it
    first: int = 0
    last: int = 0
    test: str = ""  # instead of lines: the name after `::`

    def __str__(self) -> str:
        lines = f"{self.first}-{self.last}" if self.last > self.first else self.first
        return f"{self.path}::{self.test}" if self.test else f"{self.path}:{lines}"


@dataclass(frozen=True)
class Quote:
    text: str
    verbatim: bool  # else it is a comparison, which writers often abridge


def mentions_a_place(text: str) -> re.Match[str] | None:
    return _PLACE.search(text)


def read_citations(text: str, path: str) -> tuple[list[Citation], list[Quote]]:
    """`path` is the file that was cited last: a bare `:33` goes on in it."""
    citations: list[Citation] = []
    quotes: list[Quote] = []

    def without_quotes(span: re.Match[str]) -> str:
        code = span[2].strip()
        place = _PLACE.match(code)
        rest = code[place.end() :].lstrip(" :-–—") if place else code
        found = list(_quotes(rest))
        quotes.extend(found)
        return span[0] if not found else f"`{place[0]}`" if place else " "

    rest = _CODE.sub(without_quotes, text)
    quotes += [Quote(found.strip(), False) for found in _UNMARKED.findall(rest)]
    for place in _PLACE.finditer(rest):
        path = place["path"] or path
        if place["test"]:
            citations.append(Citation(path, test=place["test"].rpartition(":")[2]))
        for part in filter(None, (place["lines"] or place["further"] or "").split(",")):
            numbers = [int(number) for number in re.findall(r"\d+", part)]
            citations.append(Citation(path, numbers[0], max(numbers)))
    return list(dict.fromkeys(citations)), quotes


def _quotes(code: str) -> Iterator[Quote]:
    for part in map(str.strip, _STATEMENT.findall(code)):
        if (verbatim := _ASSERTION.match(part)) or _COMPARISON.search(part):
            yield Quote(part, bool(verbatim))
