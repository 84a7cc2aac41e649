"""Walks through a test as Python would, and notes each check with what it depends on."""

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from specgate_analyzers.suite import folding
from specgate_analyzers.suite.asserting_calls import (
    asserted_by,
    called_by,
    error_form,
    raised_by,
)
from specgate_analyzers.suite.conditions import Condition, conditions
from specgate_analyzers.suite.evaluation import MOST_STEPS, Evaluator
from specgate_analyzers.suite.scopes import Function, Scope, Site, Skip
from specgate_analyzers.suite.terms import (
    NONE,
    TRUE,
    Term,
    call,
    const,
    mapping,
    negation,
    sequence,
    truth,
)

# How a block ends early: by `return`, by `break`, by `continue`, or by an exception.
Exit = Literal["return", "break", "continue", "raise"] | None
_DEEPEST = 12


class Imports(Protocol):
    helpers: Sequence[str]

    def bind(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None: ...


@dataclass(frozen=True)
class Check:
    condition: Condition
    after: Term  # the actions that came before it
    site: Site = field(compare=False)
    moment: int = field(compare=False)  # how many calls came before it


@dataclass
class Frame:
    function: Function
    on_yield: Callable[[Term], None] | None = None
    results: list[Term] = field(default_factory=list)
    yields: list[Term] = field(default_factory=list)


class Execution(Evaluator):
    """Calls, checks and actions. `Walk` adds the statements."""

    def __init__(self, imports: Imports) -> None:
        super().__init__()
        self.imports = imports
        self.checks: list[Check] = []
        self.skips: list[Skip] = []
        self.last = NONE  # the value of the latest statement
        self.unpacked: list[Check] = []  # `a, b = pair` checks a length, but only in passing
        self.swallowed = False
        self.frames: list[Frame] = []

    @abstractmethod
    def run(self, body: Sequence[ast.stmt], scope: Scope) -> Exit: ...

    def invoke(
        self,
        function: Function,
        args: Sequence[Term],
        keywords: dict[str, Term],
        on_yield: Callable[[Term], None] | None = None,
    ) -> Term:
        node = function.node
        nested = sum(frame.function.node is node for frame in self.frames)
        if nested > 1 or len(self.frames) > _DEEPEST or self.steps > MOST_STEPS:
            return call(function, args, keywords)
        scope = Scope(function.scope.file, function.scope)
        self._bind(function, [*filter(None, [function.receiver]), *args], dict(keywords), scope)
        self.frames.append(frame := Frame(function, on_yield))
        with self.guarded():
            if isinstance(node, ast.Lambda):
                frame.results.append(self.evaluate(node.body, scope))
            else:
                self.run(node.body, scope)
        self.frames.pop()
        if frame.yields:
            return sequence(frame.yields)
        results = list(dict.fromkeys(frame.results)) or [NONE]
        return Term("either", results) if len(results) > 1 else results[0]

    def apply(self, function: Term, args: Sequence[Term], keywords: dict[str, Term]) -> Term:
        if function.origin != "threading.Thread":
            return super().apply(function, args, keywords)
        with self.guarded(swallowed=True):  # a failure stays in its thread
            return super().apply(function, args, keywords)

    def as_callback(self, function: Function) -> Term:
        history, last, skips, self.history = self.history, self.last, list(self.skips), NONE
        given = [Term("parameter", value=n) for n in range(len(function.parameters))]
        result = self.invoke(function, [], dict(zip(function.parameters, given, strict=True)))
        described = Term("callback", [self.history, result, *(d for d, _ in function.decorators)])
        self.history, self.last, self.skips = history, last, skips
        return described

    def yielded(self, value: Term) -> None:
        if not self.frames:
            return
        if (frame := self.frames[-1]).on_yield:
            # The caller's block goes on, and a `return` in it is the caller's.
            self.frames.pop()
            frame.on_yield(value)
            self.frames.append(frame)
        else:
            frame.yields.append(value)

    @contextmanager
    def guarded(self, *more: Term, swallowed: bool = False) -> Iterator[None]:
        before = self.guards, self.swallowed
        self.guards += more
        self.swallowed |= swallowed
        yield
        self.guards, self.swallowed = before

    def act(self, action: Term) -> None:
        self.last = action
        self.history = Term("then", [self.history, action])
        self.faked.update(_replaced_by(action))

    def note(self, found: Sequence[Condition], site: Site, after: Term | None = None) -> None:
        for each in () if self.swallowed else found:
            guarded = replace(each, guards=self.guards + each.guards)
            self.checks.append(Check(guarded, after or self.history, site, len(self.calls)))

    def require(self, claim: Term, site: Site) -> Exit:
        if claim.op == "const" and not claim.value:
            return self.fail(site)
        self.note(list(conditions(claim)), site)
        return None

    def fail(self, site: Site) -> Exit:
        """`if wrong: fail()` is `assert not wrong`."""
        if guards := self.guards:
            self.guards = guards[:-1]
            if guards[-1].op != "raised":
                self.note(list(conditions(negation(guards[-1]))), site)
            self.guards = guards
        return "raise"

    def perform(self, term: Term, site: Site) -> Exit:
        """A call that stands as a statement: it asserts, skips or acts."""
        if term.op != "call":
            return None
        if error_form(term) and (action := called_by(term)):
            self.note(raised_by(term, action), site)
        elif _is_pytests(term, "fail"):
            return self.fail(site)
        elif self.note_skip(term, site):
            return None if term.name == "importorskip" or not self.guards else "raise"
        elif found := asserted_by(term, self.imports.helpers):
            self.note(found, site)
        else:
            self.act(term)
        return None

    def note_skip(self, term: Term, site: Site) -> bool:
        when = Term("and", self.guards) if len(self.guards) > 1 else (*self.guards, TRUE)[0]
        marker = term.positional[:1] if term.calls("add_marker", "applymarker") else ()
        if term.calls("importorskip"):
            self.skips.append(Skip("skipped", Term("missing", term.positional[:1]), site))
        elif _is_pytests(term, "skip") or term.calls("skipTest", "SkipTest"):
            self.skips.append(Skip("skipped", when, site))
        elif _is_pytests(term, "xfail"):
            self.skips.append(Skip("xfailed", when, site))
        elif marker and (skip := skip_of(marker[0], site)):
            self.skips.append(replace(skip, condition=when) if self.guards else skip)
        else:
            return False
        return True

    def _bind(
        self, function: Function, args: list[Term], keywords: dict[str, Term], scope: Scope
    ) -> None:
        declared = function.node.args
        positional = [*declared.posonlyargs, *declared.args]
        defaults = [None] * (len(positional) - len(declared.defaults)) + declared.defaults
        named = zip(declared.kwonlyargs, declared.kw_defaults, strict=True)
        for position, (each, default) in enumerate(
            [*zip(positional, defaults, strict=True), *named]
        ):
            if position < min(len(args), len(positional)):
                value = args[position]
            elif each.arg in keywords:
                value = keywords.pop(each.arg)
            elif default:
                value = self.evaluate(default, function.scope)
            else:
                value = folding.item(Term("arguments", keywords.values()), const(position))
            scope.names[each.arg] = value
        if declared.vararg:
            scope.names[declared.vararg.arg] = sequence(args[len(positional) :])
        if declared.kwarg:
            scope.names[declared.kwarg.arg] = mapping((const(k), v) for k, v in keywords.items())


def skip_of(mark: Term, site: Site) -> Skip | None:
    """What a decorator or marker of pytest or unittest does to a test, if anything."""
    name = mark.name
    given = (mark.argument(0, "condition") if mark.op == "call" else None) or TRUE
    if given.op == "const" and isinstance(given.value, str):
        given = Term("code", value=given.value)
    if name in ("skip", "expectedFailure"):
        return Skip("skipped" if name == "skip" else "xfailed", TRUE, site)
    if name not in ("skipif", "skipIf", "skipUnless", "xfail"):
        return None
    when = negation(given) if name == "skipUnless" else given
    if truth(when) is False:
        return None
    return Skip("xfailed" if name == "xfail" else "skipped", TRUE if truth(when) else when, site)


def _replaced_by(action: Term) -> list[str]:
    """The dotted name that a patch or an assignment gives a stand-in."""
    if action.op == "store":
        return [action.args[0].origin] if action.args[0].op == "ref" else []
    if not action.calls("patch", "object", "setattr") or "wraps" in action.keywords:
        return []
    target, name, *_ = *action.positional, NONE, NONE
    if target.op == "ref":
        return [f"{target.origin}.{name.value}"]
    return [target.value] if target.op == "const" and target.value else []


def _is_pytests(term: Term, name: str) -> bool:
    function = term.args[0] if term.op == "call" else NONE
    of_test_case = function.op == "attr" and function.args[0].op == "self"
    return function.origin == f"pytest.{name}" or (of_test_case and function.value == name)
