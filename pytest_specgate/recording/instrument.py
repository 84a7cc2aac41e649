"""Plants probes in the syntax tree of test code, on the lines that are already there."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from _pytest.assertion.rewrite import AssertionRewriter

from specgate_analyzers.checks.spelling import arguments_of
from specgate_analyzers.checks.trace import Located, node_key
from specgate_analyzers.python.asserting_calls import (
    is_asserting_name,
    is_check,
    is_failure,
    passing_branch,
)
from specgate_analyzers.python.syntax import Function, first_line, last_name, statement_call

# No Python name can clash with it.
PROBES = "@specgate"
_TEST_DECORATOR = re.compile(
    r"(?i)fixture|contextmanager|method|patch|mock|activate|given|when|then|step|rule"
)
# Functions whose arguments say what a condition means.
_TRANSPARENT = frozenset(
    {"len", "set", "frozenset", "sorted", "list", "tuple", "type", "abs", "fabs", "bool", "keys"}
    | {"isinstance", "issubclass", "hasattr", "isclose", "allclose", "array_equal", "equals"}
    | {"search", "match", "fullmatch", "startswith", "endswith", "issubset", "issuperset"}
    | {"all", "any", "items", "getattr", "get"}
)

Node = TypeVar("Node", bound=ast.AST)


class Probe(ast.Call):
    """A call that hands back its last argument."""


class ProbeAwareRewriter(AssertionRewriter):
    """pytest's rewriter, with failure messages that read as if the probes were not there."""

    def visit_Probe(self, probe: Probe) -> tuple[ast.expr, str]:
        result, explanation = self.visit(probe.args[-1])
        self.statements.append(ast.Expr(ast.Call(probe.func, [*probe.args[:-1], result], [])))
        return result, explanation


def instrument(module: ast.Module, file: str) -> None:
    _Planter(file).definitions(module)
    for index, statement in enumerate(module.body):
        docstring = index == 0 and ast.get_docstring(module, clean=False) is not None
        if not docstring and getattr(statement, "module", "") != "__future__":
            decorated = isinstance(statement, Function | ast.ClassDef)
            line = first_line(statement) if decorated else statement.lineno  # type: ignore[arg-type]
            place = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
            name = ast.alias("pytest_specgate.recording.probes", PROBES, **place)
            module.body.insert(index, ast.Import([name], **place))
            break


