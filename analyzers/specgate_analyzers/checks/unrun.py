"""Grades checks that were not run, by the same rules as those that were.

Guesses from the source stand in for what the probes would have seen. Where a value's kind decides
between weak and sound and the source does not show it, the guess is the weak one.
"""

import ast
import re
import sys
from collections.abc import Iterator

from specgate_analyzers.checks.conditions import loosened, scalar
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import Code, Outline, walk
from specgate_analyzers.checks.ownership import replaced_names
from specgate_analyzers.checks.sites import DraftCheck, ProbeSite
from specgate_analyzers.checks.spelling import spelt
from specgate_analyzers.checks.terms import Frame, TracedTerm, TracedTest
from specgate_analyzers.checks.trace import Callee, Located, RawCheck, RawValue, Stack, node_key
from specgate_analyzers.python.asserting_calls import (
    expects_error,
    is_check,
    is_failure,
    passing_branch,
)
from specgate_analyzers.python.imports import split_dotted
from specgate_analyzers.python.syntax import (
    Function,
    first_line,
    last_name,
    statement_call,
    statements,
)

_DEEPEST_HELPER = 3
_TEXT_NAME = re.compile(r"(^|_)(str|lower|text|(std)?(out|err)|output|message|msg|detail|html)$")
_BOOL = Value("scalar", True, ("bool", "int", "object"))
_TEXT = Value("scalar", "…", ("str", "object"))
_SOMETHING = Value(types=("unknown", "object"))  # but no bool
_MAPPING = Value("mapping", types=("dict", "object"), partial=True)


def read_unrun(
    code: Code, file: str, statement: ast.stmt, test: Function | None
) -> list[DraftCheck]:
    """The checks of one statement, and of the helper that it calls."""
    outline, callees = code.outline(file), dict[str, Callee]()
    _guess_callees(code, outline, test or statement, callees)
    return list(_drafts(TracedTest(code, outline, test, callees), outline, statement, ()))


def _drafts(
    traced: TracedTest, outline: Outline, node: ast.stmt, stack: Stack
) -> Iterator[DraftCheck]:
    stack = ((outline.file, node.lineno), *stack)
    for check in _probed_parts(node):
        key = f"{outline.file}|{node_key(check)}"
        callee = traced.callees.get(key)
        helper = traced.code.function(callee) if callee and callee.origin == "test" else None
        if helper and len(stack) <= _DEEPEST_HELPER:
            for inner in statements(helper[1].body):
                yield from _drafts(traced, helper[0], inner, stack)
        elif not isinstance(check, ast.expr) or is_check(check):
            site = ProbeSite(traced, key, stack, "call")
            operands = tuple((name, _raw(value)) for name, value in _operands(site.frame, check))
            if draft := site.read(RawCheck(key, callee, "call", stack, operands, False, 0)):
                yield draft


def _probed_parts(statement: ast.stmt) -> list[Located]:
    match statement:
        case ast.Assert() if not is_failure(statement):
            return [statement]
        case ast.Try(_, handlers):
            return [*handlers]
        case ast.If() if passing_branch(statement, ()) is not None:
            return [statement]
        case ast.With(items) | ast.AsyncWith(items):
            return [each.context_expr for each in items]
    call = statement_call(statement)
    return [call] if call else []


def _operands(frame: Frame, check: Located) -> Iterator[tuple[str, Value]]:
    in_with = type(frame.outline.parent[check]) is ast.withitem
    if in_with and isinstance(check, ast.Call) and expects_error(last_name(check)):
        named = {each.arg: each.value for each in check.keywords}
        kind, pattern, *_ = *check.args, None, None
        sides = {"expected": kind, "pattern": pattern or named.get("match")}
        for name, node in sides.items():
            yield name, _guess_value(frame.term(node)) if node else Value()
        yield "check", Value("scalar", "check" in named)
        return
    condition = check.test if isinstance(check, ast.If) else check
    for each in walk(condition):
        if isinstance(each, ast.expr):
            yield node_key(each), _guess_value(frame.term(each))


