"""Turns expressions into terms, following the names and the helpers of the test code."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

from specgate_analyzers.python.syntax import parameters
from specgate_analyzers.suite import folding
from specgate_analyzers.suite.execution import Execution, Exit
from specgate_analyzers.suite.scopes import Class, Function, Instance, Module, Scope
from specgate_analyzers.suite.terms import (
    CONTAINERS,
    NONE,
    Term,
    attribute,
    call,
    compare,
    const,
    decided,
    elements,
    entries,
    is_literal,
    mapping,
    negation,
    ref,
    sequence,
    truth,
    unordered,
)

MOST_STEPS = 30_000  # for one test; past it, loops and helpers are no longer written out
# These neither call nor change what they get.
_ONLY_HOLD = ("pytest.param", "functools.partial", "functools.wraps")
_DEEPEST = 12  # of calls within calls
_MOST_ROUNDS = 60  # of nested loops together; past it, the inner ones are read once


@dataclass
class ActiveCall:
    """A function of the test code that is being walked through."""

    function: Function
    on_yield: Callable[[Term], None] | None = None
    results: list[Term] = field(default_factory=list)
    yields: list[Term] = field(default_factory=list)


class Evaluator:
    def __init__(self, state: Execution, run: Callable[[list[ast.stmt], Scope], Exit]) -> None:
        """`run` walks through the statements of a function that an expression calls."""
        self._state, self._run = state, run
        self.frames: list[ActiveCall] = []
        self.steps = 0
        self._rounds = 1
        # Attributes and items that the test itself set, each with the history at that moment.
        self._stored: dict[Term, tuple[Term, Term]] = {}
        # Lists and dicts that may hold something else by now, by identity.
        self._passed: dict[int, Term] = {}
        self._mutated: dict[int, Term] = {}
        self._appended_if: dict[int, list[Term]] = {}  # the conditions under which a list grew

    def evaluate(self, node: ast.expr | None, scope: Scope) -> Term:
        self.steps += 1
        match node:
            case None:
                return NONE
            case ast.Constant(value):
                return const(value)
            case ast.Name(name):
                return self._current(scope.look_up(name))
            case ast.Attribute(owner, name):
                return self.member(self.evaluate(owner, scope), name)
            case ast.Subscript(owner, index):
                return self._item(self.evaluate(owner, scope), self.evaluate(index, scope))
            case ast.Call():
                return self._call(node, scope)
            case ast.Compare():
                return self._compare(node, scope)
            case ast.UnaryOp() | ast.BinOp() | ast.BoolOp() | ast.IfExp():
                return self._operation(node, scope)
            case ast.Await(value):
                return self.evaluate(value, scope)
        return self._display(node, scope) or self._other(node, scope)

    def assign(self, target: ast.expr, value: Term, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope.names[name] = value
            case ast.Tuple(parts) | ast.List(parts):
                for position, part in enumerate(parts):
                    self.assign(part, folding.item(value, const(position)), scope)
            case ast.Starred(inner):
                self.assign(inner, Term("rest", [value]), scope)
            case ast.Attribute() | ast.Subscript():
                self._store(target, value, scope)

    def _store(self, target: ast.Attribute | ast.Subscript, value: Term, scope: Scope) -> None:
        owner = self.evaluate(target.value, scope)
        if isinstance(target, ast.Subscript):
            place = Term("item", [owner, self.evaluate(target.slice, scope)])
        elif target.attr == "__test__" and isinstance(owner, Function):
            owner.test_flag = truth(value)
            return
        elif target.attr == "__test__" and isinstance(owner, Class):
            owner.scope.names["__test__"] = value
            return
        elif isinstance(owner, Instance) and owner.op == "self":
            owner.fields[target.attr] = value
            return
        else:
            place = attribute(owner, target.attr)
        if owner.op in CONTAINERS:
            self._mutate(owner)
        self._state.act(Term("store", [place, value]))
        self._stored[place] = value, self._state.history

    def member(self, owner: Term, name: str) -> Term:
        if isinstance(owner, Module) and name in owner.scope.names:
            return owner.scope.names[name]
        if owner.op == "request" and name == "param":
            return owner.args[0]
        if isinstance(owner, Instance) and name in owner.fields:
            return self._current(owner.fields[name])
        if isinstance(owner, Instance | Class):
            found = (owner.of if isinstance(owner, Instance) else owner).members().get(name)
            if isinstance(found, Function) and not found.decorator("property"):
                binds = isinstance(owner, Instance) or found.decorator("classmethod")
                return found.bound_to(owner) if binds else found
            constant = owner.op == "class" and name.isupper() and not owner.args
            if found and not isinstance(found, Function) and (owner.op == "self" or constant):
                return found
        if owner.op == "faked":
            return Term("faked", [attribute(owner.args[0], name)])
        if _is_mock(owner) and name in owner.keywords and id(owner) not in self._passed:
            return Term("stored", [attribute(owner, name)])
        if owner.op in CONTAINERS and name not in ("items", "keys", "values", "copy", "get"):
            self._mutate(owner)
        if (
            name == "append"
            and self._state.guards
            and self._state.guards[-1].op in ("compare", "not")
        ):
            listed = owner.args[0] if owner.op == "comprehension" else owner
            if listed == sequence([]) and id(listed) in self._mutated:
                self._appended_if.setdefault(id(listed), []).append(self._state.guards[-1])
        return folding.record_field(owner, name) or self._as_stored(attribute(owner, name))

    @contextmanager
    def unrolling(self, source: Term) -> Iterator[tuple[Term, ...] | None]:
        """The values of a loop, if they are known and few enough to take one by one."""
        items, rounds = elements(source), self._rounds
        too_many = rounds > 1 and rounds * len(items or ()) > _MOST_ROUNDS
        if too_many or self.steps > MOST_STEPS:
            items = None
        self._rounds *= len(items or ()) or 1
        yield items
        self._rounds = rounds

    def _mutate(self, container: Term) -> None:
        self._mutated[id(container)] = container

    def arguments(self, node: ast.Call, scope: Scope) -> tuple[list[Term], dict[str, Term]]:
        keywords: dict[str, Term] = {}
        for each in node.keywords:
            value = self.evaluate(each.value, scope)
            if each.arg is None and value.op == "dict":
                keywords |= {str(key.value): part for key, part in entries(value).items()}
            else:
                keywords[each.arg or "**"] = value
        return list(self._spread(node.args, scope)), keywords

    def apply(self, function: Term, args: Sequence[Term], keywords: dict[str, Term]) -> Term:
        if isinstance(function, Function | Class):
            self._state.helpers_called |= {function.value}
        if isinstance(function, Function):
            return self.invoke(function, args, keywords)
        if function.origin == "getattr" and len(args) == 2 and args[1].op == "const":
            return self.member(args[0], str(args[1].value))
        if function.calls("partial") and (given := function.positional):
            return self.apply(given[0], [*given[1:], *args], function.keywords | keywords)
        if function.origin in folding.PURE:
            args = [self._if_passed(each) for each in args]
        if known := folding.known_call(function, args, keywords):
            return known
        if function.origin not in _ONLY_HOLD and ".mark." not in function.origin:
            # A failure in a thread stays there.
            with self._state.guarded(swallowed=function.origin == "threading.Thread"):
                args = [self._handed_over(each) for each in args]
                keywords = {name: self._handed_over(each) for name, each in keywords.items()}
        self._state.calls.append(result := call(function, args, keywords))
        if isinstance(function, Class):
            if _equals_anything(function):
                return ref("mock.ANY")
            return Instance(function, result, _record_fields(function, args, keywords))
        faked = self._state.is_faked(function.origin) or function.op in ("stored", "faked")
        return Term("faked", [result]) if faked else result

    def invoke(
        self,
        function: Function,
        args: Sequence[Term],
        keywords: dict[str, Term],
        on_yield: Callable[[Term], None] | None = None,
    ) -> Term:
        """Follows a call into a function of the test code."""
        node = function.node
        nested = sum(frame.function.node is node for frame in self.frames)
        if nested > 1 or len(self.frames) > _DEEPEST or self.steps > MOST_STEPS:
            return call(function, args, keywords)
        scope = Scope(function.scope.file, function.scope)
        self._bind(function, [*filter(None, [function.receiver]), *args], dict(keywords), scope)
        self.frames.append(frame := ActiveCall(function, on_yield))
        with self._state.guarded():
            if isinstance(node, ast.Lambda):
                frame.results.append(self.evaluate(node.body, scope))
            else:
                self._run(node.body, scope)
        self.frames.pop()
        if frame.yields:
            return sequence(frame.yields)
        results = list(dict.fromkeys(frame.results)) or [NONE]
        return Term("either", results) if len(results) > 1 else results[0]

    def as_callback(self, function: Function) -> Term:
        """Follows a function that is handed to other code, which may call it with anything."""
        state = self._state
        history, last, skips = state.history, state.last, list(state.skips)
        state.history = NONE
        given = [Term("parameter", value=n) for n in range(len(function.parameters))]
        result = self.invoke(function, [], dict(zip(function.parameters, given, strict=True)))
        described = Term("callback", [state.history, result, *(d for d, _ in function.decorators)])
        state.history, state.last, state.skips = history, last, skips
        return described

    def _yielded(self, value: Term) -> None:
        if not self.frames:
            return
        if (frame := self.frames[-1]).on_yield:
            # The caller's block goes on, and a `return` in it is the caller's.
            self.frames.pop()
            frame.on_yield(value)
            self.frames.append(frame)
        else:
            frame.yields.append(value)

    def _bind(
        self, function: Function, args: list[Term], keywords: dict[str, Term], scope: Scope
    ) -> None:
        declared = function.node.args
        positional = len(declared.posonlyargs) + len(declared.args)
        for position, (each, default) in enumerate(parameters(function.node)):  # type: ignore[arg-type]
            if position < min(len(args), positional):
                value = args[position]
            elif each.arg in keywords:
                value = keywords.pop(each.arg)
            elif default:
                value = self.evaluate(default, function.scope)
            else:
                value = folding.item(Term("arguments", keywords.values()), const(position))
            scope.names[each.arg] = value
        if declared.vararg:
            scope.names[declared.vararg.arg] = sequence(args[positional:])
        if declared.kwarg:
            scope.names[declared.kwarg.arg] = mapping((const(k), v) for k, v in keywords.items())

    def _if_passed(self, term: Term) -> Term:
        return Term("held", [term]) if id(term) in self._passed else term

    def _current(self, term: Term) -> Term:
        if id(term) in self._appended_if:
            return Term("comprehension", [term, Term("any", self._appended_if[id(term)])])
        changed = id(term) in self._mutated or (id(term) in self._passed and not term.args)
        return Term("held", [term]) if changed else term

    def _as_stored(self, term: Term) -> Term:
        value, moment = self._stored.get(term, (NONE, None))
        return Term("stored", [term, value]) if moment == self._state.history else term

    def _handed_over(self, term: Term) -> Term:
        if term.op in CONTAINERS or _is_mock(term):
            self._passed[id(term)] = term
        if term.calls("partial") and term.positional:
            return Term("call", [term.args[0], *map(self._handed_over, term.args[1:])])
        return self.as_callback(term) if isinstance(term, Function) else term

    def _item(self, owner: Term, index: Term) -> Term:
        of_mock = owner.op == "attr" and owner.args[0].name.endswith("_args")
        if owner.op == "attr" and owner.value == "args" and index == const(0) and not of_mock:
            # An exception's first argument is its message.
            return call(ref("str"), owner.args)
        if owner.op == "faked":
            return Term("faked", [folding.item(owner.args[0], index)])
        return self._as_stored(folding.item(owner, index))

    def _call(self, node: ast.Call, scope: Scope) -> Term:
        return self.apply(self.evaluate(node.func, scope), *self.arguments(node, scope))

    def _compare(self, node: ast.Compare, scope: Scope) -> Term:
        sides = [self.evaluate(each, scope) for each in (node.left, *node.comparators)]
        if all(map(is_literal, sides)):
            sides = [self._if_passed(each) for each in sides]
        if all(isinstance(how, ast.Eq) for how in node.ops) and is_literal(sides[-1]):
            parts = [compare(each, "Eq", sides[-1]) for each in sides[:-1]]
        else:
            parts = [
                compare(left, type(how).__name__, right)
                for how, (left, right) in zip(node.ops, pairwise(sides), strict=True)
            ]
        return parts[0] if len(parts) == 1 else Term("and", parts)

    def _operation(
        self, node: ast.UnaryOp | ast.BinOp | ast.BoolOp | ast.IfExp, scope: Scope
    ) -> Term:
        nodes = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
        parts = [self.evaluate(each, scope) for each in nodes]
        if isinstance(node, ast.IfExp):
            way = decided(parts[0])
            return Term("either", parts) if way is None else parts[1 if way else 2]
        name = type(node.op).__name__
        if isinstance(node, ast.BinOp):
            return folding.operation(name, *parts)
        if isinstance(node, ast.BoolOp):
            return Term(name.lower(), parts)
        if name == "USub":
            return folding.operation("Sub", const(0), parts[0])
        return negation(parts[0]) if name == "Not" else Term(name, parts)

    def _display(self, node: ast.expr, scope: Scope) -> Term | None:
        match node:
            case ast.List(parts) | ast.Tuple(parts):
                return sequence(self._spread(parts, scope))
            case ast.Set(parts):
                return unordered(self._spread(parts, scope))
            case ast.Dict():
                return mapping(self._pairs(node, scope))
            case ast.JoinedStr(parts):
                return folding.text([self.evaluate(each, scope) for each in parts])
            case ast.FormattedValue(value, conversion, None) if conversion in (-1, ord("s")):
                return self.evaluate(value, scope)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                made = self._comprehension(node.elt, node.generators, Scope(scope.file, scope))
                listed = isinstance(node, ast.SetComp) and made.op == "seq"
                return unordered(made.args) if listed else made
            case ast.DictComp(key, value, loops):
                made = self._comprehension(ast.Tuple([key, value]), loops, Scope(scope.file, scope))
                pairs = ((pair.args[0], pair.args[1]) for pair in made.args)
                return mapping(pairs) if made.op == "seq" else made
        return None

    def _other(self, node: ast.expr, scope: Scope) -> Term:
        match node:
            case ast.Lambda():
                return Function(node, scope)
            case ast.NamedExpr(target, value):
                self.assign(target, result := self.evaluate(value, scope), scope)
                return result
            case ast.Yield(value):
                self._yielded(self.evaluate(value, scope))
                return NONE
            case ast.Slice(lower, upper, step):
                return Term("Slice", (self.evaluate(each, scope) for each in (lower, upper, step)))
        parts = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
        return Term(type(node).__name__, [self.evaluate(each, scope) for each in parts])

    def _spread(self, nodes: Sequence[ast.expr], scope: Scope) -> Iterator[Term]:
        for node in nodes:
            term = self.evaluate(node, scope)
            listed = elements(term.args[0]) if term.op == "Starred" else None
            if listed is None:
                yield term
            else:
                yield from listed[: folding.MOST_ELEMENTS]

    def _pairs(self, node: ast.Dict, scope: Scope) -> Iterator[tuple[Term, Term]]:
        for key, value in zip(node.keys, node.values, strict=True):
            term = self.evaluate(value, scope)
            if key is None and term.op == "dict":
                yield from entries(term).items()
            else:
                yield self.evaluate(key, scope) if key else Term("Starred", [term]), term

    def _comprehension(
        self, element: ast.expr, loops: Sequence[ast.comprehension], scope: Scope
    ) -> Term:
        if not loops:
            return sequence([self.evaluate(element, scope)])
        source = self.evaluate(loops[0].iter, scope)
        with self.unrolling(source) as items:
            listed = None if items is None else self._unrolled(element, loops, items, scope)
        if listed is not None:
            return sequence(listed)
        # Of known values under an unknown filter, what counts is whether any passes it.
        kept = []
        if items and len(loops) == 1:
            kept = [self._filter(loops[0], each, scope) for each in items]
        self.assign(loops[0].target, Term("each", [source]), scope)
        filters = [self.evaluate(each, scope) for each in loops[0].ifs]
        inner = self._comprehension(element, loops[1:], scope) if loops[1:] else None
        made = inner or self.evaluate(element, scope)
        return Term("comprehension", [made, Term("any", kept) if kept else source, *filters])

    def _filter(self, loop: ast.comprehension, item: Term, scope: Scope) -> Term:
        self.assign(loop.target, item, scope)
        tests = [self.evaluate(test, scope) for test in loop.ifs]
        return tests[0] if len(tests) == 1 else Term("and", tests)

    def _unrolled(
        self,
        element: ast.expr,
        loops: Sequence[ast.comprehension],
        items: Sequence[Term],
        scope: Scope,
    ) -> list[Term] | None:
        listed: list[Term] = []
        for each in items:
            kept = decided(self._filter(loops[0], each, scope))
            if kept is None or self.steps > MOST_STEPS:
                return None
            inner = self._comprehension(element, loops[1:], scope) if kept else sequence([])
            if inner.op != "seq":
                return None
            listed += inner.args
        return listed


def _is_mock(term: Term) -> bool:
    return term.calls("Mock", "MagicMock")


def _equals_anything(of: Class) -> bool:
    match getattr(of.members().get("__eq__"), "node", None):
        case ast.FunctionDef(body=[ast.Return(ast.Constant(True))]):
            return True
    return False


def _record_fields(of: Class, args: Sequence[Term], keywords: dict[str, Term]) -> dict[str, Term]:
    """The fields of a dataclass or named tuple that only carries a row of test data."""
    if any(isinstance(each, Function) for each in of.members().values()):
        return {}
    declared = (each.target for each in of.node.body if isinstance(each, ast.AnnAssign))
    names = [each.id for each in declared if isinstance(each, ast.Name)]
    return of.members() | dict(zip(names, args, strict=False)) | keywords if names else {}
