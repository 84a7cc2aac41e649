"""What a piece of code mentions, and which of the project's definitions it reaches by name."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.python.syntax import Function

# A name with more definitions than this, such as `get`, says nothing about what is called.
_MOST_NAMESAKES = 3
_LONGEST_TEXT = 2000
_LONGEST_LABEL = 200
_HANDLER = re.compile(r"^_*(?:cmd|command|do|handle)_|_(?:cmd|command)$")
_ROUTE_ARGUMENT = re.compile(r"\{[^}/]*\}|<[^>/]*>|(?<=/)\d+(?=/|$)")


@dataclass(frozen=True, eq=False)
class Symbol:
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


class Symbols:
    def __init__(self, tree: SourceTree) -> None:
        self._by_name: dict[str, list[Symbol]] = defaultdict(list)
        self._by_file: dict[tuple[str, str], list[Symbol]] = defaultdict(list)
        self._by_label: dict[str, list[Symbol]] = defaultdict(list)
        self._imported_by = cache(lambda file: _imported_words(tree.module(file)))
        for file in (*tree.project_code, *tree.test_code):
            with suppress(UnreadableSource):
                for each in _definitions(file, tree.module(file).body):
                    self._by_file[file, each.name].append(each)
                    if not tree.is_test_module(file):
                        self._by_name[each.name].append(each)
                if not tree.is_test_code(file):
                    for label, each in _entrances(file, tree.module(file)):
                        self._by_label[_label(label)].append(each)

    def used_by(self, file: str, nodes: Iterable[ast.AST]) -> list[Symbol]:
        names = dict.fromkeys(filter(None, map(name_of, walk(nodes))))
        return [each for name in names for each in self._named(name, file)]

    def entered_by(self, nodes: Iterable[ast.AST]) -> list[Symbol]:
        """What tests reach through a text: a route, a subcommand or an option."""
        labels = dict.fromkeys(_label(text) for text in _arguments(nodes))
        found = (self._by_label.get(label, ()) for label in labels)
        return [each for some in found if len(some) <= _MOST_NAMESAKES for each in some]

    def _named(self, name: str, file: str) -> list[Symbol]:
        found = self._by_file.get((file, name)) or self._by_name.get(name, [])
        if len(found) > 1:
            imported = self._imported_by(file)
            found = [each for each in found if PurePosixPath(each.file).stem in imported] or found
        return found if len(found) <= _MOST_NAMESAKES else []


def _imported_words(module: ast.Module) -> set[str]:
    words = {"conftest"}
    for node in ast.walk(module):
        match node:
            case ast.ImportFrom(module=str(name)) | ast.alias(name=name):
                words.update(name.split("."))
    return words


def _definitions(file: str, body: list[ast.stmt]) -> Iterator[Symbol]:
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield Symbol(node.name, file, (node,))
            case ast.ClassDef():
                fields = tuple(each for each in node.body if not isinstance(each, Function))
                yield Symbol(node.name, file, fields)
                yield from _definitions(file, node.body)
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ) if name.isupper():
                constant = value if isinstance(value, ast.Constant) else None
                yield Symbol(name, file, (value,), constant)


def _entrances(file: str, module: ast.Module) -> Iterator[tuple[str, Symbol]]:
    for node in ast.walk(module):
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                calls = [each for each in node.decorator_list if isinstance(each, ast.Call)]
                labels = [text for call in calls for text in _arguments([call])]
                if _HANDLER.search(name) or any(name_of(c.func) == "command" for c in calls):
                    labels.append(_HANDLER.sub("", name).replace("_", "-"))
                definition = Symbol(name, file, (node,))
                yield from ((label, definition) for label in dict.fromkeys(labels))
            case ast.Call(keywords=keywords) if any(each.arg == "help" for each in keywords):
                for label in _arguments([node]):
                    yield label, Symbol(label, file, (node,))


def _arguments(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The texts that are passed by position, alone or in a list such as a command line."""
    for call in (node for node in walk(nodes) if isinstance(node, ast.Call)):
        for argument in call.args:
            for each in argument.elts if isinstance(argument, ast.List) else [argument]:
                parts = each.values if isinstance(each, ast.JoinedStr) else [each]
                texts = [p.value if isinstance(p, ast.Constant) else "{}" for p in parts]
                if texts != ["{}"] and all(isinstance(text, str) for text in texts):
                    yield "".join(map(str, texts))[:_LONGEST_LABEL]


def _label(text: str) -> str:
    """`/books/{id}`, `/books/7` and `/books/7?full=1` are one route."""
    return _ROUTE_ARGUMENT.sub("{}", text.partition("?")[0]).rstrip("/")
