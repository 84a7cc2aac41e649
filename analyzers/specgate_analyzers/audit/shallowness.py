"""What is plainly shallow in an assertion, seen without running it."""

import ast
from typing import Literal

from specgate_analyzers.python.asserting_calls import is_asserting_name
from specgate_analyzers.python.syntax import last_name, statement_call

# "void" cannot fail. "count" and "type" are right where the spec asks for no more.
Strength = Literal["void", "weak", "count", "type", "sound"]
_ORDER: tuple[Strength, ...] = ("void", "weak", "count", "type", "sound")
_METHODS: dict[str, Strength] = {
    "assert_called": "weak",
    "assert_awaited": "weak",
    "assert_called_once": "count",
    "assert_awaited_once": "count",
    "assertIsNotNone": "weak",
    "assertIsInstance": "type",
}
_COMPARING: dict[str, ast.cmpop] = {
    "assertEqual": ast.Eq(),
    "assertIs": ast.Is(),
    "assertGreater": ast.Gt(),
    "assertGreaterEqual": ast.GtE(),
}
_FUNCTIONS: dict[str, Strength] = {"isinstance": "type", "hasattr": "weak", "callable": "weak"}


def strength_of(statement: ast.stmt) -> Strength | None:
    """None for a statement that asserts nothing."""
    if isinstance(statement, ast.Assert):
        return _condition(statement.test)
    if isinstance(statement, ast.With | ast.AsyncWith):
        calls = [item.context_expr for item in statement.items]
    else:
        calls = list(filter(None, [statement_call(statement)]))
    checks = [c for c in calls if isinstance(c, ast.Call) and is_asserting_name(last_name(c))]
    return max(map(_call, checks), key=_ORDER.index, default=None)


def _call(call: ast.Call) -> Strength:
    name = last_name(call)
    match call.args:
        case [condition, *_] if name == "assertTrue":
            return _condition(condition)
        case [left, right, *_] if name in _COMPARING:
            return _comparison(left, _COMPARING[name], right)
        case [ast.Name("Exception" | "BaseException")] if not call.keywords:
            return "weak"
    return _METHODS.get(name, "sound")


def _condition(node: ast.expr) -> Strength:
    if isinstance(node, ast.Tuple) or not any(isinstance(n, ast.Name) for n in ast.walk(node)):
        return "void"
    match node:
        case ast.BoolOp(operator, parts):
            pick = max if isinstance(operator, ast.And) else min
            return pick(map(_condition, parts), key=_ORDER.index)
        case ast.Compare(left, [operator], [right]):
            return _comparison(left, operator, right)
        case ast.Name() | ast.Attribute(attr="called" | "call_count"):
            return "weak"
        case ast.Call(ast.Name(name)):
            return _FUNCTIONS.get(name, "sound")
    return "sound"


def _comparison(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Strength:
    same = ast.dump(left) == ast.dump(right) and not isinstance(left, ast.Call)
    if same or (isinstance(left, ast.Constant) and isinstance(right, ast.Constant)):
        return "void"
    match left, operator, right:
        case ast.Call(ast.Name("len")), ast.GtE(), ast.Constant(0):
            return "void"
        case (_, ast.IsNot() | ast.NotEq(), ast.Constant(None)) | (
            (ast.Call(ast.Name("len")), ast.Gt() | ast.NotEq(), ast.Constant(0))
            | (ast.Call(ast.Name("len")), ast.GtE(), ast.Constant(1))
        ):
            return "weak"
        case ast.Attribute(attr="call_count"), _, ast.Constant(count) if count:
            return "count"
    return "sound"
