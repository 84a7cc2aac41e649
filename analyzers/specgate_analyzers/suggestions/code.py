"""What a piece of code mentions, and which of the project's definitions it reaches by name."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from specgate_analyzers.sources import SourceTree, UnreadableSource

_Function = ast.FunctionDef | ast.AsyncFunctionDef
# A name with more definitions than this, such as `get`, says nothing about what is called.
_MOST_NAMESAKES = 3
_LONGEST_TEXT = 2000


@dataclass(frozen=True, eq=False)
class Definition:
    """A function, a constant, or a class without its methods."""

    name: str
    file: str
    nodes: tuple[ast.AST, ...]
    constant: ast.Constant | None = None


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (each for node in nodes for each in ast.walk(node))


def name_of(node: ast.AST) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.arg(arg=name):
            return name
    return ""


def mentions(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The names, texts and numbers in the code."""
    for node in walk(nodes):
        match node:
            case ast.Constant(value=str(text)):
                yield text[:_LONGEST_TEXT]
            case ast.Constant(value=int(number) | float(number)) if abs(number) < 1e15:
                yield str(number)
            case ast.keyword(arg=str(name)):
                yield name
            case _ if name := name_of(node):
                yield name


class Definitions:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._by_name: dict[str, list[Definition]] = defaultdict(list)
        self._by_file: dict[tuple[str, str], list[Definition]] = defaultdict(list)
        self._imports: dict[str, set[str]] = {}
        for file in (*tree.project_code, *tree.test_code):
            with suppress(UnreadableSource):
                for each in _definitions(file, tree.module(file).body):
                    self._by_file[file, each.name].append(each)
                    if not tree.is_test_module(file):
                        self._by_name[each.name].append(each)

    def used_by(self, file: str, nodes: Iterable[ast.AST]) -> list[Definition]:
        names = dict.fromkeys(filter(None, map(name_of, walk(nodes))))
        return [each for name in names for each in self._named(name, file)]

    def _named(self, name: str, file: str) -> list[Definition]:
        found = self._by_file.get((file, name)) or self._by_name.get(name, [])
        if len(found) > 1:
            imported = self._imported_by(file)
            found = [each for each in found if PurePosixPath(each.file).stem in imported] or found
        return found if len(found) <= _MOST_NAMESAKES else []

    def _imported_by(self, file: str) -> set[str]:
        if file not in self._imports:
            names = self._imports[file] = {"conftest"}
            for node in ast.walk(self._tree.module(file)):
                match node:
                    case ast.ImportFrom(module=str(name)) | ast.alias(name=name):
                        names.update(name.split("."))
        return self._imports[file]


def _definitions(file: str, body: list[ast.stmt]) -> Iterator[Definition]:
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield Definition(node.name, file, (node,))
            case ast.ClassDef():
                fields = tuple(each for each in node.body if not isinstance(each, _Function))
                yield Definition(node.name, file, fields)
                yield from _definitions(file, node.body)
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ) if name.isupper():
                constant = value if isinstance(value, ast.Constant) else None
                yield Definition(name, file, (value,), constant)
