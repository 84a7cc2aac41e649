"""Guesses which tests use what a statement defines at import. Coverage cannot tell."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from pytest_specgate.sensor.campaign.suite import SurveyedTests
from specgate_analyzers.core.records import function_id
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

_NAMED = ast.Name | ast.Attribute


class Users:
    def __init__(self, tree: SourceTree, suite: SurveyedTests) -> None:
        self._tree, self._suite = tree, suite
        self._uses = cache(self._find_uses)

    def of(self, file: str, line: int) -> tuple[str, ...]:
        """Tests that name what the line assigns, or that run a line of its file that does."""
        assigned, read_at = self._uses(file)
        tests: set[str] = set()
        for name in assigned.get(line, ()):
            tests.update(self._naming.get(name, ()))
            for reader in read_at.get(name, ()):
                tests.update(self._suite.reaching(file, reader, reader))
        return self._suite.in_order(tests)

    def _find_uses(self, file: str) -> tuple[dict[int, set[str]], dict[str, set[int]]]:
        assigned: dict[int, set[str]] = defaultdict(set)
        read_at: dict[str, set[int]] = defaultdict(set)
        for node in ast.walk(self._tree.module(file)):
            if isinstance(node, _NAMED) and isinstance(node.ctx, ast.Load):
                read_at[_name(node)].add(node.lineno)
            elif isinstance(node, _NAMED):
                assigned[node.lineno].add(_name(node))
        return assigned, read_at

    @cached_property
    def _naming(self) -> dict[str, list[str]]:
        rows: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for test in self._suite.tests:
            parts = function_id(test).split("::")
            rows[parts[0]][parts[-1]].append(test)
        naming: dict[str, list[str]] = defaultdict(list)
        for file, by_name in rows.items():
            for name, words in self._words_of_functions(file):
                for word in words if name in by_name else ():
                    naming[word] += by_name[name]
        return naming

    def _words_of_functions(self, file: str) -> Iterator[tuple[str, set[str]]]:
        if not file.endswith(".py"):
            return
        try:
            module = self._tree.module(file)
        except UnreadableSource:
            return
        for node in ast.walk(module):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                used = (each for each in ast.walk(node) if isinstance(each, _NAMED))
                yield node.name, set(map(_name, used))


def _name(node: ast.Name | ast.Attribute) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr
