"""A condition is never true, or always, or loses its `not`."""

import ast
from collections.abc import Iterator

from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.python.syntax import Located

_BOTH_SIDES = "test both sides of this condition, and assert what differs between them"
ADVICE = {"condition": _BOTH_SIDES, "negation": _BOTH_SIDES}


def edits(source: MutableFile, node: Located) -> Iterator[Edit]:
    if isinstance(node, ast.stmt | ast.Constant):
        return
    if is_condition(source, node):
        yield forced(source, node, False)
        if not isinstance(source.parents[node], ast.While):
            yield forced(source, node, True)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not) and source.is_placed(node):
        yield Edit(node, "negation", source.code(node).removeprefix("not").lstrip(" \t\r\n\\"))


def is_condition(source: MutableFile, node: ast.AST) -> bool:
    parent = source.parents.get(node)
    if isinstance(parent, ast.comprehension):
        return node in parent.ifs
    if isinstance(parent, ast.match_case):
        return node is parent.guard
    return isinstance(parent, ast.If | ast.IfExp | ast.While) and node is parent.test


def forced(
    source: MutableFile, condition: ast.expr, value: bool, operator: str = "condition"
) -> Edit:
    replacement = str(value)
    if any(isinstance(node, ast.NamedExpr) for node in ast.walk(condition)):
        # Later code needs the name that it binds.
        replacement = f"({source.code(condition)}) {'or' if value else 'and'} {value}"
    description = f"{source.quote(condition)} is {'always' if value else 'never'} true"
    return Edit(condition, operator, replacement, description)
