"""What a walk through one test has found so far: its actions, checks and skips."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from specgate_analyzers.suite.asserting_calls import (
    asserted_by,
    called_by,
    error_form,
    raised_by,
)
from specgate_analyzers.suite.conditions import Condition, conditions
from specgate_analyzers.suite.scopes import Site, Skip
from specgate_analyzers.suite.terms import (
    NONE,
    TRUE,
    Term,
    negation,
    truth,
)

# How a block ends early: by `return`, by `break`, by `continue`, or by an exception.
Exit = Literal["return", "break", "continue", "raise"] | None


@dataclass(frozen=True)
class StaticCheck:
    condition: Condition
    after: Term  # the actions that came before it
    site: Site = field(compare=False)
    moment: int = field(compare=False)  # how many calls came before it
    helpers: frozenset[str] = field(compare=False, default=frozenset())  # test code called so far


class Execution:
    def __init__(self, helpers: Sequence[str]) -> None:
        """`helpers` are the asserting functions that the settings name."""
        self._helpers = helpers
        self.history = NONE  # the actions so far
        self.last = NONE  # the value of the latest statement
        self.calls: list[Term] = []  # into other code, whether as actions or for their results
        self.helpers_called: frozenset[str] = frozenset()  # functions and classes of test code
        self.faked: set[str] = set()  # the dotted names of functions that the test replaced
        self.guards: tuple[Term, ...] = ()  # what must hold for this point to be reached
        self.swallowed = False  # a failure at this point would not fail the test
        self.checks: list[StaticCheck] = []
        self.unpacked: list[StaticCheck] = []  # `a, b = pair` checks a length, but only in passing
        self.skips: list[Skip] = []

    @contextmanager
    def guarded(self, guard: Term | None = None, swallowed: bool = False) -> Iterator[None]:
        before = self.guards, self.swallowed
        if guard:
            self.guards += (guard,)
        self.swallowed |= swallowed
        yield
        self.guards, self.swallowed = before

    def act(self, action: Term) -> None:
        self.last = action
        self.history = Term("then", [self.history, action])
        self.faked.update(_replaced_by(action))

    def is_faked(self, dotted: str) -> bool:
        return dotted in self.faked or f"{dotted.rpartition('.')[0]}.*" in self.faked

    def note(self, found: Sequence[Condition], site: Site, after: Term | None = None) -> None:
        if self.swallowed:
            return
        for each in found:
            guarded = replace(each, guards=self.guards + each.guards)
            history, moment = after or self.history, len(self.calls)
            self.checks.append(StaticCheck(guarded, history, site, moment, self.helpers_called))

    def require(self, condition: Term, site: Site) -> Exit:
        if condition.op == "const" and not condition.value:
            return self.fail(site)
        self.note(list(conditions(condition)), site)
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
        elif found := asserted_by(term, self._helpers):
            self.note(found, site)
        else:
            self.act(term)
        return None

    def note_skip(self, term: Term, site: Site) -> bool:
        when = Term("and", self.guards) if len(self.guards) > 1 else next(iter(self.guards), TRUE)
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
        place = action.args[0]
        if place.op == "item" and place.args[0].origin == "sys.modules":
            return [f"{place.args[1].value}.*"]
        return [place.origin] if place.op == "ref" else []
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
