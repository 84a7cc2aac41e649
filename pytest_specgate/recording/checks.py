"""The checks that a passed test must have made: those at the top level of its body."""

import ast
from collections.abc import Iterable, Iterator, Mapping

import pytest

from specgate_analyzers.assertions.model import Check, Fact, Relation, TestChecks, Value
from specgate_analyzers.places import Place
from specgate_analyzers.records import TestRecord
from specgate_analyzers.settings import Settings
from specgate_analyzers.sources import SourceTree, UnreadableSource

_RELATIONS: dict[type, Relation] = {
    ast.Eq: "equals",
    ast.Is: "equals",
    ast.NotEq: "differs",
    ast.IsNot: "differs",
}


class CheckRecorder:
    @classmethod
    def install(cls, config: pytest.Config) -> "CheckRecorder":
        return cls()

    def configure(self, tree: SourceTree, settings: Settings) -> None:
        self._tree = tree

    def examine(self, tests: Iterable[TestRecord]) -> Mapping[str, TestChecks]:
        return {test.id: self._examine(test) for test in tests if test.outcome == "passed"}

    def _examine(self, test: TestRecord) -> TestChecks:
        try:
            body, text = self._tree.module(test.file).body, self._tree.text(test.file)
        except UnreadableSource as error:
            return TestChecks(problem=str(error))
        for name in test.qualname.split("."):
            body = next((n.body for n in body if getattr(n, "name", "") == name), [])  # type: ignore[attr-defined]
        checks = []
        for statement in body:
            node = statement.items[0].context_expr if isinstance(statement, ast.With) else statement
            if facts := tuple(_facts(node)):
                place = Place(test.file, node.lineno, ast.get_source_segment(text, node) or "")
                sound = facts[0].relation in ("equals", "raises", "contains")
                checks.append(Check(place, facts, "sound" if sound else "weak"))
        return TestChecks(tuple(checks))


def _facts(node: ast.AST) -> Iterator[Fact]:
    match node:
        case ast.Assert(ast.Compare(left, [op], [right])) if type(op) in _RELATIONS:
            yield Fact(_RELATIONS[type(op)], ast.unparse(left), _path(left), _literal(right))
        case ast.Assert(ast.Compare(left, [ast.In()], [right])):
            yield Fact("contains", ast.unparse(right), _path(right), _literal(left))
        case ast.Assert(test):
            yield Fact("truthy", ast.unparse(test), _path(test))
        case ast.Call(ast.Attribute(attr="raises"), [kind]):
            name = ast.unparse(kind).rpartition(".")[2]
            yield Fact("raises", "", (), Value("class", types=(name,)))


def _path(node: ast.expr) -> tuple[str, ...]:
    match node:
        case ast.Attribute(value, name) | ast.Subscript(value, ast.Constant(str(name))):
            return (*_path(value), name)
    return ()


def _literal(node: ast.expr) -> Value:
    match node:
        case ast.Constant(None | bool() | int() | float() | str() as scalar):
            return Value("scalar", scalar, (type(scalar).__name__,))
        case ast.List(items) | ast.Tuple(items):
            return Value("sequence", items=tuple((str(i), _literal(v)) for i, v in enumerate(items)))
        case ast.Dict(keys, values):
            names = (str(getattr(key, "value", "")) for key in keys)
            return Value("mapping", items=tuple(zip(names, map(_literal, values), strict=True)))
    return Value()
