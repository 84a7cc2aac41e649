"""What the code of a test mentions: its own, its helpers' and its fixtures'."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from specgate_analyzers.core.records import NodeId, function_id
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    last_name,
    parameters,
    targets,
    text_of,
)

_SHARED_SETUP = ("setUpClass", "setUpTestData", "setUpModule", "setup_class", "setup_module")


@dataclass(frozen=True)
class Mentions:
    own: tuple[ast.AST, ...] = ()  # the nodes of the test, its helpers and its narrow fixtures
    shared: tuple[ast.AST, ...] = ()  # those that run once for many tests, and are credited to one


class TestCode:
    __test__ = False

    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._definitions = cache(self._read)
        self._nodes = cache(lambda definition: tuple(ast.walk(definition)))

    def mentions(self, tests: Iterable[str]) -> Mentions:
        own: list[ast.AST] = []
        shared: list[ast.AST] = []
        for test in dict.fromkeys(map(function_id, tests)):
            for definition, is_shared in self._used_by(test):
                (shared if is_shared else own).extend(self._nodes(definition))
        return Mentions(tuple(own), tuple(shared))

    def _used_by(self, test: str) -> Iterator[tuple[ast.stmt, bool]]:
        file, scopes, _ = NodeId.parse(test)
        files = [file, *(str(folder / "conftest.py") for folder in PurePosixPath(file).parents)]
        tables = [self._definitions(each) for each in files]
        qualified = ".".join(scopes[-2:])
        roots = [qualified if qualified in tables[0] else qualified.rpartition(".")[2]]
        pending, seen = [(name, False) for name in (*roots, *_SHARED_SETUP)], set()
        for name, inherited in pending:
            if name in seen:
                continue
            seen.add(name)
            for definition in next((table[name] for table in tables if name in table), ()):
                is_shared = inherited or _runs_once(definition)
                yield definition, is_shared
                pending.extend((used, is_shared) for used in self._uses(definition))

    def _uses(self, definition: ast.stmt) -> Iterator[str]:
        if isinstance(definition, Function):
            yield from (arg.arg for arg, _ in parameters(definition))
        for node in self._nodes(definition):
            if isinstance(node, ast.Name):
                yield node.id
            elif isinstance(node, ast.Attribute) and last_name(node.value) == "self":
                yield node.attr

    def _read(self, file: str) -> dict[str, list[ast.stmt]]:
        found: dict[str, list[ast.stmt]] = defaultdict(list)
        for node in self._tree.body_or_empty(file):
            if isinstance(node, Function):
                found[node.name].append(node)
            elif isinstance(node, Assignment):
                for target in targets(node):
                    found[last_name(target)].append(node)
            elif isinstance(node, ast.ClassDef):
                for method in (each for each in node.body if isinstance(each, Function)):
                    found[method.name].append(method)
                    found[f"{node.name}.{method.name}"].append(method)
        return dict(found)


def _runs_once(definition: ast.stmt) -> bool:
    if not isinstance(definition, Function):
        return True
    scopes = (
        text_of(keyword.value)
        for decorator in definition.decorator_list
        if isinstance(decorator, ast.Call)
        for keyword in decorator.keywords
        if keyword.arg == "scope"
    )
    return definition.name in _SHARED_SETUP or any(scope != "function" for scope in scopes)
