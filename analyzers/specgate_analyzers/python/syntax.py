"""Small questions about syntax trees."""

import ast
from collections.abc import Iterator, Sequence

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = Function | ast.ClassDef
Located = ast.expr | ast.stmt
Exit = ast.Return | ast.Raise | ast.Continue | ast.Break
Assignment = ast.Assign | ast.AnnAssign


def last_name(node: ast.AST | None) -> str:
    """`c` of `a.b.c`, of `c(...)` and of `await c()`."""
    while isinstance(node, ast.Call | ast.Await):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def first_line(definition: Scope) -> int:
    """The line of its first decorator, else of its `def` or `class`."""
    return min(each.lineno for each in (definition, *definition.decorator_list))


def decorator_named(definition: Scope, *names: str) -> ast.expr | None:
    return next((each for each in definition.decorator_list if last_name(each) in names), None)


def statement_call(statement: ast.AST) -> ast.Call | None:
    """The call that a statement consists of, awaited or not."""
    value = statement.value if isinstance(statement, ast.Expr) else None
    if isinstance(value, ast.Await):
        value = value.value
    return value if isinstance(value, ast.Call) else None


def statements(block: Sequence[ast.AST]) -> Iterator[ast.stmt]:
    """The statements of a block at any depth. It is much quicker than `ast.walk`."""
    pending = list(reversed(block))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt):
            yield node
        for part in ("finalbody", "orelse", "handlers", "cases", "body"):
            pending.extend(reversed(getattr(node, part, ())))


def targets(assignment: Assignment) -> list[ast.expr]:
    return assignment.targets if isinstance(assignment, ast.Assign) else [assignment.target]


def parameters(function: Function) -> list[tuple[ast.arg, ast.expr | None]]:
    """Each named parameter with its default."""
    args = function.args
    positional = [*args.posonlyargs, *args.args]
    defaults = [*[None] * (len(positional) - len(args.defaults)), *args.defaults]
    return list(zip([*positional, *args.kwonlyargs], [*defaults, *args.kw_defaults], strict=True))


def header(statement: ast.stmt) -> Iterator[ast.AST]:
    """A statement's own nodes, without the statements nested in it."""
    pending: list[ast.AST] = [statement]
    while pending:
        node = pending.pop()
        yield node
        children = [
            child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt)
        ]
        pending.extend(reversed(children))


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def text_of(node: ast.AST | None) -> str | None:
    """The value of a string literal."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def number_of(node: ast.AST | None) -> int | float | None:
    """The value of a number literal, with its sign."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        inner = number_of(node.operand)
        return None if inner is None else -inner
    value = node.value if isinstance(node, ast.Constant) else None
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def is_constructor(name: str) -> bool:
    return name in ("__init__", "__post_init__", "__new__")


def outer_functions(owner: ast.AST) -> Iterator[tuple[Function, ast.AST]]:
    """The functions that no other function holds, each with its class or module."""
    pending = [(node, owner) for node in ast.iter_child_nodes(owner)]
    for node, holder in pending:
        if isinstance(node, Function):
            yield node, holder
        elif not isinstance(node, ast.expr):
            inner = node if isinstance(node, ast.ClassDef) else holder
            pending += ((child, inner) for child in ast.iter_child_nodes(node))
