"""What a check loses though it reads the same: by where it stands, and by what comes before it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from specgate_analyzers.changes.weakening.implication import Effect
from specgate_analyzers.changes.weakening.subjects import steps
from specgate_analyzers.suite.cases import Case
from specgate_analyzers.suite.execution import StaticCheck
from specgate_analyzers.suite.terms import Term, negation, parting, show, walk

Harm = tuple[Effect, str]  # the words go on from "the check of ..."
_TIDYING = ("sort", "pop", "remove", "discard", "update", "setdefault")


def harm(old: StaticCheck, new: StaticCheck, case: Case) -> Harm:
    """`case` holds the new check."""
    found = [by(old, new, case) for by in (_by_guards, _by_actions, _by_copy)]
    found.append(_by_input(old, new))
    return max(filter(None, found), default=(Effect.KEPT, ""))


def _by_guards(old: StaticCheck, new: StaticCheck, case: Case) -> Harm | None:
    was, now = old.condition, new.condition
    before, after = _conjuncts(was.guards), _conjuncts(now.guards)
    if len(after) <= len(before):
        other = was.subject == now.subject and not set(after) <= set(before)
        return (Effect.DOUBTFUL, "is made under another condition") if other else None
    otherwise = (*now.guards[:-1], negation(now.guards[-1]))
    others = (each.condition for each in case.checks)
    both_ways = any(each.guards == otherwise and each.subject == now.subject for each in others)
    return Effect.CHANGED if both_ways else Effect.WEAKER, "may no longer be reached"


def _conjuncts(guards: tuple[Term, ...]) -> list[Term]:
    return [part for each in guards for part in (each.args if each.op == "and" else (each,))]


def _by_actions(old: StaticCheck, new: StaticCheck, case: Case) -> Harm | None:
    subject = old.condition.subject
    if subject != new.condition.subject or old.after == new.after:
        return None
    before, after = (_on(subject, _actions(each.after)) for each in (old, new))
    for action in after - before:
        if _tidies(action, subject) and after.total() > before.total():
            return Effect.WEAKER, f"is made only after `{show(action)}`"
    if after.total() >= before.total():
        return None
    lost = before - (after | Counter(case.calls[: new.moment]))
    if later := lost & Counter(case.calls[new.moment :]):
        return Effect.WEAKER, f"is now made before `{show(next(iter(later)))}`"
    return (Effect.DOUBTFUL, f"is made without `{show(next(iter(lost)))}`") if lost else None


def _actions(history: Term) -> Iterator[Term]:
    while history.op == "then":
        history, action = history.args
        if action.op in ("call", "delete") and not action.calls("print"):
            yield action


def _on(subject: Term, actions: Iterable[Term]) -> Counter[Term]:
    """Those that are handed the subject, or a value that it is taken from."""
    holders = {subject, *(inner for _, inner in steps(subject))}

    def touches(given: Term) -> bool:
        return given in holders or (given.op in ("attr", "item") and given.args[0] in holders)

    return Counter(a for a in actions if any(map(touches, (*a.args, *a.keywords.values()))))


def _tidies(action: Term, subject: Term) -> bool:
    """Whether the test itself edits the value, as if to make it fit."""
    edits = action.op == "delete" or action.calls(*_TIDYING)
    return edits and action.args[0].args[:1] == (subject,)


def _by_copy(old: StaticCheck, new: StaticCheck, case: Case) -> Harm | None:
    """Test code now works out what an imported function did."""
    fresh = new.helpers - old.helpers
    if not fresh or old.condition.subject == new.condition.subject:
        return None
    called = _imported_callees([*case.calls[: new.moment], new.condition.subject])
    lost = _imported_callees([old.condition.subject]) - called
    # It has taken over the name, or else nothing is left that could lead to the project.
    from_outside = any(each.op in ("fixture", "self") for each in walk(new.condition.subject))
    copied = lost & fresh if called or from_outside else lost
    if not copied:
        return None
    return Effect.WEAKER, f"now tries the test's own code in place of `{min(copied)}`"


def _imported_callees(terms: Iterable[Term]) -> set[str]:
    calls = (each for each in walk(*terms) if each.op == "call")
    return {each.name for each in calls if "." in each.args[0].origin}


def _by_input(old: StaticCheck, new: StaticCheck) -> Harm | None:
    was, now = parting(old.condition.subject, new.condition.subject)
    if was == now:
        return None
    if now.op == "last" and now.args[0] == was:
        return Effect.WEAKER, "sees only the last round of its loop"
    sliced = now.op == "item" and now.args[0] == was and now.args[1].op == "Slice"
    if sliced and Term("each", [was]) in walk(old.condition.subject):
        return Effect.WEAKER, "sees only some of the values"
    if was.op == "each" and now.op in ("const", "ref"):
        return Effect.DOUBTFUL, "may see only some of the values"
    if all(type(each.value) in (int, float) for each in (was, now)):
        return Effect.DOUBTFUL, f"tries {show(now)} in place of {show(was)}"
    return None
