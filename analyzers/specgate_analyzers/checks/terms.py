"""Expressions of test code in the setting in which they ran, so that names can be followed."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import Binding, Code, Outline, walk
from specgate_analyzers.checks.spelling import spelt
from specgate_analyzers.checks.trace import Callee, Located, Origin, Stack, node_key
from specgate_analyzers.core.records import FixtureRecord
from specgate_analyzers.python.asserting_calls import expects_error
from specgate_analyzers.python.syntax import Function, first_line, last_name

_LARGEST_DEFINITION = 80  # in nodes; a variable that stands for more keeps its name
_DEEPEST_DEFINITION = 4
_MOST_STEPS = 30
# Functions that hand their argument on in another form.
_CONVERTERS = frozenset(
    {"len", "str", "repr", "int", "float", "bool", "list", "tuple", "set", "frozenset", "dict"}
    | {"sorted", "round", "abs", "type", "loads", "run", "asdict", "vars", "next", "iter"}
)
_TIDYING = frozenset({"lower", "upper", "casefold", "strip", "rstrip", "lstrip", "decode", "str"})
_BUILT_IN_CLASSES = {
    name: tuple(base.__name__ for base in each.__mro__)
    for name, each in vars(builtins).items()
    if isinstance(each, type)
}


class TracedTest:
    """One test function as it ran, with what each of its calls turned out to call."""

    def __init__(
        self,
        code: Code,
        outline: Outline,
        test: Function | None,
        callees: Mapping[str, Callee],
        fixtures: Sequence[FixtureRecord] = (),
    ) -> None:
        self.code, self.outline, self.test = code, outline, test
        self.callees, self.fixtures = callees, fixtures
        self._frames: dict[tuple[object, ...], Frame] = {}
        self.root = self.frame(outline, test)
        # What `ownership` has worked out so far.
        self.self_contained: bool | None = None
        self.closed: dict[ast.AST, bool] = {}

    def frame(
        self,
        outline: Outline,
        function: Function | None,
        caller: Frame | None = None,
        call: ast.Call | None = None,
    ) -> Frame:
        key = (outline, function, caller, call)
        if key not in self._frames:
            self._frames[key] = Frame(self, outline, function, caller, call)
        return self._frames[key]

    @cached_property
    def called_names(self) -> frozenset[str]:
        return frozenset(each.name.rpartition(".")[2] for each in self.callees.values())

    def fixture(self, name: str) -> tuple[Outline, Function] | None:
        found = (each for each in self.fixtures if each.name == name)
        return self.code.function(next(found, None))

    def steps(self, stack: Stack) -> list[tuple[Frame, ast.stmt]]:
        """The frames of a stack, outermost first, each with the statement that it stood at."""
        found: list[tuple[Frame, ast.stmt]] = []
        for file, line in reversed(stack):
            outline = self.code.readable(file) if line else None
            statement = outline.statement_at.get(line) if outline else None
            if outline is None or statement is None:
                continue
            function = outline.function_of(statement)
            caller, at = found[-1] if found else (None, None)
            call = caller.call_of(at, outline, function) if caller and at and function else None
            found.append((self.frame(outline, function, caller, call), statement))
        return found


class Frame:
    """One activation of a function, whose parameters lead to the arguments of its call."""

    def __init__(
        self,
        traced: TracedTest,
        outline: Outline,
        function: Function | None,
        caller: Frame | None,
        call: ast.Call | None,
    ) -> None:
        self.traced, self.outline, self.function = traced, outline, function
        self.caller, self.call = caller, call
        self._terms: dict[ast.expr, TracedTerm] = {}

    def term(self, node: ast.expr) -> TracedTerm:
        if node not in self._terms:
            self._terms[node] = TracedTerm(node, self)
        return self._terms[node]

    def callee(self, node: Located) -> Callee | None:
        return self.traced.callees.get(f"{self.outline.file}|{node_key(node)}")

    def call_of(self, statement: ast.stmt, outline: Outline, function: Function) -> ast.Call | None:
        """The one call in a statement that ran `function`."""
        headers = (
            statement.items if isinstance(statement, ast.With | ast.AsyncWith) else [statement]
        )
        calls = [
            node
            for header in headers
            for node in walk(header)
            if isinstance(node, ast.Call) and (callee := self.callee(node))
            if (callee.file, callee.line) == (outline.file, first_line(function))
        ]
        return calls[0] if len(calls) == 1 else None

    def home_of(self, binding: Binding) -> Frame:
        """The frame in which a variable lives."""
        scope = binding.scope.node
        function = scope if isinstance(scope, Function) else self.outline.function_of(scope)
        return self.running(function) or self.traced.frame(self.outline, function)

    def running(self, function: Function | None) -> Frame | None:
        """This frame or the nearest of its callers that runs the function."""
        frame: Frame | None = self
        while frame and frame.function is not function:
            frame = frame.caller
        return frame

    def argument(self, name: str) -> TracedTerm | None:
        function, call = self.function, self.call
        if function is None or call is None or self.caller is None:
            return None
        for keyword in call.keywords:
            if keyword.arg == name:
                return self.caller.term(keyword.value)
        names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
        if names[:1] in (["self"], ["cls"]):
            del names[0]
        position = names.index(name) if name in names else len(call.args)
        plain = not any(isinstance(each, ast.Starred) for each in call.args[: position + 1])
        return (
            self.caller.term(call.args[position]) if plain and position < len(call.args) else None
        )


class TracedTerm:
    """An expression in the frame that evaluated it."""

    def __init__(self, node: ast.expr, frame: Frame) -> None:
        self.node, self.frame, self.outline = node, frame, frame.outline
        self.memo: dict[str, bool] = {}

    def __getitem__(self, node: ast.expr) -> TracedTerm:
        """A part of this expression."""
        return self.frame.term(node)

    @cached_property
    def binding(self) -> Binding | None:
        return self.outline.binding_of(self.node) if isinstance(self.node, ast.Name) else None

    @cached_property
    def definition(self) -> TracedTerm | None:
        """What this name was given, or what this expression merely passes on."""
        if isinstance(self.node, ast.Await | ast.NamedExpr):
            return self[self.node.value]
        if (binding := self.binding) is None:
            return None
        home = self.frame.home_of(binding)
        if binding.kind == "value" and binding.source:
            return home.term(binding.source)
        if isinstance(binding.node, ast.arg) and binding.scope.node is home.function:
            return home.argument(binding.node.arg)
        return None

    @cached_property
    def chain(self) -> tuple[TracedTerm, ...]:
        """This term, its definition, that one's definition, and so on."""
        terms = [self]
        while (step := terms[-1].definition) and step not in terms and len(terms) < _MOST_STEPS:
            terms.append(step)
        return tuple(terms)

    @property
    def origin(self) -> TracedTerm:
        return self.chain[-1]

    @property
    def callee(self) -> Callee | None:
        return self.frame.callee(self.node) if isinstance(self.node, ast.Call) else None

    def called(self, *origins: Origin) -> tuple[Outline, Function] | None:
        """The definition of the function that this calls, if it has one of these origins."""
        callee = self.callee
        return (
            self.frame.traced.code.function(callee) if callee and callee.origin in origins else None
        )

    @cached_property
    def result(self) -> TracedTerm | None:
        """For a call of a test's helper that has one `return`: what that returns."""
        found = self.called("test")
        if found is None or not isinstance(self.node, ast.Call):
            return None
        outline, function = found
        returns = [each for each in walk(function) if isinstance(each, ast.Return)]
        if (
            returns != function.body[-1:]
            or returns[0].value is None
            or self.frame.running(function)
        ):
            return None
        return self.frame.traced.frame(outline, function, self.frame, self.node).term(
            returns[0].value
        )

    @property
    def arguments(self) -> list[TracedTerm]:
        """The positional ones, of a call."""
        return [self[each] for each in self.node.args] if isinstance(self.node, ast.Call) else []

    def argument_of(self, *functions: str) -> TracedTerm | None:
        """`x`, if this is `f(x)` for one of these functions, directly or through variables."""
        node = self.origin.node
        if isinstance(node, ast.Call) and node.args and last_name(node) in functions:
            return self.origin[node.args[0]]
        return None

    @property
    def instance(self) -> TracedTerm | None:
        """`x`, for `type(x)` and `x.__class__`."""
        asks = last_name(self.origin.node) == "__class__"
        return self.holder if asks else self.argument_of("type")

    @cached_property
    def holder(self) -> TracedTerm | None:
        """What this was read from: `x`, for `x.a`, `x[0]`, `x.a()` and `len(x)`."""
        node = self.origin.node
        if isinstance(node, ast.Call):
            if converted := self.argument_of(*_CONVERTERS, "getattr"):
                return converted
            node = node.func
        return self.origin[node.value] if isinstance(node, ast.Attribute | ast.Subscript) else None

    @cached_property
    def lineage(self) -> tuple[TracedTerm, ...]:
        """This term, its holder, that one's holder, and so on."""
        terms = [self]
        while (step := terms[-1].holder) and step not in terms and len(terms) < _MOST_STEPS:
            terms.append(step)
        return tuple(terms)

    @cached_property
    def path(self) -> tuple[str, ...]:
        return tuple(name for term in reversed(self.lineage) if (name := term.origin._step))

    @cached_property
    def aliases(self) -> tuple[str, ...]:
        names = [term.node.id for term in self.chain if isinstance(term.node, ast.Name)]
        tidied = self.holder if last_name(self.origin.node) in _TIDYING else None
        return tuple(dict.fromkeys((*names, *(tidied.aliases if tidied else ()))))

    @cached_property
    def is_of_error(self) -> bool:
        """Whether this reads a caught exception or warning."""
        for term in (each.origin for each in self.lineage):
            binding = term.binding
            made_by = binding.source if binding and binding.kind == "entered" else term.node
            if isinstance(made_by, ast.Call) and expects_error(last_name(made_by)):
                return True
            if binding and binding.kind == "caught":
                return True
        return False

    @cached_property
    def source(self) -> str:
        """As written, on one line."""
        return " ".join(self.outline.source.code(self.node).split())

    @cached_property
    def expanded(self) -> ast.expr:
        """A copy with local variables and a helper's parameters written out."""
        expanded: ast.expr = self._expand(self.node, 0)
        return expanded

    @cached_property
    def text(self) -> str:
        return spelt(self.expanded)

    @cached_property
    def literal(self) -> Value:
        """The value, where the source alone gives it."""
        match (origin := self.origin).node:
            case ast.Constant(bytes() as data):
                return Value("scalar", data.decode("utf-8", "replace"), ("bytes", "object"))
            case ast.Constant(None | bool() | int() | float() | str() as scalar):
                return Value("scalar", scalar, tuple(c.__name__ for c in type(scalar).__mro__))
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return Value("scalar", -number, (type(number).__name__, "object"))
            case ast.Tuple(parts) if len(self.chain) == 1 or not _has_names(origin.node):
                items = ((str(n), origin[part].literal) for n, part in enumerate(parts))
                return Value("sequence", None, ("tuple", "object"), tuple(items))
            case ast.Name() | ast.Attribute() if last_name(origin.node) == "ANY":
                return Value("any")
            case ast.Name(name) if name in _BUILT_IN_CLASSES and not origin.binding:
                return Value("class", types=_BUILT_IN_CLASSES[name])
            case ast.Name(name) | ast.Attribute(_, name) if re.match("[A-Z]+[a-z]", name):
                return Value("class", types=(name, "object"))
            case ast.Call(_, parts, options) if last_name(origin.node) == "call":  # of `mock`
                named = ((each.arg or "", origin[each.value].literal) for each in options)
                items = ((str(n), origin[part].literal) for n, part in enumerate(parts))
                return Value("mapping", None, ("_Call", "object"), (*items, *named))
            # A variable's list or dict may have changed since.
            case ast.List(parts) | ast.Set(parts) if origin is self:
                items = ((str(n), self[part].literal) for n, part in enumerate(parts))
                return Value("sequence", None, ("list", "object"), tuple(items))
            case ast.Dict(keys, parts) if origin is self:
                pairs = zip(keys, parts, strict=True)
                items = ((str(self[k].literal.scalar), self[v].literal) for k, v in pairs if k)
                return Value("mapping", None, ("dict", "object"), tuple(items))
        return Value()

    @cached_property
    def is_constant(self) -> bool:
        return not _has_names(self.node)

    def names(self) -> Iterator[TracedTerm]:
        nodes = (node for node in walk(self.node) if isinstance(node, ast.Name))
        return (self[node] for node in nodes if isinstance(node.ctx, ast.Load))

    @property
    def _step(self) -> str:
        match self.node:
            case ast.Attribute(_, name):
                return name
            case ast.Subscript(_, key) | ast.Call(ast.Attribute(_, "get" | "pop"), [key, *_]):
                return self._key(key)
            case ast.Call(ast.Name("getattr"), [_, key, *_]):
                return self._key(key)
            case ast.Call() if (
                not self.argument_of(*_CONVERTERS) and last_name(self.node) not in _TIDYING
            ):
                return last_name(self.node)
        return ""

    def _key(self, node: ast.expr) -> str:
        key = self[node].literal.scalar
        return key if isinstance(key, str) else ""

    @property
    def _unpacked(self) -> tuple[TracedTerm, int] | None:
        """After `code, out, err = run()`, `err` is `run()[2]`."""
        binding = self.binding
        if binding is None or binding.kind != "part" or binding.source is None:
            return None
        names = self.outline.parent[binding.node]
        if not isinstance(names, ast.Tuple) or type(self.outline.parent[names]) is not ast.Assign:
            return None
        position = next(n for n, each in enumerate(names.elts) if each is binding.node)
        return self.frame.home_of(binding).term(binding.source), position

    def _expand(self, part: Any, depth: int) -> Any:
        if isinstance(part, list):
            return [self._expand(each, depth) for each in part]
        if isinstance(part, ast.Name):
            return self[part]._expand_name(depth) if isinstance(part.ctx, ast.Load) else part
        if not isinstance(part, ast.AST) or not part._fields:
            return part
        fields = {name: self._expand(value, depth) for name, value in ast.iter_fields(part)}
        return type(part)(**fields)

    def _expand_name(self, depth: int) -> ast.expr:
        origin = self.origin
        if depth >= _DEEPEST_DEFINITION or origin.frame.function is None:
            return self.node
        expanded = origin.node
        if unpacked := origin._unpacked:
            whole, position = unpacked
            expanded = ast.Subscript(whole._expand(whole.node, depth + 1), ast.Constant(position))
        elif not isinstance(expanded, ast.Name):
            expanded = origin._expand(expanded, depth + 1)
        return expanded if len([*ast.walk(expanded)]) <= _LARGEST_DEFINITION else self.node


def _has_names(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Name) for each in walk(node))
