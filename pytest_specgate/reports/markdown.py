"""Pieces of GitHub-flavoured Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from posixpath import relpath
from urllib.parse import quote

from pytest_specgate.reports.wording import code_parts, is_in_tree, one_line
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import shorten

# An underscore inside a word, and an ampersand that starts no entity, mean nothing.
_MARKUP = re.compile(r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_WIDEST_CODE = 240


def literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text).replace("<", "&lt;")


def prose(text: str) -> str:
    """A sentence in which only `code` is markup."""
    return "".join(code(part) if is_code else literal(part) for part, is_code in code_parts(text))


def code(text: str, width: int | None = _WIDEST_CODE) -> str:
    text = shorten(one_line(text), width) if width else one_line(text)
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else ""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def first_bullets(items: Sequence[str], most: int) -> str:
    """The rest is folded."""
    rest = items[most:]
    return blocks(bullets(items[:most]), fold(f"{len(rest)} more", bullets(rest)) if rest else "")


def diff(lines: Iterable[str]) -> str:
    """Each line starts with its sign, so none can close the fence."""
    return "\n".join(["```diff", *lines, "```"])


def fold(label: str, block: str) -> str:
    """The label is HTML, so it must be ours."""
    return f"<details>\n<summary>{label}</summary>\n\n{block}\n\n</details>"


def folded_table(label: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return fold(f"{label} ({len(rows)})", table(header, rows)) if rows else ""


def blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


class Citer:
    """Links places to their lines, from a page in `folder`. Without an `address`, it names them."""

    def __init__(self, address: str | None, folder: str = "", rootdir: str = "") -> None:
        self._address = address
        # Pages and specs may lie above the rootdir, so links are made from the repository's top.
        self._root = f"/{rootdir}"
        self._folder = self._root + folder

    def __call__(self, place: Place, label: str = "") -> str:
        words = literal(one_line(label or str(place)))
        if self._address is None or not is_in_tree(place):
            return words
        anchor = f"#L{place.line}" if place.line else ""
        path = quote(relpath(self._root + place.file, self._folder), errors="surrogateescape")
        return f"[{words}]({self._address}{path}{anchor})"

    def quoting(self, place: Place) -> str:
        """The link, and what stands there."""
        show = code if place.file.endswith(".py") else prose
        return " ".join(filter(None, (self(place), show(place.text))))
