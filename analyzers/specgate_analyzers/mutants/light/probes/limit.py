"""The code misses the value nearest to a stated limit."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from specgate_analyzers.mutants.light.attack import Attack, attack
from specgate_analyzers.mutants.light.codebase import Codebase, InFile
from specgate_analyzers.mutants.light.names import stems, stems_in
from specgate_analyzers.mutants.light.numbers import Number, number_behind, stepped
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.stated_values import stated_values_of
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import MutableFile
from specgate_analyzers.mutants.operators.symbols import swapped
from specgate_analyzers.promises.limits import Limit
from specgate_analyzers.python.syntax import Assignment, Function, last_name, parameters, targets

_OPERATOR = "trigger-limit"
_ADVICE = (
    "add a case with the value nearest to the limit that is still {}, and assert the same result"
)
# On which side of its number a comparison, or a validator, draws the line.
_COMPARISON_SIDES = {ast.Gt: 1, ast.LtE: 1, ast.GtE: -1, ast.Lt: -1}
_VALIDATOR_SIDES = {
    **dict.fromkeys(("le", "gt", "max", "max_length", "max_value", "max_items"), 1),
    **dict.fromkeys(("Le", "Gt", "MaxLen", "MaxValueValidator", "MaxLengthValidator"), 1),
    **dict.fromkeys(("ge", "lt", "min", "min_length", "min_value", "min_items"), -1),
    **dict.fromkeys(("Ge", "Lt", "MinLen", "MinValueValidator", "MinLengthValidator"), -1),
}
_LARGEST_EVERYDAY = 2


@dataclass(frozen=True)
class _Declared:
    """A limit that a library enforces, as in `title: Annotated[str, Field(max_length=80)]`."""

    field: str
    bound: InFile[ast.expr]
    number: Number
    side: int


def attacks(reach: Reach) -> Iterator[Attack]:
    of_result = (limit for promise in reach.meaning.promises for limit in promise.limits)
    for limit in (*reach.meaning.trigger.limits, *(each for each in of_result if each.divides)):
        mutants = [*_compared(reach, limit), *_validated(reach, limit)]
        yield from attack("trigger", limit.wording, _ADVICE.format(limit.wording), mutants)


def _compared(reach: Reach, limit: Limit) -> Iterator[Mutant | None]:
    for site in reach.expressions:
        source, compare = site.source, site.node
        if not isinstance(compare, ast.Compare):
            continue
        # Code compares with 0 and 1 everywhere, and a result may limit what no code checks.
        is_distinct = (
            abs(limit.number) > _LARGEST_EVERYDAY and limit in reach.meaning.trigger.limits
        )
        if not (is_distinct or _is_about(reach, site)):
            continue
        operands = pairwise((compare.left, *compare.comparators))
        for symbol, (left, right) in zip(compare.ops, operands, strict=True):
            if type(symbol) not in _COMPARISON_SIDES:
                continue
            right_side = _COMPARISON_SIDES[type(symbol)]
            for bound, side in ((right, right_side), (left, -right_side)):
                number = number_behind(reach.code, InFile(source, bound))
                if number is None:
                    continue
                units = number.units_in(limit.number, limit.unit_seconds)
                if not limit.is_drawn_at(number.value / units, side):
                    continue
                if side == limit.direction:
                    place = number.defined if number.unit_seconds else InFile(source, bound)
                    yield stepped(place, limit.direction * units, _OPERATOR, "limit")
                elif edit := swapped(source, compare, left, right):
                    yield source.mutant(replace(edit, operator=_OPERATOR))


def _is_about(reach: Reach, compare: InFile[ast.expr]) -> bool:
    statement = compare.source.statement_of(compare.node)
    if isinstance(statement, ast.If):
        anchors = stated_values_of(reach).anchors
        refuses = isinstance(statement.body[-1], ast.Raise) and _is_range(statement.test)
        if refuses or any(InFile(compare.source, each) in anchors for each in statement.body):
            return True
    return bool(stems_in(ast.walk(compare.node)) & reach.meaning.stems)


def _is_range(test: ast.expr) -> bool:
    """Whether it holds one value to two bounds, as `x < 1 or x > 5` does."""
    compares = [node for node in ast.walk(test) if isinstance(node, ast.Compare)]
    is_chain = len(compares) == 1 and len(compares[0].ops) == 2
    return is_chain or (len(compares) == 2 and len({ast.dump(c.left) for c in compares}) == 1)


def _validated(reach: Reach, limit: Limit) -> Iterator[Mutant | None]:
    # No line of the project runs when a validator refuses, so only the name can tie them.
    for each in _declared(reach.code):
        if (
            limit.is_drawn_at(each.number.value, each.side)
            and stems(each.field) & reach.meaning.stems
        ):
            yield stepped(each.bound, limit.direction or each.side, _OPERATOR, "limit")


@lru_cache(maxsize=1)
def _declared(code: Codebase) -> list[_Declared]:
    found = []
    for file in code.files:
        for node in ast.walk(code.tree.module(file)):
            if isinstance(node, ast.keyword) and node.arg in _VALIDATOR_SIDES:
                value, side = node.value, _VALIDATOR_SIDES[node.arg]
            elif isinstance(node, ast.Call) and node.args and last_name(node) in _VALIDATOR_SIDES:
                if not last_name(node)[0].isupper():
                    continue
                value, side = node.args[0], _VALIDATOR_SIDES[last_name(node)]
            else:
                continue
            bound = InFile(code.source(file), value)
            if number := number_behind(code, bound):
                found.append(_Declared(_field(bound.source, value), bound, number, side))
    return found


def _field(source: MutableFile, bound: ast.expr) -> str:
    """The attribute, parameter or type alias that a validator is for."""
    around = list(source.ancestors(bound))
    for node in around:
        if isinstance(node, ast.arg):
            return node.arg
        if isinstance(node, Assignment):
            return last_name(targets(node)[0])
        if isinstance(node, Function):
            return next((arg.arg for arg, default in parameters(node) if default in around), "")
    return ""
