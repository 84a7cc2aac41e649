"""The statement that a line belongs to, with the names and calls in it."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_specgate.sensor.receipts import Watchpoint
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import header, last_name, targets

WatchedLines = Mapping[int, Sequence[Watchpoint]]  # of one file
_LONGEST_CALL = 50


@dataclass
class Statement:
    """A simple statement, or the header of a block."""

    node: ast.stmt

    @cached_property
    def variables(self) -> list[str]:
        return [*dict.fromkeys(node.id for node in self._nodes if isinstance(node, ast.Name))]

    @cached_property
    def inputs(self) -> list[list[str]]:
        """What it reads, each as a variable and the attributes after it: `["order", "total"]`."""
        called = {node.func for node in self._nodes if isinstance(node, ast.Call)}
        reads = [
            node
            for node in self._nodes
            if isinstance(node, ast.Name | ast.Attribute)
            and isinstance(node.ctx, ast.Load)
            and node not in called
        ]
        inner = {node.value for node in reads if isinstance(node, ast.Attribute)}
        reads.sort(key=lambda node: (node.lineno, node.col_offset))
        paths = dict.fromkeys(ast.unparse(node) for node in reads if node not in inner)
        return [path.split(".") for path in paths if path.replace(".", "_").isidentifier()]

    def call_of(self, function: str) -> str:
        """How it writes the call, or the property, that runs a function of this name."""
        calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        for call in calls:
            if ast.unparse(call.func).rpartition(".")[2] == function:
                return _call_text(call)
        for node in self._nodes:
            if isinstance(node, ast.Attribute) and node.attr == function:
                return ast.unparse(node)
        # A decorator or an alias has given the function another name.
        return _call_text(calls[0]) if len(calls) == 1 else f"{function}(...)"

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return list(header(self.node))


def statements_by_line(module: ast.Module) -> dict[int, Statement]:
    found: dict[int, Statement] = {}
    for node in ast.walk(module):  # outer before inner
        if isinstance(node, ast.stmt):
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            found.update(dict.fromkeys(lines, Statement(node)))
    return found


def watched_lines(tree: SourceTree, watchpoints: Sequence[Watchpoint], file: str) -> WatchedLines:
    """A constant is set before any test runs, so it is watched where it is used."""
    watched: dict[int, list[Watchpoint]] = defaultdict(list)
    for watchpoint in watchpoints:
        lines: set[int] = set()
        if watchpoint.file == file:
            lines.update(range(watchpoint.first, watchpoint.last + 1))
        for name in _constants_set_at(tree.module(watchpoint.file).body, watchpoint.first):
            if name in tree.text(file):
                lines.update(_lines_using(tree.module(file), name))
        for line in lines:
            watched[line].append(watchpoint)
    return watched


def _constants_set_at(body: list[ast.stmt], line: int) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _constants_set_at(node.body, line)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.lineno == line:
            yield from (each.id for each in targets(node) if isinstance(each, ast.Name))


def _lines_using(module: ast.Module, name: str) -> Iterator[int]:
    for node in ast.walk(module):
        if isinstance(node, ast.Name | ast.Attribute) and last_name(node) == name:
            yield node.lineno


def _call_text(call: ast.Call) -> str:
    text = ast.unparse(call)
    return text if len(text) <= _LONGEST_CALL else f"{ast.unparse(call.func)}(...)"
