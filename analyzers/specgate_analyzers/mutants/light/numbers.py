"""The number that an expression stands for, through constants and defaults."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.language.numbers import numbers_in, whole_if_possible
from specgate_analyzers.mutants.light.codebase import Codebase, InFile
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.python.syntax import Assignment, last_name, number_of, parameters, text_of

_DEEPEST_NAME = 4
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}


@dataclass(frozen=True)
class Number:
    value: float
    defined: InFile[ast.expr]  # the literal, or the product, that gives it
    names: tuple[str, ...]  # by which it came
    unit_seconds: int = 0  # of a `timedelta`

    def units_in(self, stated: float, stated_seconds: int) -> float:
        """How many of the code's units make one of the spec's, if both mean one time; else 1."""
        if not (stated and stated_seconds):
            return 1
        units = (self.unit_seconds,) if self.unit_seconds else (0.001, 1, 60)
        same = (unit for unit in units if math.isclose(self.value * unit, stated * stated_seconds))
        return whole_if_possible(stated_seconds / next(same, stated_seconds))


def number_behind(
    code: Codebase, site: InFile[ast.expr], depth: int = _DEEPEST_NAME
) -> Number | None:
    names = []
    for _ in range(depth):
        found = next(_values(code, site), None)
        if found is None:
            break
        names.append(last_name(site.node))
        site = found
    node = site.node
    if isinstance(node, ast.Call) and len(node.args) + len(node.keywords) == 1:
        if last_name(node) == "timedelta" and node.keywords:
            seconds = _SECONDS.get(node.keywords[0].arg or "", 0)
            inner = number_behind(
                code, InFile(site.source, node.keywords[0].value), max(depth - 1, 0)
            )
            return inner and Number(inner.value, inner.defined, (*names, *inner.names), seconds)
        if last_name(node) == "Decimal" and node.args:
            readings = numbers_in(text_of(node.args[0]) or "")
            value = readings[0] if readings else number_of(node.args[0])
            return None if value is None else Number(value, site, tuple(names))
    value = _product(node)
    return None if value is None else Number(value, site, tuple(names))


def stepped(site: InFile[ast.expr], step: float, operator: str, what: str) -> Mutant | None:
    number, code = number_of(site.node), site.source.code(site.node)
    text = (
        f"{code} {'+' if step > 0 else '-'} {abs(step)}" if number is None else repr(number + step)
    )
    description = f"the {what} {site.source.quote(site.node)} becomes `{' '.join(text.split())}`"
    return site.source.mutant(Edit(site.node, operator, text, description))


def _product(node: ast.expr) -> float | None:
    """Such as `24 * 60`."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        left, right = _product(node.left), _product(node.right)
        return None if left is None or right is None else left * right
    return number_of(node)


def _values(code: Codebase, site: InFile[ast.expr]) -> Iterator[InFile[ast.expr]]:
    source, node = site.source, site.node
    if isinstance(node, ast.Call) and last_name(node) in ("Field", "Query", "Option", "field"):
        defaults = [*node.args[:1], *(k.value for k in node.keywords if k.arg == "default")]
        yield from (InFile(source, default) for default in defaults)
    if not isinstance(node, ast.Name | ast.Attribute):
        return
    function = source.function_of(node)
    if function and isinstance(node, ast.Name):
        for arg, default in parameters(function):
            if arg.arg == node.id and default is not node:
                if default:
                    yield InFile(source, default)
                return
    for definition in code.definitions(source, node):
        if isinstance(definition.node, Assignment) and definition.node.value:
            yield InFile(definition.source, definition.node.value)
    for each in source.assignments.get(source.code(node), ()):
        if each.value and (isinstance(node, ast.Attribute) or source.function_of(each) is function):
            yield InFile(source, each.value)
