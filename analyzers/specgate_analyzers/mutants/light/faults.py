"""The everyday faults of one statement, each with how much its fate would tell, from 0 to 1.

A fault that only crashes tells nothing, and neither does one that changes no behaviour.
"""

import ast
import re
from collections.abc import Iterator, Mapping

from specgate_analyzers.mutants.light.guards import Guard
from specgate_analyzers.mutants.light.reach import Reach, Statement
from specgate_analyzers.mutants.light.wrong_values import WRONG_TEXT
from specgate_analyzers.mutants.operators import (
    change_constant,
    drop_statement,
    forced,
    is_condition,
    return_nothing,
    swap_operator,
)
from specgate_analyzers.mutants.source_file import Edit, SourceFile
from specgate_analyzers.mutants.syntax import (
    Assignment,
    header,
    is_none,
    last_name,
    number_of,
    text_of,
)

_Primary = ast.Name | ast.Attribute | ast.Subscript | ast.Call
Faults = Iterator[tuple[Edit, float]]

_HOUSEKEEPING = re.compile(
    r"close|flush|refresh|sleep|mkdir|makedirs|dispose|rollback|warn|add_(?:argument|parser)"
    r"|set_defaults|create_all|__\w+__"
)
_CHECKING = re.compile(r"_*(?:validate|check|ensure|require|verify|assert)")
_LAYOUT_NAME = re.compile(
    r"(?i)\b(?:\w*_)?(?:pad|padding|indent|margin|col|columns?|colou?r)(?:_\w*)?\b"
)
_LAYOUT_CALLS = frozenset({"ljust", "rjust", "center", "zfill", "expandtabs", "fill", "wrap"})
_TEXT_CALLS = frozenset(
    {"str", "repr", "join", "format", "upper", "lower", "strip", "title", "dumps"}
)
_NUMBER_CALLS = frozenset({"len", "sum", "round", "int", "float", "abs"})
_BOOLEAN_CALLS = frozenset({"bool", "any", "all", "isinstance", "startswith", "endswith"})


def faults(reach: Reach, site: Statement, guards: Mapping[ast.expr, Guard]) -> Faults:
    source, statement = site.source, site.node
    yield from _dropped(reach, site)
    if isinstance(statement, ast.Return) and statement.value and not is_none(statement.value):
        yield from _wrong_return(reach, site, statement.value)
    if isinstance(statement, ast.Raise | ast.Assert):
        return
    for node in header(statement):
        if not isinstance(node, ast.expr | ast.AugAssign) or not source.is_mutable(node):
            continue
        if isinstance(node, ast.expr) and is_condition(source, node):
            yield from _flipped(source, node, guards.get(node))
        if not _is_layout(source, node):
            yield from _miscalculated(source, node)


def _dropped(reach: Reach, site: Statement) -> Faults:
    called = last_name(getattr(site.node, "value", None)) if isinstance(site.node, ast.Expr) else ""
    if _HOUSEKEEPING.fullmatch(called):
        return
    # A check that passes does nothing, so only a criterion about its refusal can miss it.
    idle = _CHECKING.match(called) and not reach.wording.refuses
    tidies = isinstance(site.node, Assignment) and site.source.rebindings.intersection(
        header(site.node)
    )
    for edit in drop_statement(site.source, site.node):
        yield edit, 0.2 if idle else 0.6 if tidies else 1.0


def _flipped(source: SourceFile, test: ast.expr, guard: Guard | None) -> Faults:
    if guard is None or isinstance(test, ast.Constant):
        return
    if guard.passing is not None:
        yield forced(source, test, guard.passing), 0.8
        yield forced(source, test, not guard.passing), 0.7
    elif isinstance(guard.owner, ast.While):
        yield forced(source, test, False), 0.8
    elif not guard.ran:
        yield (
            Edit(
                test, "condition", f"not ({source.code(test)})", f"{source.quote(test)} is inverted"
            ),
            0.8,
        )
    elif True in guard.ran:
        yield forced(source, test, False), 0.3 if guard.is_shortcut else 0.95
    else:
        # Into a branch that the tests keep out of: if it raises, any test dies of it.
        yield forced(source, test, True), 0.2 if isinstance(guard.exit, ast.Raise) else 0.5