class _Planter:
    def __init__(self, file: str) -> None:
        self._file = file
        # The operands of the checks being planted: probe, site, and whether in a loop.
        self._watched: dict[ast.expr, list[tuple[str, str, bool]]] = {}
        self._in_assert = False

    def definitions(self, node: ast.AST) -> None:
        """Only function bodies get probes: the rest runs at import, or in a class's namespace."""
        if isinstance(node, Function):
            if _may_probe(node):
                node.body = self._block(node.body, ())
            return
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                self.definitions(child)

    def _block(self, block: list[ast.stmt], later: Sequence[ast.stmt]) -> list[ast.stmt]:
        """`later` holds the failures that are reached by falling off the end of the block."""
        failures = [index for index, each in enumerate(block) if is_failure(each)]
        planted: list[ast.stmt] = []
        for index, statement in enumerate(block):
            ahead = [block[each] for each in failures if each > index]
            planted += self._statement(statement, [*ahead, *later])
        return planted

    def _statement(self, node: ast.stmt, later: Sequence[ast.stmt]) -> list[ast.stmt]:
        if isinstance(node, Function | ast.ClassDef):
            self.definitions(node)
        elif isinstance(node, ast.Assert):
            # pytest moves the operands around a walrus, by rules that a probe would disturb.
            if not any(isinstance(each, ast.NamedExpr) for each in ast.walk(node.test)):
                self._watch("saw", node, [node.test])
                self._in_assert = True
                node.test = self._expression(node.test)
                self._in_assert = False
            return [node, self._held(node)]
        elif isinstance(node, ast.If):
            self._if(node, later)
        elif isinstance(node, ast.Match):
            self._match(node, later)
        elif isinstance(node, ast.Expr) and (call := statement_call(node)):
            node.value = self._checking_call(call, node.value)
        else:
            self._fields(node, later)
        return [node]

    def _if(self, node: ast.If, later: Sequence[ast.stmt]) -> None:
        passes_when = passing_branch(node, later)
        if passes_when is not None:
            self._watch("saw", node, [node.test])
        self._fields(node, later)
        if passes_when is not None:
            (node.body if passes_when else node.orelse).insert(0, self._held(node))

    def _match(self, node: ast.Match, later: Sequence[ast.stmt]) -> None:
        passing = [case for case in node.cases if not any(map(is_failure, case.body))]
        self._fields(node, later)
        if len(passing) < len(node.cases):
            for case in passing:
                # On the case's own first line, which runs in any event.
                case.body.insert(0, self._held(node, case.body[0]))

    def _handler(self, node: ast.ExceptHandler, later: Sequence[ast.stmt]) -> None:
        if node.type:
            self._watched[node.type] = [("saw", self._site(node), False)]
        self._fields(node, later)
        node.body.insert(0, self._held(node))

    def _fields(self, node: ast.AST, later: Sequence[ast.stmt] = ()) -> None:
        if isinstance(node, ast.For | ast.AsyncFor | ast.While):
            later = [*filter(is_failure, node.orelse), *later]
        for name, value in ast.iter_fields(node):
            if name == "annotation":
                continue
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, name, self._block(value, later))
            elif isinstance(value, list):
                value[:] = [self._child(each, later) for each in value]
            else:
                setattr(node, name, self._child(value, later))

    def _child(self, node: Any, later: Sequence[ast.stmt]) -> Any:
        if isinstance(node, ast.expr):
            return self._expression(node)
        if isinstance(node, ast.ExceptHandler):
            self._handler(node, later)
        elif isinstance(node, ast.withitem):
            manager = node.context_expr
            self._fields(node)
            node.context_expr = self._probe("enters", [self._site(manager)], node.context_expr)
        elif isinstance(node, ast.keyword | ast.comprehension | ast.match_case):
            self._fields(node, later)
        return node

    def _expression(self, node: ast.expr) -> ast.expr:
        planted = node
        if isinstance(node, ast.Call):
            planted = self._call(node)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            holder = self._expression(node.value)
            node.value = self._probe("stores", [self._site(node), node.attr], holder)
        elif not isinstance(node, ast.Name | ast.Constant) and self._may_enter(node):
            self._fields(node)
        for probe, site, repeated in self._watched.pop(node, ()):
            planted = self._probe(probe, [site, node_key(node), repeated], planted)
        return planted

    def _may_enter(self, node: ast.expr) -> bool:
        """Some ORMs decompile lambdas and generators, so those get probes only for a check."""
        if not isinstance(node, ast.Lambda | ast.GeneratorExp):
            return True
        inside = (each for each in ast.walk(node) if each is not node)
        return any(each in self._watched or is_check(each) for each in inside)

    def _call(self, node: ast.Call) -> ast.expr:
        name = last_name(node)
        if is_asserting_name(name) and not self._in_assert:
            return self._checking_call(node, node)
        self._callee("calls", node)
        return node

    def _checking_call(self, call: ast.Call, whole: ast.expr) -> ast.expr:
        self._watch("given", call, arguments_of(call))
        self._callee("may_check", call)
        return self._probe("returned", [self._site(call)], whole)

    def _callee(self, probe: str, call: ast.Call) -> None:
        manager = call.args[0] if call.args and last_name(call) in _ENTERING else None
        self._fields(call)
        call.func = self._probe(probe, [self._site(call)], call.func)
        if manager and not isinstance(manager, ast.Starred):
            call.args[0] = self._probe("enters", [self._site(manager)], call.args[0])

    def _watch(self, probe: str, check: Located, conditions: list[ast.expr]) -> None:
        for condition in conditions:
            for operand, repeated in _operands(condition):
                # Wrapped, `assert (a, b)` would lose the warning that it deserves.
                is_whole = isinstance(check, ast.Assert) and operand is check.test
                if not (is_whole and isinstance(operand, ast.Tuple)):
                    watchers = self._watched.setdefault(operand, [])
                    watchers.append((probe, self._site(check), repeated))

    def _site(self, node: Located) -> str:
        return f"{self._file}|{node_key(node)}"

    def _probe(self, name: str, labels: Sequence[str | bool], value: ast.expr) -> ast.expr:
        probe = _probe_call(Probe, name, labels, value)
        probe.args.append(value)
        return probe

    def _held(self, check: Located, at: Located | None = None) -> ast.stmt:
        # On the check's first line alone, so that coverage sees no line that it would not have.
        line, column = (at or check).lineno, (at or check).col_offset
        start = ast.Pass(lineno=line, end_lineno=line, col_offset=column, end_col_offset=column)
        call = _probe_call(ast.Call, "held", [self._site(check)], start)
        return ast.copy_location(ast.Expr(call), start)


_ENTERING = ("enter_context", "enterContext")


def _probe_call(
    kind: type[ast.Call], name: str, labels: Sequence[str | bool], place: Located
) -> ast.Call:
    def here(node: Node) -> Node:
        return ast.copy_location(node, place)

    function = here(ast.Attribute(here(ast.Name(PROBES, ast.Load())), name, ast.Load()))
    return here(kind(function, [here(ast.Constant(label)) for label in labels], []))


def _may_probe(function: Function) -> bool:
    """A decorator such as a JIT compiler may read bytecode, so we stay out unless we must enter."""
    names = [last_name(each) for each in function.decorator_list]
    if "test" in function.name.lower() or all(map(_TEST_DECORATOR.search, names)):
        return True
    return any(
        is_check(each) or (isinstance(each, ast.stmt) and is_failure(each))
        for each in ast.walk(function)
    )


def _operands(node: ast.expr, repeated: bool = False) -> Iterator[tuple[ast.expr, bool]]:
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
            yield from _operands(loop.elt, True)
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
        yield from _operands(part, repeated)
    if keep:
        yield node, repeated
