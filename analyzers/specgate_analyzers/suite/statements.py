"""The statements of test code: branches, loops, handlers and definitions."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from specgate_analyzers.python.asserting_calls import CATCH_ASSERTIONS, stops
from specgate_analyzers.suite import folding
from specgate_analyzers.suite.asserting_calls import called_by, error_form, raised_by
from specgate_analyzers.suite.conditions import Condition, options
from specgate_analyzers.suite.evaluation import MOST_STEPS, Evaluator
from specgate_analyzers.suite.execution import Execution, Exit, StaticCheck
from specgate_analyzers.suite.scopes import Class, Function, FunctionNode, Scope, Site
from specgate_analyzers.suite.terms import (
    CONTAINERS,
    FALSE,
    NONE,
    TRUE,
    Term,
    attribute,
    call,
    const,
    decided,
    negation,
    ref,
    sequence,
    truth,
    walk,
)

_TRANSPARENT = ("contextmanager", "asynccontextmanager", "wraps", "cache", "lru_cache")
_UNSURE = Term("raised")  # a guard of which we know only that it may not hold


class Importer(Protocol):
    helpers: Sequence[str]

    def bind(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None: ...


class Walk:
    """Goes through test code as Python would. `values` evaluates, and `state` takes notes."""

    def __init__(self, imports: Importer) -> None:
        self._imports = imports
        self.state = Execution(imports.helpers)
        self.values = Evaluator(self.state, self.run)

    def run(self, body: Sequence[ast.stmt], scope: Scope) -> Exit:
        for node in body:
            if ended := self._statement(node, scope):
                return ended
        return None

    def _statement(self, node: ast.stmt, scope: Scope) -> Exit:
        site = Site(scope.file, node)
        match node:
            case ast.Assert(test):
                return self.state.require(self.values.evaluate(test, scope), site)
            case ast.Expr(value):
                return self._expression(value, scope, site)
            case ast.If():
                return self._branch(node, scope)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, scope)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                return self._with(items, body, scope)
            case ast.Try():
                return self._try(node, scope)
            case ast.Return() | ast.Raise() | ast.Break() | ast.Continue():
                return self._leave(node, scope, site)
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
                self._assignment(node, scope, site)
            case _:
                self._declaration(node, scope)
        return None

    def _expression(self, node: ast.expr, scope: Scope, site: Site) -> Exit:
        if not isinstance(node, ast.Call):
            term = self.values.evaluate(node, scope)
            if term.op in ("attr", "item", "compare", "Add", "Div"):
                self.state.last = term
            return self.state.perform(term, site)
        if scope.parent is None and self._grow_constant(node, scope):
            return None
        function = self.values.evaluate(node.func, scope)
        if isinstance(function, Function) and function.is_lazy:
            return None
        return self.state.perform(
            self.values.apply(function, *self.values.arguments(node, scope)), site
        )

    def _grow_constant(self, node: ast.Call, scope: Scope) -> bool:
        """`ROWS.append(row)` at the top of a module."""
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" as how), [argument]):
                more = self.values.evaluate(argument, scope)
                more = sequence([more]) if how == "append" else more
                scope.names[name] = folding.operation("Add", scope.look_up(name), more)
                return True
        return False

    def _leave(self, node: ast.stmt, scope: Scope, site: Site) -> Exit:
        if isinstance(node, ast.Return):
            self.state.last = self.values.evaluate(node.value, scope)
            if self.values.frames:
                self.values.frames[-1].results.append(self.state.last)
            return "return"
        if isinstance(node, ast.Raise):
            error = self.values.evaluate(node.exc, scope)
            if error.name == "AssertionError":
                return self.state.fail(site)
            if not self.state.note_skip(error if error.op == "call" else call(error, []), site):
                self.state.act(Term("raise", [error]))
            return "raise"
        return "break" if isinstance(node, ast.Break) else "continue"

    def _assignment(
        self, node: ast.Assign | ast.AnnAssign | ast.AugAssign, scope: Scope, site: Site
    ) -> None:
        if node.value is None:
            return
        value = self.values.evaluate(node.value, scope)
        if isinstance(node, ast.AugAssign):
            before = self.values.evaluate(node.target, scope)
            value = folding.operation(type(node.op).__name__, before, value)
        if value.calls("importorskip") and self.state.note_skip(value, site):
            value = ref(str(value.positional[0].value)) if value.positional else value
        elif error_form(value) and (action := called_by(value)):
            self.state.note(raised_by(value, action), site)
            value = Term("caught", [action])
        self.state.last = value
        assigned = node.targets if isinstance(node, ast.Assign) else [node.target]
        for target in assigned:
            self.values.assign(target, value, scope)
            if isinstance(target, ast.Name):
                scope.sites[target.id] = site
            elif isinstance(target, ast.Tuple | ast.List):
                self._unpack(value, target.elts, site)

    def _unpack(self, value: Term, names: Sequence[ast.expr], site: Site) -> None:
        if not any(isinstance(each, ast.Starred) for each in names):
            length = Condition("equals", call(ref("len"), [value]), const(len(names)))
            self.state.unpacked.append(
                StaticCheck(length, self.state.history, site, len(self.state.calls))
            )

    def _declaration(self, node: ast.stmt, scope: Scope) -> None:
        match node:
            case ast.Import() | ast.ImportFrom():
                self._imports.bind(node, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                if (
                    isinstance(earlier := scope.names.get(node.name), Function)
                    and not self.state.guards
                ):
                    scope.shadowed.append(earlier)
                scope.names[node.name] = self._function(node, scope)
            case ast.ClassDef():
                scope.names[node.name] = self._class(node, scope)
            case ast.Nonlocal(names):
                for name in names:
                    if owner := scope.owner(name):
                        owner.names[name] = Term("held", [owner.names[name]])
            case ast.Delete(targets):
                for target in targets:
                    self.state.act(Term("delete", [self.values.evaluate(target, scope)]))
                    scope.names.pop(getattr(target, "id", ""), None)
            case _:
                self._blocks(node, scope)

    def _blocks(self, node: ast.stmt, scope: Scope) -> None:
        """Those of `match` and `except*`, any one of which may run."""
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self._statement(child, scope)
            elif isinstance(child, ast.match_case | ast.ExceptHandler):
                with self._maybe(_UNSURE, scope):
                    self.run(child.body, scope)

    def _decorators(
        self, node: FunctionNode | ast.ClassDef, scope: Scope
    ) -> list[tuple[Term, Site]]:
        return [
            (self.values.evaluate(each, scope), Site(scope.file, each))
            for each in node.decorator_list
        ]

    def _function(self, node: FunctionNode, scope: Scope) -> Term:
        home = scope.parent if scope.of_class and scope.parent else scope
        function = Function(node, home, self._decorators(node, scope))
        function.guards = self.state.guards
        if self.values.frames and function.decorators and not function.decorator(*_TRANSPARENT):
            # A route or a command: the code under test calls it.
            self.state.act(callback := self.values.as_callback(function))
            return callback
        return function

    def _class(self, node: ast.ClassDef, scope: Scope) -> Term:
        inner = Scope(scope.file, scope, of_class=True)
        self.run(node.body, inner)
        if self.values.frames:
            for method in [each for each in inner.names.values() if isinstance(each, Function)]:
                self.state.act(self.values.as_callback(method))
        bases = [self.values.evaluate(each, scope) for each in node.bases]
        return Class(node, inner, bases, self._decorators(node, scope))

    @contextmanager
    def _maybe(self, guard: Term | None, scope: Scope) -> Iterator[None]:
        """A block that may not run: afterwards a name that it set holds either value."""
        before = dict(scope.names) if self.values.frames else {}
        with self.state.guarded(guard):
            yield
        for name, old in before.items():
            if (new := scope.names.get(name, old)) != old:
                flag = guard if (old, new) == (FALSE, TRUE) else None
                scope.names[name] = flag or Term("either", [old, new])

    def _branch(self, node: ast.If, scope: Scope) -> Exit:
        test = self.values.evaluate(node.test, scope)
        if (way := decided(test)) is not None:
            return self.run(node.body if way else node.orelse, scope)
        exits = []
        for guard, block in ((test, node.body), (negation(test), node.orelse)):
            with self._maybe(guard, scope):
                known = len(self.state.guards)
                exits.append(self.run(block, scope))
                lasting = self.state.guards[known:]
            self.state.guards += tuple(Term("or", [negation(guard), each]) for each in lasting)
        if all(exits):
            return "return" if "return" in exits else exits[0]
        for guard, ended in zip((negation(test), test), exits, strict=True):
            if ended and ended != "raise":
                self.state.guards += (guard,)
        return None

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, scope: Scope) -> Exit:
        source = self.values.evaluate(
            node.test if isinstance(node, ast.While) else node.iter, scope
        )
        if isinstance(node, ast.While):
            source = sequence([]) if truth(source) is False else Term("while", [source])
        ended: Exit = None
        first, known = len(self.state.checks), set(scope.names)
        with self.values.unrolling(source) as items:
            rounds = (Term("each", [source]),) if items is None else items
            for each in rounds:
                if not isinstance(node, ast.While):
                    self.values.assign(node.target, each, scope)
                with self._maybe(None, scope) if items is None else self.state.guarded():
                    ended = self.run(node.body, scope)
                if ended not in (None, "continue") or self.values.steps > 2 * MOST_STEPS:
                    break
        if items and ended in ("return", "raise"):
            return ended
        if items is None and source.op not in ("while", *CONTAINERS) and not source.calls("range"):
            self._guard_rounds(source, first, cut_short=ended in ("break", "return"))
            for name in scope.names.keys() - known:
                if scope.names[name].op != "function":
                    scope.names[name] = Term("last", [scope.names[name]])
        with self.state.guarded(_UNSURE):  # a `break` would skip it
            self.run(node.orelse, scope)
        return None

    def _guard_rounds(self, source: Term, first: int, cut_short: bool) -> None:
        """Marks the checks of a loop that see one value only, or wait for values they ignore."""
        for position, check in enumerate(self.state.checks[first:], first):
            held = check.condition
            if cut_short or source not in walk(held.subject, held.expected, check.after):
                guarded = replace(held, guards=(*held.guards, source))
                self.state.checks[position] = replace(check, condition=guarded)

    def _with(self, items: Sequence[ast.withitem], body: Sequence[ast.stmt], scope: Scope) -> Exit:
        if not items:
            return self.run(body, scope)
        node, target = items[0].context_expr, items[0].optional_vars
        exits: list[Exit] = []

        def enter(value: Term) -> None:
            if target:
                self.values.assign(target, value, scope)
            exits.append(self._with(items[1:], body, scope))

        if isinstance(node, ast.Call):
            function, given = (
                self.values.evaluate(node.func, scope),
                self.values.arguments(node, scope),
            )
            if isinstance(function, Function):
                manager = self.values.invoke(function, *given, on_yield=enter)
            else:
                manager = self.values.apply(function, *given)
        else:
            manager = self.values.evaluate(node, scope)
        if exits:
            return exits[0]
        if error_form(manager):
            self._expect_error(manager, items, body, scope)
            return None
        caught = manager.positional if manager.calls("suppress") else ()
        faked = set(self.state.faked)
        if not manager.calls("nullcontext", "subTest", "test"):
            self.state.act(manager)
        with self.state.guarded(swallowed=any(each.name in CATCH_ASSERTIONS for each in caught)):
            passes_on = manager.calls("nullcontext") and manager.positional
            enter(manager.positional[0] if passes_on else manager)
        self.state.faked = faked
        return exits[0]

    def _expect_error(
        self, manager: Term, items: Sequence[ast.withitem], body: Sequence[ast.stmt], scope: Scope
    ) -> None:
        history, self.state.last, actions = self.state.history, NONE, []
        kinds = options(manager.argument(0, "expected_exception") or NONE).args
        with self.state.guarded(swallowed=any(kind.name in CATCH_ASSERTIONS for kind in kinds)):
            blocks = [body] if items[1:] else [[node] for node in body]
            for block in blocks:
                first, acted = len(self.state.checks), self.state.history
                self._with(items[1:], block, scope)
                if self.state.last != NONE and not isinstance(block[0], ast.Assert):
                    actions.append(self.state.last)
                elif len(self.state.checks) > first:
                    actions.append(self.state.checks[first].condition.subject)
                if error_form(manager) == "raises" and self.state.history != acted:
                    self.state.guards += (_UNSURE,)  # what follows the call that raises never runs
        action = actions[-1] if actions else NONE
        # An earlier call of the same function may be the one that raises.
        rivals = action.op == "call" and any(each.calls(action.name) for each in actions[:-1])
        with self.state.guarded(_UNSURE if rivals else None):
            self.state.note(
                raised_by(manager, action), Site(scope.file, items[0].context_expr), history
            )
        if target := items[0].optional_vars:
            self.values.assign(target, Term("caught", [action]), scope)

    def _try(self, node: ast.Try, scope: Scope) -> Exit:
        kinds = [options(self.values.evaluate(each.type, scope)) for each in node.handlers]
        swallows = any(
            (not handler.type or any(kind.name in CATCH_ASSERTIONS for kind in types.args))
            and not stops(handler.body)
            for handler, types in zip(node.handlers, kinds, strict=True)
        )
        swallows |= any(isinstance(each, ast.Return) for each in node.finalbody)
        history = self.state.history
        with self.state.guarded(swallowed=swallows):
            ended = self.run(node.body, scope)
        action = self.state.last
        ended = ended or self.run(node.orelse, scope)
        must_raise = ended == "raise" and stops((node.orelse or node.body)[-1:]) and bool(kinds)
        if must_raise:
            expected = Condition("raises", action, options(sequence(kinds)))
            self.state.note([expected], Site(scope.file, node.body[0]), history)
        # A module's fallback for a failed import says nothing of what the names mean.
        inner = scope if self.values.frames else Scope(scope.file, scope)
        for handler, types in zip(node.handlers, kinds, strict=True):
            raised = Term("raised", [action, types])
            if handler.name:
                inner.names[handler.name] = attribute(Term("caught", [action]), "value")
            with self._maybe(None if must_raise else raised, inner):
                handled = self.run(handler.body, inner)
            if handled == "return" and not must_raise:
                self.state.guards += (negation(raised),)
        return self.run(node.finalbody, scope) or (None if node.handlers else ended)
