"""What stands at a cited place."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from posixpath import basename, splitext

from specgate_analyzers.audit.citations import Citation
from specgate_analyzers.checks.outline import Code
from specgate_analyzers.checks.sites import DraftCheck
from specgate_analyzers.checks.unrun import read_unrun
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.text import split_lines
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.python.syntax import Function, first_line, last_name
from specgate_analyzers.specs.decoding import read_spec_text


@dataclass(frozen=True)
class CitedStatement:
    file: str
    first: int
    last: int  # of a block, the last line of its header
    text: str
    function: Function | None = None  # the outermost one around it
    disabled: bool = False  # by a skip or xfail mark
    read: Callable[[], list[DraftCheck]] = field(default=list, compare=False)

    @cached_property
    def checks(self) -> list[DraftCheck]:
        """None unless it asserts, in Python test code."""
        return self.read()


@dataclass(frozen=True)
class Passage:
    file: str
    statements: tuple[CitedStatement, ...]  # at the cited lines
    whole_file: tuple[CitedStatement, ...]


class NotThere(Exception):
    """The cited place does not exist."""


class Unclear(Exception):
    """The cited place cannot be looked at."""


class Passages:
    def __init__(self, tree: SourceTree, at_hand: Iterable[str]) -> None:
        """A partial path means a file `at_hand`, or one cited before, sooner than another."""
        self._tree, self._code = tree, Code(tree)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file in tree.files:
            self._by_name[basename(file)].append(file)
        self._suffixes = {".py", *(splitext(name)[1] for name in self._by_name)}
        self._cited = dict.fromkeys(at_hand)  # the latest last
        self._read = cache(self._read_file)

    def is_a_file(self, citation: Citation) -> bool:
        """Unlike `example.org:8080`, and a bare `:8080` before any file is named."""
        return splitext(citation.path)[1] in self._suffixes

    def at(self, citation: Citation) -> list[Passage]:
        """More than one where a partial path leaves the file open."""
        found, failure = [], NotThere(f"{citation}: there is no such file")
        files = self._files(citation.path)
        for file in files:
            try:
                found.append(self._passage(file, citation))
            except NotThere as error:
                failure = error
        if not found:
            raise failure
        if len(files) == 1:
            self._cited.pop(files[0], None)
            self._cited[files[0]] = None
        return found

    def _files(self, written: str) -> list[str]:
        path = re.sub(r"^(?:\.+/)+", "", written.replace("\\", "/"))
        named = self._by_name.get(basename(path), [])
        if path in named:
            return [path]
        if ending := [file for file in named if file.endswith(f"/{path}")]:
            return [file for file in self._cited if file in ending][-1:] or ending
        # Written from above the rootdir: on another machine, or in a larger repository.
        inside = sorted((file for file in named if path.endswith(f"/{file}")), key=len)
        if not inside and re.match("/|[A-Za-z]:", path):
            raise Unclear(f"{written} is outside the project")
        return inside[-1:]

    def _passage(self, file: str, citation: Citation) -> Passage:
        length, statements = self._read(file)
        if citation.test:
            cited = [s for s in statements if s.function and s.function.name == citation.test]
            if not cited and not any(f"class {citation.test}" in s.text for s in statements):
                raise NotThere(f"{file} has no {citation.test}")
        elif not 1 <= citation.first <= length or citation.last > length + 1:
            raise NotThere(f"{citation}: {file} has only {length} lines")
        else:
            cited = [each for each in statements if _is_cited(each, citation)]
        return Passage(file, tuple(cited), statements)

    def _read_file(self, file: str) -> tuple[int, tuple[CitedStatement, ...]]:
        try:
            is_python = file.endswith(".py")
            text = self._tree.text(file) if is_python else read_spec_text(self._tree, file)
            lines = split_lines(text.removesuffix("\n"))
            if not is_python:
                return len(lines), tuple(
                    CitedStatement(file, n, n, t) for n, t in enumerate(lines, 1)
                )
            walk = _Listing(file, lines, self._code)
            return len(lines), tuple(walk.statements(self._tree.module(file), None, False))
        except (UnreadableSource, InputError, RecursionError) as error:
            raise Unclear(f"cannot read {error}") from error


def _is_cited(statement: CitedStatement, citation: Citation) -> bool:
    """To cite a test's first line alone is to cite all of it."""
    function, line = statement.function, citation.first
    whole = function and line == citation.last <= function.lineno and first_line(function) <= line
    return bool(whole) or (statement.first <= citation.last and line <= statement.last)


@dataclass(frozen=True)
class _Listing:
    file: str
    lines: list[str]
    code: Code

    def statements(
        self, node: ast.AST, function: Function | None, off: bool
    ) -> Iterator[CitedStatement]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr) or _is_docstring(child):
                continue
            inside = function or (child if isinstance(child, Function) else None)
            marks = map(last_name, getattr(child, "decorator_list", ()))
            disabled = off or not {"skip", "xfail"}.isdisjoint(marks)
            if isinstance(child, ast.stmt):
                yield self._statement(child, inside, disabled)
            yield from self.statements(child, inside, disabled)

    def _statement(
        self, node: ast.stmt, function: Function | None, disabled: bool
    ) -> CitedStatement:
        first = first_line(node) if isinstance(node, Function | ast.ClassDef) else node.lineno
        body = getattr(node, "body", None)
        last = max(node.lineno, body[0].lineno - 1) if body else node.end_lineno or first
        text = "\n".join(self.lines[first - 1 : last]).strip()
        if self.code.tree.role(self.file) == "project":
            return CitedStatement(self.file, first, last, text, function, disabled)
        read = partial(read_unrun, self.code, self.file, node, function)
        return CitedStatement(self.file, first, last, text, function, disabled, read)


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
