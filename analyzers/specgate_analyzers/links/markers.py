"""The `spec` markers that a test's source shows."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from specgate_analyzers.core.places import Place
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.suite.collector import StaticTest


@dataclass(frozen=True)
class Marker:
    name: str
    place: Place


class MarkerReader:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._module_values = cache(lambda file: dict(_assignments(tree.body_or_empty(file))))
        self._of_scope: dict[object, list[Marker]] = {}

    def markers_of(self, test: StaticTest) -> list[Marker]:
        """Its own, then those of its parametrize rows, its classes and its module."""
        markers = self.markers_in(test.file, test.node.decorator_list)
        for cls in (*reversed(test.classes), *test.bases):
            file, node = cls.scope.file, cls.node
            if node not in self._of_scope:
                marks = [*node.decorator_list, *_pytestmarks(node.body)]
                self._of_scope[node] = self.markers_in(file, marks)
            markers += self._of_scope[node]
        if test.module not in self._of_scope:
            marks = _pytestmarks(self._tree.body_or_empty(test.module))
            self._of_scope[test.module] = self.markers_in(test.module, marks)
        return markers + self._of_scope[test.module]

    def markers_in(self, file: str, expressions: Iterable[ast.expr]) -> list[Marker]:
        """Names of the module's constants are followed, as in `parametrize("x", CASES)`."""
        pending, followed, markers = list(expressions), set[str](), list[Marker]()
        for expression in pending:
            values = self._module_values(file)
            for node in ast.walk(expression):
                if isinstance(node, ast.Name) and node.id in values and node.id not in followed:
                    followed.add(node.id)
                    pending.append(values[node.id])
                elif isinstance(node, ast.Call) and _is_spec_mark(node.func, values):
                    place = Place(file, node.lineno, ast.unparse(node))
                    markers += (Marker(name, place) for name in _texts(node.args, values))
        return markers


def _assignments(body: Sequence[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    for node in body:
        match node:
            case (
                ast.Assign([ast.Name(name)], value)
                | ast.AugAssign(ast.Name(name), _, value)
                | ast.AnnAssign(ast.Name(name), _, ast.expr() as value)
            ):
                yield name, value


def _pytestmarks(body: Sequence[ast.stmt]) -> list[ast.expr]:
    return [value for name, value in _assignments(body) if name == "pytestmark"]


def _is_spec_mark(called: ast.expr, values: dict[str, ast.expr]) -> bool:
    match values.get(called.id) if isinstance(called, ast.Name) else called:
        case ast.Attribute(ast.Attribute(_, "mark") | ast.Name("mark"), "spec"):
            return True
    return False


def _texts(arguments: Iterable[ast.expr], values: dict[str, ast.expr]) -> Iterator[str]:
    for argument in arguments:
        match argument:
            case ast.Constant(str() | int() | float() as value):
                yield str(value)
            case ast.List(items) | ast.Tuple(items):
                yield from _texts(items, values)
            case ast.Starred(inner):
                yield from _texts([inner], values)
            case ast.Name(name) if name in values:
                others = {key: value for key, value in values.items() if key != name}
                yield from _texts([values[name]], others)
