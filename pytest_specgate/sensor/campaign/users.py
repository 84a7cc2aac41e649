"""Guesses which tests use what a statement defines at import. Coverage cannot tell."""

import ast
from collections import defaultdict
from functools import cache, cached_property

from pytest_specgate.sensor.campaign.suite import SurveyedTests
from specgate_analyzers.core.records import NodeId
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Function, last_name, statements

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
                read_at[last_name(node)].add(node.lineno)
            elif isinstance(node, _NAMED):
                assigned[node.lineno].add(last_name(node))
        return assigned, read_at

    @cached_property
    def _naming(self) -> dict[str, list[str]]:
        """For each name, the tests whose own text holds it."""
        rows: dict[tuple[str, str], list[str]] = defaultdict(list)
        for test in self._suite.tests:
            node_id = NodeId.parse(test)
            rows[node_id.file, node_id.name].append(test)
        naming: dict[str, list[str]] = defaultdict(list)
        for file in dict.fromkeys(file for file, _ in rows):
            for function in statements(self._tree.body_or_empty(file)):
                if isinstance(function, Function) and (file, function.name) in rows:
                    used = (node for node in ast.walk(function) if isinstance(node, _NAMED))
                    for name in set(map(last_name, used)):
                        naming[name] += rows[file, function.name]
        return naming
