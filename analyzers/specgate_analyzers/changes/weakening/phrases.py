"""Says in words what became of a check."""

from specgate_analyzers.changes.weakening.circumstances import harm
from specgate_analyzers.changes.weakening.implication import Effect, strength
from specgate_analyzers.changes.weakening.matching import Loss
from specgate_analyzers.suite.cases import Case
from specgate_analyzers.suite.conditions import Condition
from specgate_analyzers.suite.terms import parting, show

_PHRASES = {
    "equals": "equal to {}",
    "differs": "other than {}",
    "contains": "holding {}",
    "lacks": "without {}",
    "has-key": "having {}",
    "starts": "starting with {}",
    "ends": "ending with {}",
    "matches": "matching {}",
    "one-of": "one of {}",
    "at-least": "at least {}",
    "at-most": "at most {}",
    "above": "above {}",
    "below": "below {}",
    "truthy": "anything true",
    "falsy": "anything false",
    "type": "any {}",
    "raises": "raising {}",
    "called": "passing {}",
}


def describe_loss(loss: Loss, case: Case) -> str:
    """`case` is the successor of the test that had the check."""
    was = loss.old.condition
    if loss.effect in (Effect.GONE, Effect.SWAPPED) or not loss.new:
        return f"`{case.name}` no longer checks {_described(was)}"
    now = loss.new.condition
    change = f"{_expectation(was)} became {_expectation(now)}"
    if loss.effect is Effect.CHANGED:
        if was.relation == now.relation == "equals" and was.tolerance == now.tolerance:
            change = "`{}` became `{}`".format(*map(show, parting(was.expected, now.expected)))
        return f"in `{case.name}`, {change}"
    harmed, how = harm(loss.old, loss.new, case)
    if not strength(now):
        change = f"the check of {_described(was)} can no longer fail"
    elif now.subject.op == "either" and was.subject in now.subject.args:
        change = f"`{show(was.subject)}` may be overwritten before its check"
    elif harmed is loss.effect:
        change = f"the check of {_described(was)} {how}"
    elif now.subject != was.subject:
        change = f"{_described(was)} became {_described(now)}"
    verb = "may accept more" if loss.effect is Effect.DOUBTFUL else "accepts more than before"
    return f"`{case.name}` {verb}: {change}"


def _expectation(condition: Condition) -> str:
    expected = show(condition.expected)
    if condition.relation in ("raises", "type"):
        expected = " or ".join(sorted(map(show, condition.expected.args)))
    within = ""
    if condition.tolerance:
        named = zip(("rel", "abs"), condition.tolerance, strict=True)
        within = " within " + ", ".join(f"{n}={show(t)}" for n, t in named if t.value != 0)
    return _PHRASES[condition.relation].format(f"`{expected}`") + within


def _described(condition: Condition) -> str:
    return f"`{show(condition.subject)}` {_expectation(condition)}"
