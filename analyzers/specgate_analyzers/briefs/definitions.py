"""The project's functions, classes, constants and data files, and which of them uses which."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from posixpath import basename
from typing import Literal

from specgate_analyzers.core.text import split_lines
from specgate_analyzers.language.stems import content_stems
from specgate_analyzers.python.source_file import UnreadableSource
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    Scope,
    first_line,
    last_name,
    targets,
    text_of,
)

_FILE_NAME = re.compile(r"""["']([\w./-]+\.[A-Za-z]\w{0,9})["']""")
_LARGEST_DATA = 200_000
_MOST_NAMESAKES = 2


@dataclass(eq=False)
class Definition:
    file: str
    name: str
    kind: Literal["function", "class", "constant", "data"]
    lines: Sequence[int]  # of a class: without its methods
    text: str
    nodes: Sequence[ast.AST] = ()
    owner: "Definition | None" = None  # the class of a method
    body: Sequence[int] = field(default=())  # the lines that run when a function is called

    @property
    def label(self) -> str:
        if self.kind == "data":
            return self.file
        name = f"{self.owner.name}.{self.name}" if self.owner else self.name
        return f"{name} ({self.file}:{self.lines[0]})"

    @cached_property
    def names(self) -> list[str]:
        """The names that it reads, in order."""
        used = (each for node in self.nodes for each in ast.walk(node))
        return [
            *dict.fromkeys(last_name(n) for n in used if isinstance(n, ast.Name | ast.Attribute))
        ]

    @cached_property
    def strings(self) -> set[str]:
        found = (text_of(each) for node in self.nodes for each in ast.walk(node))
        return set(filter(None, found))

    @cached_property
    def stems(self) -> frozenset[str]:
        return content_stems(self.text)


class Definitions:
    def __init__(self, tree: SourceTree, files: Iterable[str]) -> None:
        """Only these files are ever read."""
        self._tree = tree
        self.by_file: dict[str, list[Definition]] = {}
        self.by_name: dict[str, list[Definition]] = defaultdict(list)
        self._data_files: dict[str, list[str]] = defaultdict(list)
        self._data_of = cache(self._read_data)
        for file in files:
            if file.endswith(".py"):
                self.by_file[file] = list(self._defined_in(file, tree.body_or_empty(file), None))
                for definition in self.by_file[file]:
                    self.by_name[definition.name].append(definition)
            else:
                self._data_files[basename(file)].append(file)

    def __iter__(self) -> Iterator[Definition]:
        return (each for definitions in self.by_file.values() for each in definitions)

    def used_by(self, user: Definition) -> Iterator[Definition]:
        """A guess by name: a definition of its own file or of one that it imports comes first."""
        for name in user.names:
            named = [each for each in self.by_name.get(name, ()) if each is not user]
            near = [each for each in named if each.file == user.file]
            near = near or [e for e in named if e.file in self._tree.imports.files(user.file)]
            if len(near or named) <= _MOST_NAMESAKES:
                yield from near or named
        for path in dict.fromkeys(_FILE_NAME.findall(user.text)):
            for file in self._data_files.get(basename(path), ()):
                if f"/{file}".endswith("/" + path.lstrip("./")) and (data := self._data_of(file)):
                    yield data

    def users_of(self, used: Definition) -> Sequence[Definition]:
        return self._users.get(used, ())

    def import_lines(self, file: str) -> list[int]:
        body = self._tree.body_or_empty(file)
        imports = (node for node in body if isinstance(node, ast.Import | ast.ImportFrom))
        return [line for node in imports for line in _lines(node)]

    def lines_of(self, file: str) -> list[str]:
        return split_lines(self._tree.text(file))

    @cached_property
    def _users(self) -> dict[Definition, list[Definition]]:
        users = defaultdict(list)
        for user in self:
            for used in self.used_by(user):
                users[used].append(user)
        return users

    def _read_data(self, file: str) -> Definition | None:
        with suppress(OSError, UnreadableSource):
            is_small = (self._tree.root / file).stat().st_size <= _LARGEST_DATA
            if is_small and "\0" not in (text := self._tree.text(file)):
                lines = range(1, len(self.lines_of(file)) + 1)
                return Definition(file, basename(file), "data", lines, text)
        return None

    def _defined_in(
        self, file: str, block: Iterable[ast.AST], owner: Definition | None
    ) -> Iterator[Definition]:
        for node in block:
            if isinstance(node, Function):
                body = range(node.body[0].lineno, _lines(node).stop)
                lines = _lines(node)
                text = self._text(file, lines)
                yield Definition(file, node.name, "function", lines, text, [node], owner, body)
            elif isinstance(node, ast.ClassDef):
                yield from self._class(file, node)
            elif isinstance(node, Assignment):
                name, lines = last_name(targets(node)[0]), _lines(node)
                yield Definition(file, name, "constant", lines, self._text(file, lines), [node])
            elif isinstance(node, ast.If | ast.Try | ast.With | ast.ExceptHandler):
                yield from self._defined_in(file, ast.iter_child_nodes(node), owner)

    def _class(self, file: str, node: ast.ClassDef) -> Iterator[Definition]:
        methods = [each for each in node.body if isinstance(each, Function)]
        fields = [each for each in node.body if not isinstance(each, Function)]
        head = range(first_line(node), max(node.lineno + 1, _lines(node.body[0]).start))
        lines = sorted({*head, *(line for each in fields for line in _lines(each))})
        nodes = [*node.bases, *node.decorator_list, *fields]
        owner = Definition(file, node.name, "class", lines, self._text(file, lines), nodes)
        yield owner
        yield from self._defined_in(file, methods, owner)

    def _text(self, file: str, lines: Iterable[int]) -> str:
        source = self._tree.source(file).lines
        return "".join(source[line - 1] for line in lines)


def _lines(node: ast.stmt) -> range:
    first = first_line(node) if isinstance(node, Scope) else node.lineno
    return range(first, (node.end_lineno or first) + 1)
