"""Where a mutant sits: which tests run its line, when it runs, and whether it can be swapped in."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from pytest_specgate.sensor.campaign.suite import SurveyedTests
from pytest_specgate.sensor.campaign.tables import FilesByWord, Tables
from pytest_specgate.sensor.campaign.users import Users
from pytest_specgate.sensor.protocol import Rebuild, Swap
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.patches import spliced
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import first_line, outer_functions

_ANY_TESTS = 25  # for a file that runs only at import; the whole suite comes later anyway


@dataclass(frozen=True)
class _Function:
    """A function that no other function holds."""

    name: str
    owner: str  # its class
    first: int  # of its decorators
    body: int
    last: int


@dataclass(frozen=True)
class MutantSite:
    mutant: Mutant
    tests: tuple[str, ...]  # those that run its statement
    nearby: tuple[str, ...]  # those that may notice it, if its statement runs at import
    users: tuple[str, ...]  # those that seem to use what it assigns there
    at_import: bool
    scope: tuple[str, int]  # its file, and its function's line or 0
    swap: Swap | Rebuild | None

    @property
    def reached(self) -> bool:
        return self.at_import or bool(self.tests)


class Locator:
    def __init__(self, tree: SourceTree, suite: SurveyedTests) -> None:
        self._tree, self._suite = tree, suite
        self._reaching = cache(suite.reaching)
        self._outline = cache(lambda file: _Functions(tree, file))
        self._users = cache(Users(tree, suite).of)
        mentions, at_import = FilesByWord(tree), suite.measures.at_import
        self._tables = cache(lambda file: Tables(tree, file, at_import[file], mentions))

    def locate(self, mutant: Mutant) -> MutantSite:
        file, (first, last) = mutant.file, mutant.statement
        if mutant.further or not self._tree.body_or_empty(file):  # it can only be planted
            tests = self._reaching(file, first, last)
            return MutantSite(
                mutant, tests, self._suite.tests[:_ANY_TESTS], (), True, (file, 0), None
            )
        measures, outline = self._suite.measures, self._outline(file)
        lines = range(first, last + 1)
        at_import = not measures.at_import.get(file, frozenset()).isdisjoint(lines)
        in_child = not measures.in_children.get(file, frozenset()).isdisjoint(lines)
        function = outline.function_at.get(first)
        tests = self._reaching(file, first, last)
        in_body = function is not None and first >= function.body
        nearby: tuple[str, ...] = ()
        if at_import or not in_body:
            if function and not in_body:
                nearby = self._reaching(file, function.body, function.last)
            nearby = nearby or self._reaching(file, 1, len(outline.source.lines))
            nearby = nearby or self._suite.tests[:_ANY_TESTS]
        swap: Swap | Rebuild | None = None
        if function and in_body and tests and not (at_import or in_child):
            swap = outline.swap(mutant, function)
        elif at_import and not (tests or in_child):
            swap = self._tables(file).rebuild(mutant)
        users = self._users(file, first) if at_import and not function else ()
        scope = (file, function.first if function else 0)
        return MutantSite(mutant, tests, nearby, users, at_import, scope, swap)


def planted(tree: SourceTree, mutants: Iterable[Mutant]) -> dict[str, bytes]:
    """The files with all these mutants in them. No two may overlap."""
    texts = spliced(tree, (splice for mutant in mutants for splice in mutant.splices))
    return {file: text.encode(tree.encoding(file), "replace") for file, text in texts.items()}


class _Functions:
    def __init__(self, tree: SourceTree, file: str) -> None:
        self.source = tree.source(file)
        self._text, module = self.source.text, self.source.module
        self.function_at: dict[int, _Function] = {}
        for node, owner in outer_functions(module):
            first, last = first_line(node), node.end_lineno or node.lineno
            body = max(node.body[0].lineno, node.lineno + 1)
            function = _Function(node.name, getattr(owner, "name", ""), first, body, last)
            self.function_at.update(dict.fromkeys(range(first, last + 1), function))
        futures = (node for node in module.body if getattr(node, "module", "") == "__future__")
        self._future = "; ".join(map(ast.unparse, futures))
        # A call on an imported name compiles to other bytecode than a call on any other.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            symbols = symtable.symtable(self._text, file, "exec").get_symbols()
        self._imports = "".join(f"import {s.get_name()}\n" for s in symbols if s.is_imported())

    def swap(self, mutant: Mutant, function: _Function) -> Swap | None:
        start, end = self.source.offset(function.first), self.source.offset(function.last + 1)
        if not start <= mutant.start <= mutant.end <= end:
            return None
        clean = self._text[start:end]
        # A written fault may go on beyond its function, with lines that a swap would leave out.
        indent = len(clean) - len(clean.lstrip(" \t"))
        if re.search(rf"\n[ \t]{{0,{indent}}}[^\s#]", mutant.replacement):
            return None
        if mutant.start < self.source.offset(function.body):
            return None
        mutated = (
            self._text[start : mutant.start] + mutant.replacement + self._text[mutant.end : end]
        )
        head = [self._future] if self._future else []
        if clean[0] in " \t":
            head.append(f"class {function.owner}:" if function.owner else "if 1:")
        before = "\n".join(head) + "\n" * (function.first - max(len(head), 1))
        after = f"\n{self._imports}"
        return Swap(mutant.file, function.name, before + clean + after, before + mutated + after)
