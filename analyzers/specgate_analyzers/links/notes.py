"""The words on and around a test: its names, docstrings and comments."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import LinkSource
from specgate_analyzers.core.text import split_lines
from specgate_analyzers.python.source_file import comments_in
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Scope, first_line

_MAY_LINK = re.compile(r"#[^\n#]{0,300}?(?:\d|R:|[Ss]c[eé]nario|[Cc]en[aá]rio|Szenario)")
_FOR_TOOLS = re.compile(r"#\s*(?:noqa|type:|pylint|pragma|pyright|fmt:|ruff:|nosec|flake8)[^#]*")
_CODE = re.compile(r"#+\s*(?:@|def |async def |class \w+[(:]|assert )")
_MAX_GAP = 2  # blank lines between a banner comment and its test


@dataclass(frozen=True)
class Note:
    source: LinkSource
    text: str
    file: str
    line: int

    def place(self, offset: int = 0) -> Place:
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        shown = self.text[start : end if end >= 0 else None].strip()
        return Place(self.file, self.line + self.text.count("\n", 0, offset), shown)


class NoteReader:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._read = cache(self._read_file)

    def of_definition(self, file: str, node: Scope) -> list[Note]:
        """For a class, without the comments in its body: those belong to its tests."""
        comments = self._comments(file, node)
        return [Note("name", node.name, file, node.lineno), *docstring(file, node), *comments]

    def _comments(self, file: str, node: Scope) -> Iterator[Note]:
        lines, comments = self._read(file)
        if not comments:
            return
        top = first_line(node)
        is_class = isinstance(node, ast.ClassDef)
        last = node.lineno if is_class else node.end_lineno or top
        while not is_class and last + 1 in comments and _indent(lines[last]) > node.col_offset:
            last += 1
        above = _block_above(lines, top, node.col_offset)
        # A test that is commented out says nothing of the one below it.
        if any(_CODE.match(comments.get(number, "")) for number in above):
            above = range(0)
        for numbers in (above, range(top, last + 1)):
            texts = (comments.get(number, "") for number in numbers)
            text = "\n".join("" if _CODE.match(each) else each for each in texts)
            if text.strip():
                yield Note("comment", text, file, numbers[0])

    def _read_file(self, file: str) -> tuple[list[str], dict[int, str]]:
        text = self._tree.text_or_empty(file)
        comments = comments_in(text) if _MAY_LINK.search(text) else {}
        return split_lines(text), {n: _FOR_TOOLS.sub("", each) for n, each in comments.items()}


def docstring(file: str, node: Scope | ast.Module) -> list[Note]:
    text = ast.get_docstring(node, clean=False)
    source: LinkSource = "module" if isinstance(node, ast.Module) else "docstring"
    return [Note(source, text, file, node.body[0].lineno)] if text else []


def _block_above(lines: list[str], top: int, indent: int) -> range:
    """The numbers of the comment lines just above line `top`."""
    end = top - 1
    while end > max(0, top - 1 - _MAX_GAP) and not lines[end - 1].strip():
        end -= 1
    start = end
    while start and lines[start - 1].lstrip()[:1] == "#" and _indent(lines[start - 1]) <= indent:
        start -= 1
    return range(start + 1, end + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
