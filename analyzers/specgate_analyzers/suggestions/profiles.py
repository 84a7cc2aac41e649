"""What each test is about, read from its source without running it."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from typing import Literal

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import split_lines
from specgate_analyzers.python.asserting_calls import is_check, sounds_like_a_check
from specgate_analyzers.python.source_file import comments_in
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Function, last_name
from specgate_analyzers.suggestions.code import Symbol, Symbols, mentions, name_of, walk
from specgate_analyzers.suggestions.words import terms_in
from specgate_analyzers.suite.collector import StaticTest

Part = Literal["name", "prose", "setting", "checks", "body", "helpers", "reached"]


@dataclass(frozen=True)
class Assertion:
    place: Place
    terms: frozenset[str]
    values: frozenset[str]  # its literals, constants' values and class names, less its inputs


@dataclass(frozen=True)
class Profile:
    test: StaticTest
    place: Place
    parts: Mapping[Part, Counter[str]]
    assertions: tuple[Assertion, ...]
    reached: tuple[Symbol, ...]  # of the project's own code


class Profiler:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._definitions = Symbols(tree)
        self._uses = cache(lambda helper: self._definitions.used_by(helper.file, helper.nodes))
        self._read = cache(self._read_file)
        self.terms_of = cache(_terms_of)

    def profile(self, test: StaticTest) -> Profile:
        node = test.node
        lines, comments = self._read(test.file)
        first, last = test.line, node.end_lineno or node.lineno
        while lines[first - 2 : first - 1] and lines[first - 2].lstrip().startswith("#"):
            first -= 1
        docstring = ast.get_docstring(node) or ""
        notes = [docstring, *(comments[n] for n in range(first, last + 1) if n in comments)]
        around = [ast.get_docstring(each.node) or "" for each in test.classes]
        body = node.body[1:] if docstring else node.body
        code = [*node.decorator_list, node.args, *body]
        checks = list(_checks(code))
        assertions = tuple(self._assertion(test.file, each, lines) for each in checks)
        helpers, reached = self._reach(test, code)
        parts: dict[Part, Counter[str]] = {
            "name": _count([node.name]),
            "prose": _count(notes),
            "setting": _count([*(each.node.name for each in test.classes), *around, test.module]),
            "checks": _count(mentions(checks)),
            "body": _count(mentions(code)),
            "helpers": Counter(term for each in helpers for term in self.terms_of(each)),
            "reached": Counter(term for each in reached for term in self.terms_of(each)),
        }
        place = Place(test.file, test.line, "\n".join(lines[test.line - 1 : last]))
        return Profile(test, place, parts, assertions, reached)

    def _reach(
        self, test: StaticTest, code: list[ast.AST]
    ) -> tuple[list[Symbol], tuple[Symbol, ...]]:
        """The test's helpers and fixtures, and the project's code that it or they name."""
        found = self._definitions.used_by(test.file, code) + self._definitions.entered_by(code)
        helpers = [each for each in found if self._tree.is_test_code(each.file)]
        for helper in helpers:
            found = found + self._uses(helper)
        own = (each for each in dict.fromkeys(found) if not self._tree.is_test_code(each.file))
        return helpers, tuple(own)

    def _assertion(self, file: str, node: ast.stmt | ast.expr, lines: list[str]) -> Assertion:
        checked = [node.test if isinstance(node, ast.Assert) else node]
        literals = [*checked, *self._constants(file, checked)]
        asserted = list(self._without_inputs(file, checked[0]))
        constants = self._constants(file, [ast.Name(name_of(each)) for each in asserted])
        values = {value.lower() for each in (*asserted, *constants) for value in _values(each)}
        text = " ".join(line.strip() for line in lines[node.lineno - 1 : node.end_lineno])
        terms = frozenset(_count(mentions(literals)))
        return Assertion(Place(file, node.lineno, text), terms, frozenset(values))

    def _constants(self, file: str, nodes: Iterable[ast.AST]) -> list[ast.Constant]:
        return [each.constant for each in self._definitions.used_by(file, nodes) if each.constant]

    def _without_inputs(self, file: str, check: ast.AST) -> Iterator[ast.AST]:
        """The nodes of a check, less the arguments that it feeds to the code under test.

        A heuristic: those of a function of the project, and of any call whose result is only
        looked into, as in `client.get(7).status`. `approx(4)` and `Money(4)` state a value.
        """
        looked_into: set[ast.AST] = set()
        waiting = [check]
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, ast.Attribute | ast.Subscript):
                looked_into.add(node.value)
            if isinstance(node, ast.Call) and self._takes_input(file, node, node in looked_into):
                waiting.append(node.func)
            else:
                waiting += ast.iter_child_nodes(node)

    def _takes_input(self, file: str, call: ast.Call, is_looked_into: bool) -> bool:
        name = last_name(call)
        if is_check(call) or sounds_like_a_check(name):
            return False
        return is_looked_into or any(
            isinstance(node, Function) and node.name == name
            for each in self._definitions.used_by(file, [ast.Name(name)])
            if not self._tree.is_test_code(each.file)
            for node in each.nodes
        )

    def _read_file(self, file: str) -> tuple[list[str], dict[int, str]]:
        text = self._tree.text(file)
        return split_lines(text), comments_in(text)


def _terms_of(definition: Symbol) -> frozenset[str]:
    return frozenset(_count((definition.name, *mentions(definition.nodes))))


def _count(texts: Iterable[str]) -> Counter[str]:
    return Counter(term for text in texts for term in terms_in(text))


def _checks(code: list[ast.AST]) -> Iterator[ast.Assert | ast.Call]:
    for node in walk(code):
        likely = is_check(node) or sounds_like_a_check(last_name(node))
        if likely and isinstance(node, ast.Assert | ast.Call):
            yield node


def _values(node: ast.AST) -> Iterator[str]:
    name = name_of(node)
    if isinstance(node, ast.Constant):
        yield from mentions([node])
    elif name in HTTPStatus.__members__:
        yield str(HTTPStatus[name].value)
    elif status := re.match(r"HTTP_(\d{3})_", name):
        yield status[1]
    elif name[:1].isupper():
        yield name