def _guess_value(term: TracedTerm) -> Value:
    origin = term.origin
    name, module = last_name(origin.node), origin.callee.module if origin.callee else ""
    if term.literal.kind != "unknown":
        return term.literal
    if name == "approx" and (inner := term.argument_of("approx")):
        options = {each.arg: origin[each.value].literal.number for each in origin.node.keywords}  # type: ignore[attr-defined]
        return loosened(inner.literal, options.get("abs") or 0, options.get("rel") or 0)
    if module == "re" and name in ("match", "search", "fullmatch"):
        return Value("object", types=("Match", "object"))
    if name == "sort":
        return scalar(None)
    if name in ("all", "any"):
        return _BOOL
    if module == "builtins" and name in ("map", "filter", "zip"):
        return Value("object", types=(name, "object"))
    if returned := _guess_result(origin):
        return returned
    if any(map(_TEXT_NAME.search, (name, *term.path[-1:], *term.aliases))):
        return _TEXT
    if _is_searched_for_a_key(term):
        return _MAPPING
    is_pythons = origin.callee and origin.callee.origin == "standard" and name != "len"
    return Value() if is_pythons else _SOMETHING


def _is_searched_for_a_key(term: TracedTerm) -> bool:
    match term.outline.parent[term.node]:
        case ast.Compare(part, [ast.In()]) | ast.Call(ast.Attribute(_, "assertIn"), [part, *_]):
            sought = term[part].origin
            if sought.binding and sought.binding.kind == "part" and sought.binding.source:
                sought = sought[sought.binding.source].origin  # what a loop goes through
            keys = [each.scalar for each in sought.literal.options]
            return part is not term.node and all(
                isinstance(k, str) and k.isidentifier() for k in keys
            )
    return False


def _guess_result(call: TracedTerm) -> Value | None:
    """By what a function of the project returns, or says that it does."""
    found = call.called("project", "test")
    if found is None:
        return None
    by_annotation = {"bool": _BOOL, "str": _TEXT, "dict": _MAPPING}
    if guess := by_annotation.get(last_name(found[1].returns)):
        return guess
    for statement in statements(found[1].body):
        match statement:
            case ast.Return(ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Constant(bool())):
                return _BOOL
            case ast.Return(ast.JoinedStr() | ast.Constant(str())):
                return _TEXT
            case ast.Return(ast.Dict() | ast.DictComp()):
                return _MAPPING
    return None


def _guess_callees(code: Code, outline: Outline, within: ast.AST, found: dict[str, Callee]) -> None:
    for node in walk(within):
        if isinstance(node, ast.Call) and (key := f"{outline.file}|{node_key(node)}") not in found:
            callee = found[key] = _guess_callee(code, outline, node)
            if callee.origin == "test" and (helper := code.function(callee)):
                _guess_callees(code, *helper, found)


def _guess_callee(code: Code, outline: Outline, call: ast.Call) -> Callee:
    root, name = call.func, last_name(call)
    while isinstance(root, ast.Attribute):
        root = root.value
    bindings = outline.bindings_of(root) if isinstance(root, ast.Name) else None
    home, module, test = outline, "", outline.function_of(call) or call
    if f"{spelt(call.func)}.return_value" in outline.source.code(test):
        return Callee("stub", "", "", "", 0)
    if bindings == []:
        return Callee("standard", "builtins", name, "", 0)
    if bindings and bindings[-1].kind == "import":
        dotted = bindings[-1].module + spelt(call.func).removeprefix(last_name(root))
        module, name = split_dotted(dotted)
        if not (other := code.readable(code.tree.imports.resolve(module, outline.file) or "")):
            is_standard = module.partition(".")[0] in sys.stdlib_module_names
            return Callee("standard" if is_standard else "library", module, name, "", 0)
        home, bindings = other, other.scopes[other.module].bindings.get(name)
    elif root is not call.func:
        return Callee("library", "", name, "", 0)  # a method of an object that we do not know
    function = bindings[-1].node if bindings else None
    line = first_line(function) if isinstance(function, Function) else 0
    if code.tree.role(home.file) == "project":
        return Callee(
            "stub" if name in replaced_names(test) else "project", module, name, home.file, line
        )
    return Callee("test" if line else "library", module, name, home.file, line)


def _raw(value: Value) -> RawValue:
    items = tuple((key, _raw(part)) for key, part in value.items)
    return (value.kind, value.scalar, value.types, items, value.tolerance, value.partial)
