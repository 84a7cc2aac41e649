"""Our own operators. Each takes a node, and yields its edits or none."""

import ast
from collections.abc import Iterator
from typing import Any

import libcst as cst

from specgate_analyzers.mutants.rewriting import rewritten
from specgate_analyzers.mutants.source_file import Edit, SourceFile
from specgate_analyzers.mutants.syntax import Assignment, Located, is_none, last_name, targets

_LARGEST_NUMBER = 10**300  # Python refuses to print integers of any length
_BOUNDARIES: dict[type, type] = {
    cst.LessThan: cst.LessThanEqual,
    cst.LessThanEqual: cst.LessThan,
    cst.GreaterThan: cst.GreaterThanEqual,
    cst.GreaterThanEqual: cst.GreaterThan,
}
_OPPOSITES: dict[type, type] = {
    cst.Equal: cst.NotEqual,
    cst.NotEqual: cst.Equal,
    cst.In: cst.NotIn,
    cst.NotIn: cst.In,
    cst.Is: cst.IsNot,
    cst.IsNot: cst.Is,
}
_LOGIC: dict[type, type] = {cst.And: cst.Or, cst.Or: cst.And}
_ARITHMETIC: dict[type, type] = {
    cst.Add: cst.Subtract,
    cst.Subtract: cst.Add,
    cst.Multiply: cst.Divide,
    cst.Divide: cst.Multiply,
    cst.FloorDivide: cst.Multiply,
    cst.Modulo: cst.FloorDivide,
    cst.Power: cst.Multiply,
    cst.LeftShift: cst.RightShift,
    cst.RightShift: cst.LeftShift,
    cst.BitAnd: cst.BitOr,
    cst.BitOr: cst.BitAnd,
    cst.BitXor: cst.BitAnd,
    cst.AddAssign: cst.SubtractAssign,
    cst.SubtractAssign: cst.AddAssign,
    cst.MultiplyAssign: cst.DivideAssign,
    cst.DivideAssign: cst.MultiplyAssign,
    cst.FloorDivideAssign: cst.MultiplyAssign,
    cst.BitAndAssign: cst.BitOrAssign,
    cst.BitOrAssign: cst.BitAndAssign,
}
_SWAPS = {
    "boundary": _BOUNDARIES,
    "comparison": _OPPOSITES,
    "logic": _LOGIC,
    "arithmetic": _ARITHMETIC,
}


def is_condition(source: SourceFile, node: ast.AST) -> bool:
    parent = source.parents.get(node)
    if isinstance(parent, ast.comprehension):
        return node in parent.ifs
    if isinstance(parent, ast.match_case):
        return node is parent.guard
    return isinstance(parent, ast.If | ast.IfExp | ast.While) and node is parent.test


def forced(source: SourceFile, condition: ast.expr, value: bool) -> Edit:
    binds = any(isinstance(node, ast.NamedExpr) for node in ast.walk(condition))
    kept = f"({source.code(condition)}) {'or' if value else 'and'} " if binds else ""
    text = f"{source.quote(condition)} is {'always' if value else 'never'} true"
    return Edit(condition, "condition", f"{kept}{value}", text)


def force_condition(source: SourceFile, node: Located) -> Iterator[Edit]:
    if (
        isinstance(node, ast.expr)
        and not isinstance(node, ast.Constant)
        and is_condition(source, node)
    ):
        yield forced(source, node, False)
        if not isinstance(source.parents[node], ast.While):
            yield forced(source, node, True)


def swap_operator(source: SourceFile, node: Located) -> Iterator[Edit]:
    if isinstance(node, ast.Compare | ast.BoolOp | ast.BinOp | ast.AugAssign):
        yield from rewritten(source, node, _swap)


def _swap(node: Any) -> Iterator[tuple[str, cst.CSTNode]]:
    old = getattr(node, "operator", None)
    for name, table in _SWAPS.items():
        if old is not None and type(old) in table:
            spacing = {
                side: getattr(old, side) for side in ("whitespace_before", "whitespace_after")
            }
            yield name, node.with_changes(operator=table[type(old)](**spacing))


def drop_negation(source: SourceFile, node: Located) -> Iterator[Edit]:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield from rewritten(source, node, lambda negation: [("negation", negation.expression)])


def change_constant(source: SourceFile, node: Located) -> Iterator[Edit]:
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, bool):
        yield Edit(node, "boolean", str(not value))
    elif isinstance(value, int | float) and value + 1 != value and value < _LARGEST_NUMBER:
        yield Edit(node, "number", repr(value + 1))
    elif isinstance(value, str | bytes) or isinstance(node, ast.JoinedStr):
        yield from rewritten(source, node, _mark_string)


def _mark_string(node: Any) -> Iterator[tuple[str, cst.CSTNode]]:
    if isinstance(node, cst.SimpleString):
        marked = f"{node.prefix}{node.quote}XX{node.raw_value}XX{node.quote}"
        yield "string", node.with_changes(value=marked)
    elif isinstance(node, cst.FormattedString):
        mark = cst.FormattedStringText("XX")
        yield "string", node.with_changes(parts=(mark, *node.parts, mark))


def return_nothing(source: SourceFile, node: Located) -> Iterator[Edit]:
    if isinstance(node, ast.Return | ast.Yield | ast.Lambda):
        value = node.body if isinstance(node, ast.Lambda) else node.value
        if value and not isinstance(value, ast.Constant):
            yield Edit(
                value, "return-value", "None", f"`None` is given back for {source.quote(value)}"
            )


def drop_statement(source: SourceFile, node: Located) -> Iterator[Edit]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call | ast.Await):
        operator = "drop-call"
    elif isinstance(node, ast.Raise) and last_name(node.exc) != "NotImplementedError":
        operator = "drop-raise"
    elif isinstance(node, ast.Break | ast.Continue) or _is_early_return(source, node):
        operator = "drop-jump"
    elif isinstance(node, ast.AugAssign | ast.Delete) or _overwrites(source, node):
        operator = "drop-assignment"
    else:
        return
    yield Edit(node, operator, "pass", f"{source.quote(node)} is dropped")


def _is_early_return(source: SourceFile, node: Located) -> bool:
    bare = isinstance(node, ast.Return) and (node.value is None or is_none(node.value))
    if not bare or (function := source.function_of(node)) is None:
        return False
    return node.lineno < function.body[-1].lineno


def _overwrites(source: SourceFile, node: Located) -> bool:
    """Without a name's first assignment the code only crashes, which tests nothing."""
    if not isinstance(node, Assignment) or node.value is None:
        return False
    return all(
        isinstance(target, ast.Attribute | ast.Subscript) or target in source.rebindings
        for target in targets(node)
    )


def blank_assignment(source: SourceFile, node: Located) -> Iterator[Edit]:
    value = node.value if isinstance(node, Assignment) else None
    if isinstance(value, ast.Call | ast.Await) and not _overwrites(source, node):
        yield Edit(value, "assignment", "None")


OPERATORS = (
    force_condition,
    swap_operator,
    drop_negation,
    change_constant,
    return_nothing,
    drop_statement,
    blank_assignment,
)


def specgate_edits(source: SourceFile, node: Located) -> Iterator[Edit]:
    for operator in OPERATORS:
        yield from operator(source, node)
