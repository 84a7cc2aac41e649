"""Code that gets no mutants: no test should have to pin it."""

import ast
import io
import re
import tokenize

from specgate_analyzers.python.syntax import (
    Assignment,
    Scope,
    first_line,
    last_name,
    targets,
    text_of,
)

_PRAGMA = re.compile(r"#.*\bpragma:.*\bno mutate\b:?\s*(block|start|end)?")
_LOGGER = re.compile(r"(?i)(^|_)(log|logger|logging|structlog)$|get_?logger$|[a-z]Logger$")
_LOG_METHODS = frozenset(
    {"debug", "info", "warn", "warning", "error", "exception", "critical", "fatal", "log", "trace"}
    | {"success", "bind", "setLevel", "addHandler", "addFilter", "isEnabledFor", "getChild"}
)
_LOG_MODULES = frozenset({"logging", "structlog"})
_TYPE_FACTORIES = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypedDict"})
_TYPE_FORMS = frozenset(
    {
        "Literal",
        "Union",
        "Optional",
        "Callable",
        "Annotated",
        "Type",
        "Tuple",
        "List",
        "Dict",
        "Set",
    }
    | {"tuple", "list", "dict", "set", "type", "Mapping", "Sequence", "Iterable", "Iterator"}
)
_TYPE_FIELDS = frozenset({"annotation", "returns", "type_params"})
_DECLARATIONS = frozenset({"__all__", "__slots__"})


def pragma_lines(text: str, module: ast.Module) -> frozenset[int]:
    """The lines under `# pragma: no mutate`, with mutmut's `block`, `start` and `end` forms."""
    if "no mutate" not in text:
        return frozenset()
    statements = sorted(
        (node for node in ast.walk(module) if isinstance(node, ast.stmt)), key=lambda s: s.lineno
    )
    simple = [s for s in statements if not hasattr(s, "body") and not hasattr(s, "cases")]
    edges = {line: _lines(each) for each in simple for line in (each.lineno, each.end_lineno)}
    lines: set[int] = set()
    opened = None
    for token in tokenize.generate_tokens(io.StringIO(text, newline=None).readline):
        pragma = _PRAGMA.match(token.string) if token.type == tokenize.COMMENT else None
        if pragma is None:
            continue
        line = token.start[0]
        lines.update(edges.get(line, [line]))
        if pragma[1] == "block":
            lines.update(next((_lines(each) for each in statements if each.lineno >= line), ()))
        elif pragma[1] == "start":
            opened = opened or line
        elif pragma[1] == "end" and opened:
            lines.update(range(opened, line))
            opened = None
    return frozenset(lines)


def is_logging(node: ast.AST) -> bool:
    """A call to a logger, or a statement that does nothing else."""
    if isinstance(node, ast.Expr | ast.Await | Assignment):
        return node.value is not None and is_logging(node.value)
    if isinstance(node, ast.If):
        return all(map(is_logging, (*node.body, *node.orelse)))
    if not isinstance(node, ast.Call):
        return False
    if last_name(node) in ("getLogger", "get_logger"):
        return True
    if not isinstance(node.func, ast.Attribute):
        return False
    owner = node.func.value
    to_logger = node.func.attr in _LOG_METHODS and _LOGGER.search(last_name(owner))
    return bool(to_logger) or last_name(owner) in _LOG_MODULES or is_logging(owner)


def is_inert(node: ast.AST, parent: ast.AST, field: str) -> bool:
    """Docstrings, and what only type checkers and import machinery read."""
    if field in _TYPE_FIELDS or type(node).__name__ == "TypeAlias":
        return True
    if isinstance(parent, ast.If) and last_name(parent.test) == "TYPE_CHECKING":
        return field != "orelse"
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    if isinstance(node, Assignment):
        return _declares(node)
    if isinstance(node, Scope):
        return any(last_name(decorator) == "overload" for decorator in node.decorator_list)
    if isinstance(parent, ast.If) and field == "test":
        return _is_main(node)
    if isinstance(parent, ast.Call) and field == "args":
        return last_name(parent) == "cast" and len(parent.args) == 2 and node is parent.args[0]
    return _is_type(node)


def _declares(assignment: Assignment) -> bool:
    is_alias = (
        isinstance(assignment, ast.AnnAssign) and last_name(assignment.annotation) == "TypeAlias"
    )
    named = any(last_name(target) in _DECLARATIONS for target in targets(assignment))
    return is_alias or named or _is_type(assignment.value)


def _is_type(node: ast.AST | None) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return _is_type(node.right) or last_name(node.right) in ("str", "int", "float", "bytes")
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
        return node.value.id in _TYPE_FORMS
    return isinstance(node, ast.Call) and last_name(node) in _TYPE_FACTORIES


def _is_main(test: ast.AST) -> bool:
    return isinstance(test, ast.Compare) and text_of(test.comparators[0]) == "__main__"


def _lines(statement: ast.stmt) -> range:
    first = first_line(statement) if isinstance(statement, Scope) else statement.lineno
    return range(first, (statement.end_lineno or first) + 1)