def _miscalculated(source: SourceFile, node: ast.expr | ast.AugAssign) -> Faults:
    if isinstance(node, ast.BinOp | ast.AugAssign) and not _is_arithmetic(node):
        return
    parent = source.parents[node]
    if isinstance(node, ast.Call) and last_name(node) == "sorted" and node.keywords and node.args:
        unsorted = f"list({source.code(node.args[0])})"
        yield Edit(node, "order", unsorted, f"{source.quote(node)} does not sort"), 0.95
    if isinstance(node, ast.Compare):
        yield from ((edit, 0.4) for edit in off_by_one(source, node))
    elif isinstance(node, ast.BinOp | ast.AugAssign):
        yield from ((edit, 0.8) for edit in swap_operator(source, node))
    elif number_of(node) is not None and isinstance(parent, ast.BinOp | ast.Slice | ast.AugAssign):
        yield from ((edit, 0.75) for edit in change_constant(source, node))
    elif (
        isinstance(node, ast.Constant)
        and isinstance(node.value, bool)
        and not isinstance(parent, ast.Return)
    ):
        orders = isinstance(parent, ast.keyword) and parent.arg == "reverse"
        yield from ((edit, 0.9 if orders else 0.3) for edit in change_constant(source, node))


def off_by_one(source: SourceFile, node: ast.expr) -> Iterator[Edit]:
    """Not where the limit is also the result, as in a clamp: there both sides agree on it."""
    if not isinstance(node, ast.Compare):
        return
    statement = source.statement_of(node)
    results = (getattr(each, "value", None) for each in getattr(statement, "body", ()))
    given = {ast.dump(result) for result in results if result}
    if given.isdisjoint(map(ast.dump, (node.left, *node.comparators))):
        yield from (edit for edit in swap_operator(source, node) if edit.operator == "boundary")


def _is_arithmetic(node: ast.BinOp | ast.AugAssign) -> bool:
    others = (ast.JoinedStr, ast.List, ast.Tuple, ast.ListComp)
    parts = list(ast.walk(node))
    joins = any(isinstance(part, others) for part in parts) or any(
        text_of(side) is not None for part in parts for side in _sides(part)
    )
    return not joins


def _sides(node: ast.AST) -> tuple[ast.expr, ...]:
    if isinstance(node, ast.AugAssign):
        return (node.value,)
    return (node.left, node.right) if isinstance(node, ast.BinOp) else ()


def _is_layout(source: SourceFile, node: ast.expr | ast.AugAssign) -> bool:
    for outer in (node, *source.ancestors(node)):
        if isinstance(outer, ast.stmt):
            named = " ".join(map(last_name, header(outer)))
            return bool(_LAYOUT_NAME.search(named))
        repeats = isinstance(outer, ast.BinOp) and isinstance(outer.op, ast.Mult)
        if repeats and any(text_of(side) is not None for side in _sides(outer)):
            return True
        if isinstance(outer, ast.Call) and last_name(outer) in _LAYOUT_CALLS:
            return True
        if isinstance(outer, ast.FormattedValue) and outer.format_spec in {*source.ancestors(node)}:
            return True
    return False


def _wrong_return(reach: Reach, site: Statement, value: ast.expr) -> Faults:
    source = site.source
    observed = reach.function_name(site) in reach.observed
    function = source.function_of(value)
    declared = function.returns if function else None
    kind = last_name(declared.value if isinstance(declared, ast.Subscript) else declared)
    if reach.function_name(site) == "__hash__":
        return  # any number is a right one
    if isinstance(value, ast.Constant) and not isinstance(value.value, str):
        yield from ((edit, 1.0) for edit in change_constant(source, value))
    elif wrong := _of_same_type(source, value, kind, reach.expects_nothing):
        yield Edit(value, "return-value", wrong), 1.0
    else:
        # Where a test reads the result itself, it notices `None`; elsewhere the code just crashes.
        yield from ((edit, 0.9 if observed else 0.35) for edit in return_nothing(source, site.node))


def _of_same_type(source: SourceFile, value: ast.expr, declared: str, filled: bool) -> str:
    call = last_name(value) if isinstance(value, ast.Call) else ""
    negates = isinstance(value, ast.UnaryOp) and isinstance(value.op, ast.Not)
    if declared == "bool" or call in _BOOLEAN_CALLS or negates or isinstance(value, ast.Compare):
        return f"not ({source.code(value)})"
    if declared in ("int", "float", "Decimal") or call in _NUMBER_CALLS:
        number, code = number_of(value), source.code(value)
        if number is not None:
            return repr(number + 1)
        return f"{code} + 1" if isinstance(value, _Primary) else f"({code}) + 1"
    is_text = isinstance(value, ast.JoinedStr) or text_of(value) is not None
    if declared == "str" or call in _TEXT_CALLS or is_text:
        return WRONG_TEXT
    if isinstance(value, ast.Dict | ast.DictComp) or declared.lower() == "dict":
        return '{"XX": None}' if filled else "{}"
    listed = isinstance(value, ast.List | ast.ListComp) or declared.lower() == "list"
    if not (listed or call in ("sorted", "list", "jsonify")):
        return ""
    items = "[None]" if filled or source.code(value) == "[]" else "[]"
    return f"jsonify({items})" if call == "jsonify" else items
