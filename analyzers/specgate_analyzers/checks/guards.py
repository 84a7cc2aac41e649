"""Whether a failure at some point in the code would reach pytest."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from specgate_analyzers.checks.outline import Outline, walk
from specgate_analyzers.checks.spelling import callee_of, functions_in
from specgate_analyzers.checks.terms import Frame, TracedTest
from specgate_analyzers.checks.trace import IN_FUTURE, IN_LOOP, IN_THREAD, Stack
from specgate_analyzers.python.asserting_calls import (
    CATCH_ASSERTIONS,
    is_check,
    is_failure,
    meaning_of,
    stops,
)
from specgate_analyzers.python.syntax import Function, last_name

# "outcome" is what `pytest.fail` and `pytest.raises` throw; "error" is any error of the project's.
Failure = Literal["assertion", "outcome", "error"]
Step = tuple[Frame, ast.AST]

TRY = (ast.Try, getattr(ast, "TryStar", ast.Try))
_CAUGHT_AS: dict[Failure, frozenset[str]] = {
    "assertion": CATCH_ASSERTIONS,
    "outcome": frozenset({"Failed", "BaseException"}),
}
_ADDING = ("append", "add", "put", "set")
_TASK_STARTERS = ("create_task", "ensure_future")
_RELAYED = "relayed"


class CheckContext(NamedTuple):
    """The way from the test to one of its checks."""

    steps: Sequence[Step]  # outermost first; the last is the check itself
    stack: Stack = ()


def loss(context: CheckContext, failure: Failure) -> str:
    """What would keep a failure from failing the test, in words; empty if nothing would."""
    steps, stack = context
    traced = steps[0][0].traced
    for frame, node in reversed(steps):
        if fate := _fate(frame, node, failure):
            return "" if fate == _RELAYED else fate
        if frame.function and frame.function.name == "__del__":
            return "Python ignores errors in `__del__`"
        function = frame.function
        if isinstance(function, ast.AsyncFunctionDef) and _is_abandoned(frame, function):
            return "nothing awaits the result of its task"
    entry, start = steps[0]
    # A plugin may run the whole test in a thread of its own.
    is_test = entry.function is traced.test and not any(type(n) is ast.Lambda for n in walk(start))
    if not stack or is_test:
        return ""
    if stack[-1] == IN_THREAD:
        return "it runs in another thread, whose errors do not fail the test"
    called = functions_in(traced.test) if traced.test else frozenset()
    if stack[-1] == IN_LOOP and "set_exception_handler" not in called:
        return "it runs in a callback of the event loop, which only logs errors"
    asked = not called.isdisjoint({"result", "exception", "wrap_future"})
    if stack[-1] == IN_FUTURE and not asked and ("submit" in called or _drops_a_future(traced)):
        return "nothing asks for the result of its future"
    return ""


def demands_error(outline: Outline, handler: ast.ExceptHandler) -> bool:
    """Whether the test fails unless its `try` block raises."""
    attempt = outline.parent[handler]
    assert isinstance(attempt, TRY)
    if is_failure(attempt.body[-1]) or stops(attempt.orelse):
        return True
    leaves = isinstance(handler.body[-1], ast.Return | ast.Continue | ast.Break)
    if leaves and any(map(is_failure, _after(outline, attempt))):
        return True
    also_on_success = _written(attempt.body) | _written(attempt.orelse)
    return _is_checked_later(outline, attempt, _written(handler.body) - also_on_success)


def _fate(frame: Frame, node: ast.AST, failure: Failure) -> str:
    below = node
    for above in frame.outline.ancestors(node):
        if isinstance(above, Function | ast.Lambda):
            break
        fate = ""
        if isinstance(above, TRY):
            fate = _fate_in_try(frame, above, below, failure)
        elif isinstance(above, ast.With | ast.AsyncWith) and below in above.body:
            fates = (_fate_in_with(frame, item.context_expr, failure) for item in above.items)
            fate = next(filter(None, fates), "")
        if fate:
            return fate
        below = above
    return ""


def _fate_in_try(frame: Frame, attempt: ast.Try, below: ast.AST, failure: Failure) -> str:
    outline, leaves = frame.outline, ast.Return | ast.Continue | ast.Break
    if below not in attempt.finalbody and any(isinstance(e, leaves) for e in attempt.finalbody):
        return "the `finally` block discards its failure"
    catching = (h for h in attempt.handlers if h.type is None or _catches(frame, [h.type], failure))
    handler = next(catching, None)
    if handler is None or below not in attempt.body:
        return ""
    inside = [each for each in walk(handler) if isinstance(each, ast.stmt)]
    if stops(inside):
        return ""
    # A loop that tries again and fails in the end, or failures that are gathered for later.
    retried = any(isinstance(each, ast.For | ast.While) for each in outline.ancestors(attempt))
    if failure != "error" and retried and stops(list(_after(outline, attempt))):
        return _RELAYED
    if failure != "error" and _is_checked_later(outline, attempt, _written(handler.body)):
        return _RELAYED
    return f"`{outline.place(handler).text.partition(':')[0]}` discards its failure"


def _fate_in_with(frame: Frame, manager: ast.expr, failure: Failure) -> str:
    made = frame.term(manager).origin
    call, name = made.node, last_name(made.node)
    if not isinstance(call, ast.Call):
        return ""
    if name == "suppress" or ((meaning := meaning_of(name)) and meaning.form == "raises"):
        kinds = call.args if name == "suppress" else call.args[:1]
        return (
            f"`{made.source}` discards its failure" if _catches(made.frame, kinds, failure) else ""
        )
    callee = made.callee
    if found := frame.traced.code.function(callee):
        outline, function = found
        pause = next((each for each in walk(function) if isinstance(each, ast.Yield)), None)
        if pause and function is not frame.function:
            return _fate(frame.traced.frame(outline, function), pause, failure)
    elif (
        callee
        and callee.origin == "test"
        and _exit_swallows(frame.traced, callee.file, callee.name)
    ):
        return f"`{name}` discards its failure"
    return ""


def _exit_swallows(traced: TracedTest, file: str, class_name: str) -> bool:
    if (outline := traced.code.readable(file)) is None:
        return False
    for function in outline.functions.values():
        owner = getattr(outline.parent[function], "name", "")
        if function.name == "__exit__" and owner == class_name:
            last = function.body[-1]
            always = isinstance(last, ast.Return) and getattr(last.value, "value", None) is True
            return always and not any(map(is_check, walk(function)))
    return False


def _catches(frame: Frame, kinds: Iterable[ast.expr], failure: Failure) -> bool:
    names = {last_name(each) for kind in kinds for each in walk(frame.term(kind).origin.node)}
    if failure == "outcome" and {"fail", "Exception"} <= names:
        return True
    return failure == "error" or not names.isdisjoint(_CAUGHT_AS[failure])


def _after(outline: Outline, node: ast.AST) -> Iterator[ast.stmt]:
    """The statements that the function goes on to, once `node` is done."""
    for each in (node, *outline.ancestors(node)):
        if isinstance(each, Function):
            return
        if isinstance(each, ast.For | ast.While):
            yield from each.orelse
        if isinstance(each, ast.stmt) and (block := outline.block_of(each)):
            yield from block[block.index(each) + 1 :]


def _written(block: Iterable[ast.stmt]) -> set[str]:
    """The variables and attributes that a block assigns or adds to."""
    names = set()
    for node in (each for statement in block for each in walk(statement)):
        stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, ast.Subscript | ast.Attribute) and (
            stored or last_name(node) in _ADDING
        ):
            names.add(last_name(node.value))
        if stored:
            names.add(last_name(node))
    return names - {"", "self"}


def _is_checked_later(outline: Outline, attempt: ast.stmt, names: set[str]) -> bool:
    functions = [each for each in outline.ancestors(attempt) if isinstance(each, Function)]
    if not functions or not names:
        return False
    for node in walk(functions[-1]):
        decides = is_check(node) or isinstance(node, ast.Raise | ast.Return)
        condition = node.test if isinstance(node, ast.If) and stops(node.body) else None
        later = (decides or condition) and getattr(node, "lineno", 0) > (attempt.end_lineno or 0)
        if later and any(last_name(each) in names for each in walk(condition or node)):
            return True
    return False


def _drops_a_future(traced: TracedTest) -> bool:
    nodes = walk(traced.test) if traced.test else ()
    return any(type(n) is ast.Expr and callee_of(n.value) == "run_in_executor" for n in nodes)


def _is_abandoned(frame: Frame, coroutine: ast.AsyncFunctionDef) -> bool:
    """Whether this coroutine is started only as a task, and nothing looks at how it ended."""
    outline, scope = frame.traced.outline, frame.traced.test or frame.traced.outline.module
    if not frame.outline.is_test_code and frame.call is None:
        outline, scope = frame.outline, frame.outline.module
    calls = [node for node in walk(scope) if callee_of(node) == coroutine.name]
    return bool(calls) and all(_is_forgotten(outline, outline.parent[each]) for each in calls)


def _is_forgotten(outline: Outline, starter: ast.AST) -> bool:
    if not isinstance(starter, ast.Call):
        return False
    statement = outline.statement_of(starter)
    if last_name(starter) == "gather":
        quiet = any(each.arg == "return_exceptions" for each in starter.keywords)
        return quiet and isinstance(statement, ast.Expr)
    # A task group's `create_task` does pass errors on.
    owner = last_name(getattr(starter.func, "value", None))
    if last_name(starter) not in _TASK_STARTERS or not re.fullmatch("|asyncio|.*loop", owner):
        return False
    match outline.parent[starter]:
        case ast.Assign([ast.Name(task)]):
            uses = outline.uses_within(task, outline.function_of(starter) or outline.module)
            return all(last_name(outline.parent[each]) in ("cancel", "done") for each in uses)
    return isinstance(outline.parent[starter], ast.Expr)
