"""Outcome mutants: the very value that the spec names, changed where the code defines it."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from specgate_analyzers.mutants.light.attack import Attack, attacks
from specgate_analyzers.mutants.light.codebase import Site
from specgate_analyzers.mutants.light.leaves import Leaf, Leaves
from specgate_analyzers.mutants.light.reach import Reach, Statement
from specgate_analyzers.mutants.light.words import words
from specgate_analyzers.mutants.light.wrong_values import WRONG_TEXT, says_exactly, wrong_value
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.source_file import Edit
from specgate_analyzers.mutants.syntax import (
    Assignment,
    Function,
    last_name,
    number_of,
    parameters,
    targets,
    text_of,
)
from specgate_analyzers.promises.model import Expected

_COMMAND = re.compile(r"(?i)exit|main|cmd|command|cli|run|handle")
_EVERYDAY_NUMBERS = frozenset({*range(-1, 13), 15, 16, 20, 24, 25, 30, 32, 50, 60, 64, 100, 1000})


@dataclass(frozen=True)
class Hit:
    """A place that spells a value of the spec."""

    origin: Statement
    mutant: Mutant | None
    sure: bool  # it is the result, and not the same value by chance


class Outcomes:
    def __init__(self, reach: Reach, leaves: Leaves) -> None:
        self._reach, self._leaves = reach, leaves
        values = reach.judgement.outcome.values
        self._expected = [value for value in values if not value.negated]
        self._hits = {value: self._find(value) for value in self._expected}
        self.hits = [hit for hits in self._hits.values() for hit in hits]
        # The statements at which the stated result comes about.
        self.anchors = {hit.origin for hit in self.hits if hit.sure}
        if reach.wording.refuses:
            self.anchors.update(site for site in reach.actions if isinstance(site.node, ast.Raise))

    def attacks(self) -> Iterator[Attack]:
        for expected, hits in self._hits.items():
            sure = [hit.mutant for hit in hits if hit.sure]
            if expected.certain and sure:
                everywhere = attacks("outcome", expected.wording, (hit.mutant for hit in hits))
                yield from everywhere or attacks("outcome", expected.wording, sure)

    def gives(self, statements: Iterable[Statement]) -> bool:
        """Whether these statements, run or not, give every value that was found in the code."""
        statements = list(statements)
        found = [value for value, hits in self._hits.items() if hits and value.certain]
        return bool(found) and all(any(self._spellings(value, statements)) for value in found)

    def _find(self, expected: Expected) -> list[Hit]:
        sources = list(self._sources())
        hits = list(self._spellings(expected, sources))
        if not any(hit.sure for hit in hits):
            hits.extend(self._computed_constants(expected))
        if expected.field and not any(hit.sure for hit in hits):
            hits.extend(self._fields(expected))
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
                    if sure or not (leaf.default and _is_everyday(leaf.node)):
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
            for site in reach.statements if compared else ():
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
            return read and not (leaf.default and _is_everyday(leaf.node))
        if not reach.mentioned.isdisjoint(leaf.constants) and not leaf.default:
            return True
        acted = leaf.origin in reach.acted or isinstance(leaf.origin.node, Function)
        function = reach.function_name(leaf.origin)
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
        if not _is_everyday(leaf.node):
            return True
        number = number_of(leaf.node)
        names = " ".join((leaf.label, *leaf.constants))
        if number is not None and abs(number) > 1 and not leaf.default:
            return bool(words(names) & words(reach.wording.result))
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
        if not isinstance(statement, Assignment) or not _members(Site(leaf.source, statement)):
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

    def _fields(self, expected: Expected) -> Iterator[Hit]:
        """A field whose value is computed, wherever the code fills it in."""
        for site in filter(self._reach.may_mutate, self._reach.statements):
            own = [leaf for leaf in self._leaves.of(site) if not (leaf.constants or leaf.default)]
            filled = [leaf for leaf in own if _same_name(leaf.label, expected.field)]
            outermost = {leaf.node for leaf in filled}
            fields = {value.field for value in self._expected if value.field}
            has_all = all(any(_same_name(leaf.label, name) for leaf in own) for name in fields)
            returned = isinstance(site.node, ast.Return)
            is_result = site in self._reach.acted and (returned or (has_all and len(fields) > 1))
            for leaf in filled:
                if outermost.isdisjoint(leaf.source.ancestors(leaf.node)) and _is_stored(leaf):
                    text = f"`{leaf.label}` is given a wrong value"
                    mutant = leaf.source.mutant(Edit(leaf.node, "outcome-field", WRONG_TEXT, text))
                    yield Hit(site, mutant, is_result and _is_built(leaf))


def _is_built(leaf: Leaf) -> bool:
    """Whether it goes into a dictionary or a new object, and is no mere argument."""
    holder = next(n for n in leaf.source.ancestors(leaf.node) if not isinstance(n, ast.keyword))
    call = last_name(holder) if isinstance(holder, ast.Call) else ""
    return isinstance(holder, ast.Dict) or call in ("dict", "jsonify") or call[:1].isupper()


def _is_everyday(node: ast.expr) -> bool:
    """Whether a value is so common in code that it may be there by chance."""
    return not text_of(node) and (number_of(node) or 0) in _EVERYDAY_NUMBERS


def _is_stored(leaf: Leaf) -> bool:
    """A local variable is no field."""
    holder = leaf.source.parents[leaf.node]
    return not (isinstance(holder, Assignment) and isinstance(targets(holder)[0], ast.Name))


def _called(statement: ast.stmt) -> str:
    return last_name(getattr(statement, "exc", None) or getattr(statement, "value", None))


def _same_name(label: str, field: str) -> bool:
    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name.rpartition(".")[2]).casefold()

    return bool(field) and plain(label) == plain(field)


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
