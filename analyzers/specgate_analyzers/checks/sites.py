"""Reads a recorded check in its place: what it says, how strongly, and whether it counts."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from specgate_analyzers.checks.checking_calls import expectation, read_call, request_facts
from specgate_analyzers.checks.conditions import ConditionReader, with_ranges
from specgate_analyzers.checks.drafts import UNKNOWN, DraftFact, Flaw
from specgate_analyzers.checks.grading import finished, first_flaw, flaw_of, mildest
from specgate_analyzers.checks.guards import CheckContext, demands_error
from specgate_analyzers.checks.model import Check, Value
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import fixture_decorator
from specgate_analyzers.checks.spelling import functions_in, variables_in
from specgate_analyzers.checks.terms import Frame, TracedTest
from specgate_analyzers.checks.trace import Callee, Located, Phase, RawCheck, Stack
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.asserting_calls import is_failure, is_route, stops
from specgate_analyzers.python.syntax import first_line, last_name, statement_call

_SETUP_METHODS = ("setUp", "asyncSetUp", "setup_method", "setup_function", "setup")
_TEARDOWN_METHODS = ("tearDown", "asyncTearDown", "teardown_method", "teardown_function")
_SHARED_METHODS = ("Class", "_class", "Module", "_module")


@dataclass(eq=False)
class DraftCheck:
    """One check as it ran once, with its syntax still at hand. `check` is its plain form."""

    site: "ProbeSite"
    facts: list[DraftFact]  # those that can serve as evidence
    flaw: Flaw | None
    calls_before: int

    @cached_property
    def check(self) -> Check:
        site, flaw = self.site, self.flaw
        return Check(
            place=site.place,
            facts=finished(self.facts),
            strength=flaw.strength if flaw else "sound",
            rule=flaw.rule.name if flaw else "",
            phase=site.phase,
            via=site.via,
            calls_before=self.calls_before,
            variables=site.variables,
            calls=site.calls,
        )


class ProbeSite:
    """A check or call at one place in the code, reached by one chain of calls."""

    def __init__(self, traced: TracedTest, key: str, stack: Stack, phase: Phase) -> None:
        file, _, position = key.rpartition("|")
        self.traced, self._stack, self._phase = traced, stack, phase
        self.outline = traced.code.outline(file)
        self.node: Located | None = self.outline.sites.get(position)
        steps = traced.steps(stack)
        self.frame = steps[-1][0] if steps else traced.frame(self.outline, None)
        self._callers = steps[:-1]

    @cached_property
    def place(self) -> Place:
        assert self.node
        return self.outline.place(self.node)

    @cached_property
    def via(self) -> tuple[Place, ...]:
        return tuple(f.outline.place(at) for f, at in self._callers if f.outline.is_test_code)

    @cached_property
    def variables(self) -> frozenset[str]:
        statements = (at for frame, at in self._callers if frame.outline.is_test_code)
        return variables_in(_heading(next(statements, self.node)))

    @cached_property
    def calls(self) -> frozenset[str]:
        return functions_in(_heading(self.node))

    @cached_property
    def phase(self) -> Phase:
        """unittest runs `setUp` and `tearDown` within what pytest takes for the call."""
        entry = self._entry.function
        name = entry.name if entry else ""
        if name in _SETUP_METHODS:
            return "setup"
        return "teardown" if name in _TEARDOWN_METHODS else self._phase

    @cached_property
    def belongs_to_test(self) -> bool:
        """False for a check that is made once for many tests, or after every test of the suite."""
        entry = self._entry
        if not self.outline.is_test_code and not self._is_called_as_a_check():
            return False
        if entry.function and entry.function.name.startswith("pytest_"):
            return False  # a hook
        if self.phase == "call" or entry.function is None:
            return True
        place = (entry.outline.file, first_line(entry.function))
        fixture = next((f for f in self.traced.fixtures if (f.file, f.line) == place), None)
        if fixture is None:
            return not entry.function.name.endswith(_SHARED_METHODS)
        options = getattr(fixture_decorator(entry.function), "keywords", ())
        is_autouse = any(each.arg == "autouse" for each in options)
        from_afar = is_autouse and entry.outline is not self.traced.outline
        asked = [each.arg for each in self.traced.test.args.args] if self.traced.test else []
        return fixture.scope == "function" and (not from_afar or fixture.name in asked)

    def encloses(self, other: "ProbeSite") -> bool:
        """Whether this is a `with` item, and the other site is in its block."""
        item = self.outline.parent.get(self.node) if self.node else None
        if not isinstance(item, ast.withitem) or other.node is None or other.node is self.node:
            return False
        return self.outline.parent[item] in other.outline.ancestors(other.node)

    @property
    def context(self) -> CheckContext:
        assert self.node
        return CheckContext([*self._callers, (self.frame, self.node)], self._stack)

    def read(self, raw: RawCheck) -> DraftCheck | None:
        facts = with_ranges(self._facts(raw)) if self.node and self.belongs_to_test else []
        if not facts:
            return None
        facts += [more for each in facts if each.of_mock for more in _of_its_route(each)]
        flaws = [flaw_of(fact) for fact in facts]
        flaw = mildest(flaws)
        if self._flaw_of_context and (flaw is None or flaw.strength == "weak"):
            return DraftCheck(self, [], self._flaw_of_context, raw.calls_before)
        kept = [c for c, f in zip(facts, flaws, strict=True) if f is None or f.strength == "weak"]
        return DraftCheck(self, kept, flaw, raw.calls_before)

    @property
    def _entry(self) -> Frame:
        return self._callers[0][0] if self._callers else self.frame

    def _is_called_as_a_check(self) -> bool:
        """Outside test code, an `assert` is a check only if a test called its function to check."""
        if fixture_decorator(self._entry.function):
            return True
        ours = [n for n, (frame, _) in enumerate(self._callers) if frame.outline.is_test_code]
        if not ours:
            return self._entry.function is self.traced.test
        statement = self._callers[ours[-1]][1]
        direct = all(f.outline is self.outline for f, _ in self._callers[ours[-1] + 1 :])
        return direct and (statement_call(statement) is not None or isinstance(statement, ast.With))

    @cached_property
    def _flaw_of_context(self) -> Flaw | None:
        """What the code around a check does to it, whatever it says."""
        return first_flaw("in_context", self.context)

    def _facts(self, raw: RawCheck) -> list[DraftFact]:
        node, frame = self.node, self.frame
        operands = dict(raw.operands)
        reader = ConditionReader(operands, raw.same_object, frame)
        if isinstance(node, ast.Assert):
            message = frame.term(node.msg).literal if node.msg else None
            facts = reader.facts(frame.term(node.test))
            return [replace(each, message=message) for each in facts] if message else facts
        if isinstance(node, ast.If):
            counts = self._is_checking_branch
            return reader.facts(frame.term(node.test), not stops(node.body)) if counts else []
        if isinstance(node, ast.Match):
            return [DraftFact("opaque", frame.term(node.subject))]
        if isinstance(node, ast.ExceptHandler):
            return self._handled(node, reader)
        assert isinstance(node, ast.expr)
        if "expected" not in operands and raw.callee:
            return read_call(reader, frame.term(node), Callee(*raw.callee))
        wanted, pattern, checked = map(reader.recorded, ("expected", "pattern", "check"))
        statement = self.outline.statement_of(node)
        block = statement.body if isinstance(statement, ast.With | ast.AsyncWith) else []
        facts = expectation(frame.term(node), wanted, pattern, bool(checked.scalar))
        return [replace(each, block=block) for each in facts]

    def _handled(self, handler: ast.ExceptHandler, reader: ConditionReader) -> list[DraftFact]:
        if not demands_error(self.outline, handler) or not self._is_direct:
            return []
        attempt = self.outline.parent[handler]
        body: list[ast.stmt] = attempt.body  # type: ignore[attr-defined]
        expressions = (each for each in walk(body[0]) if isinstance(each, ast.expr))
        subject = handler.type or next(expressions, None)
        if subject is None:
            return []
        wanted = Value("class", types=("BaseException",))
        if handler.type:
            wanted = reader.value(self.frame.term(handler.type))
        facts = expectation(self.frame.term(subject), wanted, UNKNOWN)
        return [replace(each, block=body) for each in facts]

    @cached_property
    def _is_checking_branch(self) -> bool:
        """A helper that raises on a mismatch is a check; a fake that refuses bad input is not."""
        assert isinstance(self.node, ast.If)
        ending = self.node.body if stops(self.node.body) else self.node.orelse
        raised = [each.exc for each in ending if isinstance(each, ast.Raise)]
        if any(map(is_failure, ending)) or not raised:
            return True
        error = last_name(raised[0])
        if error in ("", "NotImplementedError") or "Skip" in error:
            return False
        nodes = walk(self.frame.function or self.node)
        returns = any(isinstance(each, ast.Return) and each.value for each in nodes)
        as_statement = not self._callers or statement_call(self._callers[-1][1]) is not None
        return self._is_direct and as_statement and not returns

    @cached_property
    def _is_direct(self) -> bool:
        """Whether the test came here by its own calls, not through the project or a fake."""
        call, function = self.frame.call, self.frame.function
        if call is None or function is None:
            return not self._callers or function is self.traced.test
        is_method = isinstance(self.outline.parent[function], ast.ClassDef)
        of_fake = is_method and last_name(getattr(call.func, "value", None)) != "self"
        return not of_fake and all(frame.outline.is_test_code for frame, _ in self._callers)


def _of_its_route(fact: DraftFact) -> Iterator[DraftFact]:
    """That the route of an HTTP mock was called says all that the route asks of a request."""
    if fact.relation == "called" or (fact.relation == "call-count" and fact.wanted.number):
        for made in (each.origin for each in fact.subject.lineage):
            if made.callee and is_route(made.callee.module, made.callee.name):
                yield from request_facts(made)


def _heading(node: Located | None) -> ast.AST:
    """A statement less its blocks."""
    match node:
        case ast.If(part) | ast.While(part) | ast.Match(part) | ast.For(_, part):
            return part
        case ast.With(items) | ast.AsyncWith(items):
            return ast.Tuple([each.context_expr for each in items])
    return node if node and not hasattr(node, "body") else ast.Pass()
