"""Trigger mutants for a stated limit: the code misses the value nearest to it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from specgate_analyzers.mutants.light.attack import Attack, attacks
from specgate_analyzers.mutants.light.codebase import Codebase, Site
from specgate_analyzers.mutants.light.reach import Reach, Statement
from specgate_analyzers.mutants.light.stated_limits import Limit, stated_limits
from specgate_analyzers.mutants.light.words import words, words_in
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.operators import swap_operator
from specgate_analyzers.mutants.source_file import Edit, SourceFile
from specgate_analyzers.mutants.syntax import (
    Assignment,
    header,
    last_name,
    number_of,
    parameters,
    targets,
    text_of,
)

_OPERATOR = "trigger-limit"
# On which side of its number a comparison, or a validator's keyword, draws the line.
_COMPARISON_SIDES = {ast.Gt: 1, ast.LtE: 1, ast.GtE: -1, ast.Lt: -1}
_KEYWORD_SIDES = {
    **dict.fromkeys(("le", "gt", "max", "max_length", "max_value", "max_items"), 1),
    **dict.fromkeys(("ge", "lt", "min", "min_length", "min_value", "min_items"), -1),
}
_LARGEST_EVERYDAY = 2
_DEEPEST_NAME = 4


@dataclass(frozen=True)
class _Declared:
    """A limit that a library enforces, as in `title: str = Field(max_length=80)`."""

    name: str
    value: Site[ast.expr]
    number: float
    side: int


class Limits:
    def __init__(self, code: Codebase) -> None:
        self._code = code

    def attacks(self, reach: Reach, anchors: set[Statement]) -> Iterator[Attack]:
        for limit in stated_limits(reach.wording.trigger):
            mutants = [*self._compared(reach, anchors, limit), *self._validated(reach, limit)]
            yield from attacks("trigger", limit.wording, mutants)

    def _compared(
        self, reach: Reach, anchors: set[Statement], limit: Limit
    ) -> Iterator[Mutant | None]:
        for site in filter(reach.may_mutate, reach.actions):
            for node in header(site.node):
                if not isinstance(node, ast.Compare):
                    continue
                # Code compares with 0 and 1 everywhere.
                if abs(limit.number) <= _LARGEST_EVERYDAY and not _is_about(
                    reach, site, node, anchors
                ):
                    continue
                for at, (left, right) in enumerate(pairwise((node.left, *node.comparators))):
                    side = _COMPARISON_SIDES.get(type(node.ops[at]), 0)
                    for bound, own_side in ((right, side), (left, -side)) if side else ():
                        number = self._number(site.source, bound)
                        if number is not None and limit.is_drawn_at(number, own_side):
                            yield self._narrowed(site.source, node, at, bound, own_side, limit)

    def _narrowed(
        self,
        source: SourceFile,
        compare: ast.Compare,
        at: int,
        bound: ast.expr,
        side: int,
        limit: Limit,
    ) -> Mutant | None:
        if side != limit.direction:
            swaps = [edit for edit in swap_operator(source, compare) if edit.operator == "boundary"]
            earlier = sum(type(each) in _COMPARISON_SIDES for each in compare.ops[:at])
            return source.mutant(replace(swaps[earlier], operator=_OPERATOR)) if swaps else None
        *_, defined = self._definitions(Site(source, bound))
        if isinstance(defined.node, ast.Call) and defined.node.keywords:  # a timedelta
            return _stepped(Site(defined.source, defined.node.keywords[0].value), limit)
        return _stepped(Site(source, bound), limit)

    def _number(self, source: SourceFile, node: ast.expr) -> float | None:
        *_, defined = self._definitions(Site(source, node))
        value = defined.node
        if isinstance(value, ast.Call) and last_name(value) in ("Decimal", "timedelta"):
            given = [*value.args, *(keyword.value for keyword in value.keywords)]
            if len(given) != 1 or (last_name(value) == "timedelta" and value.args):
                return None
            text = text_of(given[0]) or ""
            return float(text) if re.fullmatch(r"[\d]+(\.\d+)?", text) else number_of(given[0])
        return number_of(value)

    def _definitions(self, site: Site[ast.expr]) -> Iterator[Site[ast.expr]]:
        """An expression, then what it stands for, as long as that is another name."""
        for _ in range(_DEEPEST_NAME):
            yield site
            found = next(self._values(site.source, site.node), None)
            if found is None:
                return
            site = found

    def _values(self, source: SourceFile, node: ast.expr) -> Iterator[Site[ast.expr]]:
        if not isinstance(node, ast.Name | ast.Attribute):
            return
        function = source.function_of(node)
        defaults = {arg.arg: default for arg, default in parameters(function)} if function else {}
        if source.code(node) in defaults:
            default = defaults[source.code(node)]
            yield from [Site(source, default)] if default else ()
            return
        for site in self._code.definitions(source, node):
            if isinstance(site.node, Assignment) and site.node.value:
                yield Site(site.source, site.node.value)
        for each in source.assignments.get(source.code(node), ()):
            if each.value and (
                isinstance(node, ast.Attribute) or source.function_of(each) is function
            ):
                yield Site(source, each.value)

    def _validated(self, reach: Reach, limit: Limit) -> Iterator[Mutant | None]:
        # No line of the project runs when a validator refuses, so only the name can tie them.
        for each in self._declared:
            if limit.is_drawn_at(each.number, each.side) and reach.wording.names(each.name):
                yield _stepped(each.value, limit)

    @cached_property
    def _declared(self) -> list[_Declared]:
        found = []
        for file in self._code.files:
            for keyword in ast.walk(self._code.tree.module(file)):
                if isinstance(keyword, ast.keyword) and keyword.arg in _KEYWORD_SIDES:
                    source = self._code.source(file)
                    number = self._number(source, keyword.value)
                    if number is not None and source.is_mutable(keyword):
                        value, side = Site(source, keyword.value), _KEYWORD_SIDES[keyword.arg]
                        found.append(_Declared(_holder(source, keyword), value, number, side))
        return found


def _holder(source: SourceFile, keyword: ast.keyword) -> str:
    call = source.parents[keyword]
    parent, function = source.parents[call], source.function_of(call)
    if isinstance(parent, Assignment):
        return last_name(targets(parent)[0])
    named = (
        (arg.arg for arg, default in parameters(function) if default is call) if function else ()
    )
    return next(iter(named), "")


def _stepped(bound: Site[ast.expr], limit: Limit) -> Mutant | None:
    number, code = number_of(bound.node), bound.source.code(bound.node)
    stepped = f"{code} {'+' if limit.direction > 0 else '-'} 1"
    text = stepped if number is None else repr(number + limit.direction)
    description = f"the limit {bound.source.quote(bound.node)} becomes `{' '.join(text.split())}`"
    return bound.source.mutant(Edit(bound.node, _OPERATOR, text, description))


def _is_about(reach: Reach, site: Statement, compare: ast.Compare, anchors: set[Statement]) -> bool:
    body = site.node.body if isinstance(site.node, ast.If) else []
    decides = any(Site(site.source, each) in anchors for each in body)
    return decides or bool(words_in(ast.walk(compare)) & words(reach.wording.trigger))
