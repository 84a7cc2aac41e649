"""The tests that pytest would collect, found without running anything."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.sources import SourceTree, UnreadableSource

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class StaticTest:
    id: str  # the node ID without a parametrize row; it starts with the module that collects it
    file: str  # where the function is written: another module, if it is inherited from there
    line: int  # of its first decorator, else of its `def`
    node: Function
    classes: tuple[ast.ClassDef, ...] = ()  # those in its node ID, the outermost first

    @property
    def module(self) -> str:
        return self.id.partition("::")[0]


def scan_tests(tree: SourceTree) -> tuple[StaticTest, ...]:
    """Every test of a plain `pytest` run. A module that cannot be parsed gives none."""
    modules = (file for file in tree.test_code if tree.is_test_module(file))
    return tuple(test for file in modules for test in tests_in(tree, file))


def tests_in(tree: SourceTree, file: str) -> tuple[StaticTest, ...]:
    try:
        return tuple(_tests(file, tree.module(file).body, ()))
    except UnreadableSource:
        return ()


def _tests(
    file: str, body: list[ast.stmt], classes: tuple[ast.ClassDef, ...]
) -> Iterator[StaticTest]:
    for node in body:
        if isinstance(node, Function) and node.name.startswith("test"):
            test_id = "::".join([file, *(each.name for each in classes), node.name])
            line = min(each.lineno for each in (node, *node.decorator_list))
            yield StaticTest(test_id, file, line, node, classes)
        elif isinstance(node, ast.ClassDef) and node.name.startswith("Test"):
            yield from _tests(file, node.body, (*classes, node))
