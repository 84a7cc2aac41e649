"""The shapes in which a check is written. The probes are placed, and later read, by these."""

import ast
import re
from collections.abc import Iterator, Sequence

Function = ast.FunctionDef | ast.AsyncFunctionDef

_CHECKING_NAME = re.compile(r"_?assert|fail(Unless|If)|(raises|warns|deprecated_call)$")
# Functions whose arguments say what a condition means.
_TRANSPARENT = frozenset(
    {"len", "set", "frozenset", "sorted", "list", "tuple", "type", "abs", "fabs", "bool", "keys"}
    | {"isinstance", "issubclass", "hasattr", "isclose", "allclose", "array_equal", "equals"}
    | {"search", "match", "fullmatch", "startswith", "endswith", "issubset", "issuperset"}
    | {"all", "any", "items", "getattr", "get"}
)


def last_name(node: ast.AST | None) -> str:
    """`raises` for `pytest.raises`, for `raises`, and for a call of either."""
    if isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def is_checking_name(name: str) -> bool:
    return _CHECKING_NAME.match(name) is not None


def is_check(node: ast.AST) -> bool:
    """Whether a node is written as a check: an `assert`, or a call such as `assertEqual`."""
    called = isinstance(node, ast.Call) and is_checking_name(last_name(node))
    return called or isinstance(node, ast.Assert)


def statement_call(statement: ast.AST) -> ast.Call | None:
    """The call that a statement consists of, awaited or not."""
    value = statement.value if isinstance(statement, ast.Expr) else None
    if isinstance(value, ast.Await):
        value = value.value
    return value if isinstance(value, ast.Call) else None


def is_empty(function: Function) -> bool:
    values = (each.value if isinstance(each, ast.Expr) else each for each in function.body)
    return all(isinstance(each, ast.Pass | ast.Constant) for each in values)


def is_failure(statement: ast.stmt) -> bool:
    """Whether a statement's whole purpose is to fail the test."""
    match statement:
        case ast.Assert(ast.Constant(value)):
            return not value
        case ast.Raise(error):
            return "Assert" in last_name(error) or last_name(error) == "failureException"
    call = statement_call(statement)
    if call is None or last_name(call) != "fail":
        return False
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    return owner is None or last_name(owner) in ("pytest", "self", "check", "case", "test", "tc")


def stops(block: Sequence[ast.stmt]) -> bool:
    """Whether a block always fails the test or raises."""
    return any(is_failure(each) or isinstance(each, ast.Raise) for each in block)


def passing_branch(node: ast.If, later: Sequence[ast.stmt]) -> bool | None:
    """For an `if` that stands between passing and failing: what its condition must be to pass."""
    if stops(node.body):
        return None if stops(node.orelse) else False
    if stops(node.orelse):
        return True
    leaves = isinstance(node.body[-1], ast.Return | ast.Break)
    return True if leaves and any(map(is_failure, later)) else None


def operands(node: ast.expr, repeated: bool = False) -> Iterator[tuple[ast.expr, bool]]:
    """The parts of a condition whose values are worth keeping, and whether each is in a loop."""
    match node:
        case ast.BoolOp(_, parts) | ast.Call(
            ast.Name("all" | "any"), [ast.List(parts) | ast.Tuple(parts)]
        ) if parts:
            inner, keep = parts, False
        case ast.UnaryOp(ast.Not(), part) | ast.Starred(part):
            inner, keep = [part], False
        case ast.IfExp(_, chosen, other):
            inner, keep = [chosen, other], True
        case ast.Compare(left, _, others):
            inner, keep = [left, *others], False
        case ast.Call(ast.Name("all" | "any"), [ast.GeneratorExp() | ast.ListComp() as loop]):
            yield loop.generators[0].iter, repeated
            yield from operands(loop.elt, True)
            inner, keep = [], True
        case ast.Call(function, arguments) if last_name(function) in _TRANSPARENT:
            owner = [function.value] if isinstance(function, ast.Attribute) else []
            inner, keep = [*owner, *arguments, *(each.value for each in node.keywords)], True
        case ast.Subscript(_, ast.Name() as key):
            inner, keep = [key], True
        case ast.BinOp(left, ast.Sub(), right):
            inner, keep = [left, right], True
        case _:
            inner, keep = [], not isinstance(node, ast.Constant)
    for part in inner:
        yield from operands(part, repeated)
    if keep:
        yield node, repeated


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def first_line(function: Function | ast.ClassDef) -> int:
    return min([function.lineno, *(each.lineno for each in function.decorator_list)])
