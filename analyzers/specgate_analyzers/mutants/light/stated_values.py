"""Where the code defines the values that a criterion states."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from specgate_analyzers.language.stems import name_stems
from specgate_analyzers.mutants.light.codebase import InFile, Statement
from specgate_analyzers.mutants.light.leaves import Leaf, leaves_of
from specgate_analyzers.mutants.light.names import stems
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.wrong_values import says_exactly, wrong_value
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    last_name,
    number_of,
    parameters,
    targets,
    text_of,
)

_COMMAND = re.compile(r"(?i)exit|main|cmd|command|cli|run|handle")
_EVERYDAY_NUMBERS = frozenset({*range(-1, 13), 15, 16, 20, 24, 25, 30, 32, 50, 60, 64, 100, 1000})


@dataclass(frozen=True)
class Hit:
    """A place that spells a value of the spec."""

    origin: Statement
    mutant: Mutant | None
    sure: bool  # it is the result, and not the same value by chance


class ValueSearch:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._leaves = reach, leaves_of(reach.code)
        expected = [value for value in reach.judgement.outcome.values if not value.negated]
        self.hits = {value: self._find(value) for value in expected}
        # The statements at which the stated result comes about.
        self.anchors = {hit.origin for hits in self.hits.values() for hit in hits if hit.sure}
        if reach.meaning.refuses:
            self.anchors.update(site for site in reach.actions if isinstance(site.node, ast.Raise))

    def gives(self, statements: Iterable[Statement]) -> bool:
        """Whether these statements, run or not, give every value that was found in the code."""
        statements = list(statements)
        found = [value for value, hits in self.hits.items() if hits and value.certain]
        return bool(found) and all(any(self._spellings(value, statements)) for value in found)

    def _find(self, expected: Expected) -> list[Hit]:
        sources = list(self._sources())
        hits = list(self._spellings(expected, sources))
        if not any(hit.sure for hit in hits):
            hits.extend(self._computed_constants(expected))
        return hits

    def _sources(self) -> Iterator[Statement]:
        reach = self._reach
        yield from reach.statements
        yield from reach.functions
        # Classes whose defaults need no code to run: those of arguments, and those tests build.
        for function in reach.functions:
            for arg, _ in parameters(function.node):
                yield from reach.code.definitions(function.source, arg.annotation)
        yield from reach.named_by_tests()

    def _spellings(self, expected: Expected, statements: Iterable[Statement]) -> Iterator[Hit]:
        for site in statements:
            if expected.kind == "exception":
                yield from self._raises(expected, site)
                continue
            leaves = self._leaves.of(site)
            for leaf in leaves:
                if not self._reach.may_mutate(leaf.origin) or leaf.node in leaf.source.inert:
                    continue
                edit = self._other_member(leaf, expected) or wrong_value(
                    leaf.source, leaf.node, expected
                )
                if edit and not self._is_member_value(leaf, expected):
                    sure = self._is_sure(leaf, expected)
                    if sure or not (leaf.default and is_everyday(leaf.node)):
                        yield Hit(site, leaf.source.mutant(edit), sure)

    def _computed_constants(self, expected: Expected) -> Iterator[Hit]:
        """`FEE = BASE + 50` does not spell the value, but a test that expects `FEE` shows it."""
        reach = self._reach
        if expected.kind not in ("number", "status", "exit"):
            return
        for check in reach.checks:
            if not any(fact.expected.scalar in expected.options for fact in check.facts):
                continue
            compared = re.findall(r"== *(?:\w+\.)*([A-Z][A-Z\d_]+)\s*$", check.place.text)
            if not compared:
                continue
            for site in reach.statements:
                for leaf in self._leaves.of(site):
                    defined = leaf.source.parents.get(leaf.node)
                    if list(leaf.constants) == compared and isinstance(defined, Assignment):
                        edit = Edit(
                            leaf.node, "outcome-value", f"({leaf.source.code(leaf.node)}) + 1"
                        )
                        yield Hit(site, leaf.source.mutant(edit), sure=True)

    def _is_sure(self, leaf: Leaf, expected: Expected) -> bool:
        reach = self._reach
        if leaf.origin not in reach.ran and not isinstance(leaf.origin.node, Function):
            # Only the test names it, so it may be an input, unless an assertion reads it.
            read = not reach.observed.isdisjoint((leaf.label, *leaf.constants))
            return read and not (leaf.default and is_everyday(leaf.node))
        if not reach.mentioned.isdisjoint(leaf.constants) and not leaf.default:
            return True
        acted = leaf.origin in reach.acted or isinstance(leaf.origin.node, Function)
        function = leaf.origin.function_name
        returned = leaf.whole and isinstance(leaf.origin.node, ast.Return) and acted
        if returned and function in reach.observed:
            return True
        if expected.kind == "exit":
            names = " ".join((function, *leaf.constants, _called(leaf.origin.node)))
            return acted and leaf.whole and bool(_COMMAND.search(names))
        if expected.kind == "status":
            return (
                acted
                and 200 not in expected.options
                and not (leaf.default and 201 in expected.options)
            )
        if expected.kind == "text":
            return acted and (
                says_exactly(leaf.node, expected) or isinstance(leaf.node, ast.Attribute)
            )
        if not is_everyday(leaf.node):
            return True
        number = number_of(leaf.node)
        names = " ".join((leaf.label, *leaf.constants))
        if number is not None and abs(number) > 1 and not leaf.default:
            return bool(stems(names) & reach.meaning.result_stems)
        return acted and not leaf.default and _same_name(leaf.label, expected.field)

    def _other_member(self, leaf: Leaf, expected: Expected) -> Edit | None:
        """`State.PAID` says "paid" as well as the text does, so the fault is another member."""
        if isinstance(leaf.node, ast.Attribute) and _is_option(leaf.node.attr, expected):
            for site in self._reach.code.definitions(leaf.source, leaf.node):
                others = [name for name in _members(site) if not _is_option(name, expected)]
                if others:
                    owner = leaf.source.code(leaf.node.value)
                    return Edit(leaf.node, "outcome-value", f"{owner}.{others[0]}")
        return None

    def _is_member_value(self, leaf: Leaf, expected: Expected) -> bool:
        statement = leaf.source.statement_of(leaf.node)
        if not isinstance(statement, Assignment) or not _members(InFile(leaf.source, statement)):
            return False
        return _is_option(last_name(targets(statement)[0]), expected)

    def _raises(self, expected: Expected, site: Statement) -> Iterator[Hit]:
        raised = site.node.exc if isinstance(site.node, ast.Raise) else None
        wanted = {str(option).rpartition(".")[2] for option in expected.options}
        if raised is None or "Exception" in wanted:
            return
        code, named = self._reach.code, raised.func if isinstance(raised, ast.Call) else raised
        classes = [c.node for s in code.definitions(site.source, named) for c in code.lineage(s)]
        names = {last_name(named), *(last_name(base) for each in classes for base in each.bases)}
        if names & wanted:
            keywords = isinstance(raised, ast.Call) and raised.keywords
            edit = Edit(raised if keywords else named, "outcome-exception", "Exception")
            yield Hit(site, site.source.mutant(edit), site in self._reach.acted)


@lru_cache(maxsize=1)
def stated_values_of(reach: Reach) -> ValueSearch:
    return ValueSearch(reach)


def is_everyday(node: ast.expr) -> bool:
    """Whether a value is so common in code that it may be there by chance."""
    return not text_of(node) and (number_of(node) or 0) in _EVERYDAY_NUMBERS


def _called(statement: ast.stmt) -> str:
    return last_name(getattr(statement, "exc", None) or getattr(statement, "value", None))


def _same_name(label: str, field: str) -> bool:
    return bool(field) and name_stems(label) == name_stems(field.rpartition(".")[2])


def _is_option(name: str, expected: Expected) -> bool:
    return expected.kind == "text" and any(_same_name(name, str(each)) for each in expected.options)


def _members(site: Statement) -> list[str]:
    """The members of the enum that a statement stands in."""
    owner = site.source.parents[site.node]
    if not isinstance(owner, ast.ClassDef):
        return []
    is_enum = any(last_name(base).endswith(("Enum", "Choices")) for base in owner.bases)
    return [
        last_name(each.targets[0])
        for each in owner.body
        if is_enum and isinstance(each, ast.Assign)
    ]
