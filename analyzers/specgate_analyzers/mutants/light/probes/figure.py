"""A figure of the result, such as a duration or a page size, is off by one where it is defined."""

import ast
from collections.abc import Iterator

from specgate_analyzers.mutants.light.attack import Attack, attack, quoted
from specgate_analyzers.mutants.light.codebase import InFile
from specgate_analyzers.mutants.light.names import stems
from specgate_analyzers.mutants.light.numbers import Number, number_behind, stepped
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.stated_values import is_everyday, stated_values_of
from specgate_analyzers.promises.kinds import Figure
from specgate_analyzers.python.syntax import last_name, parameters

_ADVICE = (
    "use data that reaches {0}, and assert the result against the spec's figure, "
    "not against the code's own constant"
)


def attacks(reach: Reach) -> Iterator[Attack]:
    figures = [each for promise in reach.meaning.promises for each in promise.figures]
    figures = [each for each in figures if not _is_seen_to(reach, each)]
    numbers = list(_numbers(reach)) if figures else []
    for figure in figures:
        rivals, is_tied = [], False
        for number, use in numbers:
            units = number.units_in(figure.number, figure.unit_seconds)
            if number.value == figure.number * units:
                rivals.append(
                    stepped(number.defined, figure.step * units, "outcome-value", "figure")
                )
                is_tied = is_tied or _is_tied(reach, figure, number, use)
        if is_tied:
            yield from attack(
                "outcome", quoted(figure.wording), _ADVICE.format(figure.wording), rivals
            )


def _is_seen_to(reach: Reach, figure: Figure) -> bool:
    """Whether it only echoes the trigger, or another probe has it."""
    if str(figure.number) in reach.meaning.trigger.stems:
        return True
    for promise in reach.meaning.promises:
        if any(each.number == figure.number and each.divides for each in promise.limits):
            return True
    return any(
        figure.number in expected.options
        and (
            expected.kind in ("status", "exit") or (expected.certain and any(h.sure for h in hits))
        )
        for expected, hits in stated_values_of(reach).hits.items()
    )


def _numbers(reach: Reach) -> Iterator[tuple[Number, InFile[ast.expr]]]:
    """Each with the place where the action uses it."""
    uses = list(reach.expressions)
    for function in reach.functions:
        uses += [InFile(function.source, value) for _, value in parameters(function.node) if value]
    for use in uses:
        is_target = isinstance(use.node, ast.Name) and isinstance(use.node.ctx, ast.Store)
        if not is_target and (number := number_behind(reach.code, use)):
            yield number, use


def _is_tied(reach: Reach, figure: Figure, number: Number, use: InFile[ast.expr]) -> bool:
    """A number such as 10 is there by chance, unless it cuts a list or the result names it."""
    is_converted = number.value != figure.number
    if number.unit_seconds or not (is_converted or is_everyday(number.defined.node)):
        return True
    holder = use.source.parents[use.node]
    if figure.is_bound and (isinstance(holder, ast.Slice) or last_name(holder) == "limit"):
        return True
    names = [*number.names, getattr(holder, "arg", None) or ""]
    if function := use.function:
        names += [arg.arg for arg, default in parameters(function.node) if default is use.node]
    return bool(stems(" ".join(names)) & reach.meaning.result_stems)
