"""Whether one condition on a value accepts no more than another did."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from enum import IntEnum
from typing import Any

from specgate_analyzers.changes.weakening.patterns import accepts, accepts_all
from specgate_analyzers.changes.weakening.subjects import outline
from specgate_analyzers.suite.conditions import Condition, equal
from specgate_analyzers.suite.terms import (
    COMPARISONS,
    CONTAINERS,
    NONE,
    UNKNOWN,
    Term,
    is_literal,
    is_number,
    parting,
    value_of,
    walk,
)

Ancestors = Callable[[str], Collection[str]]  # the names of a class's bases, at any distance


class Effect(IntEnum):
    """What a change did to a check, from harmless to harmful."""

    KEPT = 0
    CHANGED = 1  # it expects something else
    DOUBTFUL = 2  # it may accept more
    SWAPPED = 3  # a check of something else stands in its place
    WEAKER = 4
    GONE = 5


_LOWER, _UPPER = ("above", "at-least"), ("below", "at-most")
_TEXTUAL = ("contains", "starts", "ends", "matches")
_SETS = ("one-of", "type", "raises")
_VAGUE = ("truthy", "falsy", "differs", "type", "has-key")
_TESTS: dict[str, Callable[[Any, Any], object]] = {
    "above": COMPARISONS["Gt"],
    "at-least": COMPARISONS["GtE"],
    "below": COMPARISONS["Lt"],
    "at-most": COMPARISONS["LtE"],
    "differs": COMPARISONS["NotEq"],
    "one-of": COMPARISONS["In"],
    "contains": lambda whole, part: part in whole,
    "lacks": lambda whole, part: part not in whole,
    "starts": lambda text, part: text[: len(part)] == part,
    "ends": lambda text, part: text[len(text) - len(part) :] == part,
    "matches": lambda text, pattern: accepts(pattern, text) is not False,
    "truthy": lambda value, _: bool(value),
    "falsy": lambda value, _: not value,
}
_STAGED = ("stored", "faked", "raise")  # the test itself made it so
# The operand that leaves a bound as it is, and which way a larger one moves it.
_MARGINS = {"Add": (0, 1), "Sub": (0, -1), "Mult": (1, 1), "Div": (1, -1)}
_ROUNDING = 1e-6  # a relative tolerance this small only forgives floating-point error


def strength(condition: Condition) -> int:
    """0 cannot fail, 1 says little, 2 narrows the value down, 3 pins it."""
    subject, relation = condition.subject, condition.relation
    if subject == condition.expected or _is_plain(subject) or subject.op in _STAGED:
        return 0
    if relation in ("equals", "raises", "called"):
        return 1 if condition.expected.name == "ANY" else 3
    if relation in ("truthy", "falsy") and subject.op == "call" and not subject.calls("any"):
        return 2
    return 1 if relation in _VAGUE else 2


def _is_plain(term: Term) -> bool:
    """Whether it is made of literals and Python alone, as `int("x")` and `1 / 0` are."""
    plain = (*CONTAINERS, "const", "call", "item", "Div")
    return all(each.op in plain or each.origin in ("int", "float") for each in walk(term))


def effect(old: Condition, new: Condition, ancestors: Ancestors) -> Effect:
    """Takes the two for conditions on one value."""
    if strength(old) and not strength(new):
        return Effect.WEAKER
    if old.relation == new.relation == "equals":
        return _equality(old, new)
    if old.relation == new.relation and _same_value(old.expected, new.expected):
        return Effect.KEPT
    if "called" in (old.relation, new.relation):
        return _through_helper(old, new)
    if old.relation == "equals":
        return _unpinned(old, new)
    if old.relation == new.relation and old.relation in _SETS:
        return _options(old, new, ancestors)
    if "raises" in (old.relation, new.relation):
        return Effect.CHANGED if strength(new) == 3 else Effect.WEAKER
    return _pinned(old, new) if new.relation == "equals" else _narrowing(old, new)


def leaves(term: Term) -> list[Term]:
    """The values that a term spells out, in order; not the names of what it calls."""
    found, waiting, seen = [], [term], set()
    while waiting:
        if (each := waiting.pop()).op in ("const", "ref"):
            found.append(each)
        elif each not in seen:
            seen.add(each)
            by_name = each.op == "call" and not each.args[0].args
            waiting.extend(reversed(each.args[1:] if by_name else each.args))
    return found


def _same_value(old: Term, new: Term) -> bool:
    """`Loan(days=21)` and `Loan(21)` expect the same."""
    if old == new or old.op != new.op or old.op != "call" or old.name != new.name:
        return old == new
    fewer, more = sorted((old.keywords, new.keywords), key=len)
    named_alike = len(fewer) < len(more) and fewer.items() <= more.items()
    if named_alike:
        return Counter(leaves(old)) == Counter(leaves(new))
    return fewer.keys() == more.keys() and leaves(old) == leaves(new)


def _equality(old: Condition, new: Condition) -> Effect:
    if _wildcards(new.expected) > _wildcards(old.expected):
        return Effect.WEAKER
    if _expects_itself(new) and not _expects_itself(old):
        return Effect.WEAKER
    if old.expected != new.expected and parting(old.expected, new.expected)[0].name == "ANY":
        return Effect.KEPT
    if (inner := _by_parts(old, new)) is not None:
        return inner
    tolerance = _tolerance(old, new)
    if tolerance is Effect.WEAKER or _same_value(old.expected, new.expected):
        loosened = old.identical and not new.identical and not is_literal(old.expected)
        return Effect.WEAKER if loosened else tolerance
    before, after = value_of(old.expected), value_of(new.expected)
    if is_number(before, after) and (allowed := _slack(old)) is not None:
        inside = abs(before - after) + (_slack(new) or 0) <= allowed * (1 + _ROUNDING)
        return Effect.KEPT if inside else Effect.CHANGED
    return Effect.CHANGED


def _expects_itself(condition: Condition) -> bool:
    subject, expected = condition.subject, condition.expected
    if expected.op in ("Add", "Sub"):
        return False  # as in `before + 1`, which was read at another moment
    same_code = expected.op == subject.op and outline(expected) == outline(subject)
    alike = same_code and leaves(expected) == leaves(subject)
    return alike or subject in walk(expected)


def _by_parts(old: Condition, new: Condition) -> Effect | None:
    """Two values of one shape, with tolerances inside them."""
    first, second = old.expected, new.expected
    if (first.op, first.value, len(first.args)) != (second.op, second.value, len(second.args)):
        return None
    if first == second or not any(each.calls("approx") for each in walk(first, second)):
        return None
    parts = (
        [equal(Term("part"), each)[0] for each in pair]
        for pair in zip(first.args, second.args, strict=True)
    )
    return max(_equality(*pair) for pair in parts)


def _wildcards(term: Term) -> int:
    return sum(each.name == "ANY" for each in leaves(term))


def _slack(condition: Condition) -> float | None:
    """How far from the expected value the subject may lie, where that is known."""
    parts = [value_of(each) for each in (condition.expected, *(condition.tolerance or ()))]
    if not condition.tolerance or not is_number(*parts):
        return None if condition.tolerance else 0.0
    return float(max(abs(parts[0]) * parts[1], parts[2]))


def _tolerance(old: Condition, new: Condition) -> Effect:
    if not new.tolerance or new.tolerance == old.tolerance:
        return Effect.KEPT
    after = [value_of(each) for each in new.tolerance]
    before = [value_of(each) for each in old.tolerance] if old.tolerance else [0, 0]
    if not is_number(*before, *after):
        return Effect.DOUBTFUL if old.tolerance else Effect.WEAKER
    was, now = _slack(old), _slack(new)
    if was is not None and now is not None and old.expected == new.expected:
        wider = now > was * (1 + _ROUNDING)
    else:
        wider = after[0] > before[0] or after[1] > before[1]
    if not wider:
        return Effect.KEPT
    return Effect.DOUBTFUL if max(after) <= _ROUNDING else Effect.WEAKER


def _through_helper(old: Condition, new: Condition) -> Effect:
    """One side is an asserting function that we cannot read."""
    before, after = set(leaves(old.expected)) - {NONE}, set(leaves(new.expected)) - {NONE}
    if strength(new) < min(strength(old), 2):
        return Effect.WEAKER
    return Effect.KEPT if before and before <= after else Effect.DOUBTFUL


def _options(old: Condition, new: Condition, ancestors: Ancestors) -> Effect:
    def covered(parts: Term, by: Term) -> bool:
        names = {each.name for each in by.args}
        by_class = old.relation != "one-of"
        return all(
            each in by.args or (by_class and not names.isdisjoint(ancestors(each.name)))
            for each in parts.args
        )

    if covered(new.expected, by=old.expected):
        return Effect.KEPT
    more = len(new.expected.args) > len(old.expected.args)
    return Effect.WEAKER if more or covered(old.expected, by=new.expected) else Effect.CHANGED


def _unpinned(old: Condition, new: Condition) -> Effect:
    """A looser condition where there was an exact value."""
    if old.expected == NONE == new.expected and new.relation == "differs":
        return Effect.CHANGED
    if new.relation in ("truthy", "falsy"):
        if isinstance(flag := old.expected.value, bool) and not old.identical:
            return Effect.KEPT if flag == (new.relation == "truthy") else Effect.CHANGED
        if old.subject.name.startswith(("is_", "has_")) and not is_literal(old.expected):
            return Effect.DOUBTFUL
    return Effect.WEAKER


def _pinned(old: Condition, new: Condition) -> Effect:
    """An exact value where there was a looser condition: does the value meet it?"""
    holds = _holds(old, value_of(new.expected))
    return Effect.CHANGED if holds is False else Effect.KEPT


def _holds(condition: Condition, value: object) -> bool | None:
    expected = value_of(condition.expected)
    if value is UNKNOWN or expected is UNKNOWN or condition.relation not in _TESTS:
        return None
    try:
        return bool(_TESTS[condition.relation](value, expected))
    except TypeError:
        return None


def _narrowing(old: Condition, new: Condition) -> Effect:
    """Neither condition pins the value."""
    pair = {old.relation, new.relation}
    if pair <= set(_LOWER) or pair <= set(_UPPER):
        return _bound(old, new)
    if pair <= set(_TEXTUAL):
        return _text(old, new)
    before, after = old.expected.value, new.expected.value
    if pair == {"lacks"} and isinstance(before, str) and isinstance(after, str):
        return _by_inclusion(after in before, before in after)
    if new.relation == "one-of":
        held = [_holds(old, value_of(each)) for each in new.expected.args]
        return Effect.WEAKER if False in held else Effect.KEPT
    if old.relation == "differs" and old.expected == NONE and new.relation != "falsy":
        return Effect.WEAKER if new.relation == "differs" else Effect.KEPT
    if old.relation == "differs" and _holds(new, value_of(old.expected)) is False:
        return Effect.KEPT
    if old.relation == "truthy" and new.relation in (*_TEXTUAL, "above"):
        return Effect.KEPT
    if pair == {"truthy", "falsy"} or len(pair) == 1:
        return Effect.CHANGED
    return Effect.DOUBTFUL if strength(new) > strength(old) else Effect.WEAKER


def _by_inclusion(stricter: bool, looser: bool) -> Effect:
    if stricter:
        return Effect.KEPT
    return Effect.WEAKER if looser else Effect.CHANGED


def _bound(old: Condition, new: Condition) -> Effect:
    before, after = value_of(old.expected), value_of(new.expected)
    now_inclusive = new.relation.startswith("at-") and not old.relation.startswith("at-")
    if old.expected == new.expected:
        return Effect.WEAKER if now_inclusive else Effect.KEPT
    if new.expected.op in _MARGINS and new.expected.args[0] == old.expected:
        neutral, sign = _MARGINS[new.expected.op]
        margin = value_of(new.expected.args[1])
        before, after = 0, sign * (margin - neutral) if is_number(margin) else UNKNOWN
    if not is_number(before, after):
        return Effect.CHANGED
    step = (after - before) * (1 if old.relation in _LOWER else -1)
    # `>= 1` and `> 0` say the same of whole numbers.
    whole = isinstance(before, int) and isinstance(after, int)
    now_exclusive = old.relation.startswith("at-") and not new.relation.startswith("at-")
    return Effect.KEPT if step > 0 or (whole and now_exclusive and step == -1) else Effect.WEAKER


def _text(old: Condition, new: Condition) -> Effect:
    anchored = new.relation == old.relation or old.relation in ("contains", "matches")
    before, after = old.expected.value, new.expected.value
    if old.expected.op != "const" or not isinstance(before, str) or not isinstance(after, str):
        same = old.expected == new.expected
        return (
            _by_inclusion(same and anchored, same) if old.relation != "matches" else Effect.CHANGED
        )
    if anchored and before.rstrip(".!") == after.rstrip(".!") != "":
        return Effect.KEPT  # how a message closes says nothing of the behaviour
    if "matches" not in (old.relation, new.relation):
        return _by_inclusion(before in after and anchored, after in before)
    was, now = _pattern(old), _pattern(new)
    return _by_inclusion(bool(accepts_all(was, of=now)), bool(accepts_all(now, of=was)))


def _pattern(condition: Condition) -> str:
    text, relation = str(condition.expected.value), condition.relation
    if relation == "matches":
        return text
    return {"starts": "^{}", "ends": "{}$"}.get(relation, "{}").format(re.escape(text))
