"""Breaks an asserted expression into single conditions, whichever way it was spelt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from specgate_analyzers.python.asserting_calls import (
    ABSOLUTE_TOLERANCE,
    AFFIXES,
    OPERATORS,
    RELATIVE_TOLERANCE,
)
from specgate_analyzers.python.relations import Relation
from specgate_analyzers.suite.terms import (
    CONTAINERS,
    NONE,
    Term,
    attribute,
    call,
    compare,
    const,
    elements,
    entries,
    is_literal,
    negation,
    ref,
    truth,
    unordered,
    value_of,
    walk,
)

_ANCHORED: dict[str, Relation] = {"": "contains", "^": "starts", "$": "ends", "^$": "equals"}
_ZERO = const(0)
_NOT_EMPTY = {("Gt", _ZERO), ("NotEq", _ZERO), ("GtE", const(1))}
# The relative and the absolute tolerance that each function takes by default.
_CLOSE = {"approx": (1e-6, 1e-12), "isclose": (1e-9, 0.0), "allclose": (1e-5, 1e-8)}


@dataclass(frozen=True)
class Condition:
    """With the relation "called", the subject went to an asserting function that we cannot read."""

    relation: Relation
    subject: Term
    expected: Term = NONE
    tolerance: tuple[Term, Term] | None = None  # relative and absolute
    identical: bool = False  # by `is`
    guards: tuple[Term, ...] = ()  # it is checked only if all of these hold


def conditions(term: Term) -> Iterator[Condition]:
    """All that must hold for the term to be true."""
    holds = term.op != "not"
    inner = term if holds else term.args[0]
    if truth(term) and inner.op != "compare":
        return
    if inner.op in ("and", "or"):
        parts = [each if holds else negation(each) for each in inner.args]
        if (inner.op == "and") == holds:
            yield from (found for part in parts for found in conditions(part))
        else:
            yield _alternatives(parts)
    elif inner.op == "compare":
        yield from _comparison(
            *inner.args, how=inner.value if holds else OPERATORS[inner.value].negated
        )
    elif inner.op == "call" and (found := _predicate(inner, holds)) is not None:
        yield from found
    elif inner.op == "attr" and inner.value == "called":
        count = attribute(inner.args[0], "call_count")
        yield Condition("above" if holds else "equals", count, _ZERO)
    elif holds and inner.op == "raised" and inner.args:
        yield Condition("raises", inner.args[0], inner.args[1])
    elif not holds and _is_sifted(inner):
        yield from conditions(negation(Term("or", inner.args[1].args)))
    else:
        yield Condition("truthy" if holds else "falsy", inner)


def _is_sifted(term: Term) -> bool:
    """Whether this lists those of some known values that pass a filter."""
    return term.op == "comprehension" and term.args[1].op == "any"


def matching(subject: Term, pattern: Term) -> Condition:
    """A regular expression that is only text says no more than `in`, `==` or `startswith`."""
    if pattern.calls("compile") and len(pattern.args) == 2:
        pattern = pattern.args[1]
    if pattern.calls("escape") and pattern.positional:
        return Condition("contains", subject, pattern.positional[0])
    source = pattern.value if pattern.op == "const" and isinstance(pattern.value, str) else ""
    plain = re.fullmatch(r"(\^?)((?:[^\\.^$*+?{}\[\]|()]|\\\W)+)(\$?)", source)
    if not plain:
        return Condition("matches", subject, pattern)
    relation = _ANCHORED[plain[1] + plain[3]]
    return Condition(relation, subject, const(re.sub(r"\\(\W)", r"\1", plain[2])))


def options(term: Term) -> Term:
    """A type, a tuple of types or a union, as a set."""
    parts = term.args if term.op in ("seq", "set", "BitOr") else None
    if parts is None:
        return unordered([term])
    return unordered(each for part in parts for each in options(part).args)


def close_to(subject: Term, expected: Term, relative: Term, absolute: Term) -> Condition:
    if _fixedness(subject) > _fixedness(expected):
        subject, expected = expected, subject
    return Condition("equals", subject, expected, (relative, absolute))


def _alternatives(parts: list[Term]) -> Condition:
    branches = [list(conditions(part)) for part in parts]
    firsts = [branch[0] for branch in branches if len(branch) == 1]
    exact = [each for each in firsts if each.relation == "equals" and not each.tolerance]
    if len(exact) == len(parts) and len({each.subject for each in exact}) == 1:
        return Condition("one-of", exact[0].subject, unordered(each.expected for each in exact))
    return Condition("truthy", Term("or", unordered(parts).args))


def _fixedness(term: Term) -> int:
    """The side of a comparison that looks most like a constant is the expected one."""
    if is_literal(term) or term.calls("approx"):
        return 3
    if term.op == "ref" or term.op in CONTAINERS:
        return 2
    built = term.op == "call" and term.name[:1].isupper() and term.args[0].op == "ref"
    return int(built and all(map(is_literal, (*term.positional, *term.keywords.values()))))


def _comparison(left: Term, right: Term, *, how: str) -> Iterator[Condition]:
    if how in ("In", "NotIn"):
        yield from _membership(left, right, present=how == "In")
        return
    if _fixedness(left) > _fixedness(right):
        left, right, how = right, left, OPERATORS[how].mirrored
    if left.calls("len") and left.positional and (how, right) in _NOT_EMPTY:
        yield Condition("truthy", left.positional[0])
    elif how in ("Eq", "Is"):
        yield from _equality(left, right, identical=how == "Is")
    elif how in ("NotEq", "IsNot"):
        found = left.op == "call" and left.args[0].origin.startswith("re.") and right == NONE
        if found:
            yield from conditions(left)
        else:
            yield Condition("differs", left, right)
    elif how == "GtE" and right.op == "set":
        whole = left.positional[0] if left.calls("set") and left.positional else left
        for each in right.args:
            yield from _membership(each, whole, present=True)
    elif how == "GtE" and right.op == "seq" and left.calls("items") and left.args[0].op == "attr":
        for key, value in (pair.args for pair in right.args if len(pair.args) == 2):
            yield from equal(Term("item", [left.args[0].args[0], key]), value)
    elif how in ("Lt", "LtE") and left.calls("abs") and _is_difference(left.positional):
        first, second = left.positional[0].args
        yield close_to(first, second, _ZERO, right)
    else:
        yield Condition(OPERATORS[how].relation, left, right)


def _is_difference(args: tuple[Term, ...]) -> bool:
    return len(args) == 1 and args[0].op == "Sub"


def _membership(part: Term, whole: Term, present: bool) -> Iterator[Condition]:
    listed = elements(whole)
    if not listed or (is_literal(part) and not is_literal(whole)):
        keys = whole.calls("keys") and whole.args[0].op == "attr"
        subject = whole.args[0].args[0] if keys else whole
        yield Condition("contains" if present else "lacks", subject, part)
    elif not present:
        yield from (Condition("differs", part, each) for each in listed)
    elif len(set(listed)) == 1:
        yield from _equality(part, listed[0], identical=False)
    else:
        yield Condition("one-of", part, unordered(listed))


def _equality(left: Term, right: Term, identical: bool) -> Iterator[Condition]:
    if pairs := _paired_parts(left, right):
        for first, second in pairs:
            yield from _comparison(first, second, how="Eq")
    elif left.op == "attr" and left.value == "type" and left.args[0].op == "caught":
        yield Condition("type", attribute(left.args[0], "value"), options(right))
    elif _lists_calls(left, right):
        yield Condition("equals", attribute(left.args[0], "call_count"), const(len(right.args)))
        if right.args:
            yield Condition("equals", attribute(left.args[0], "call_args"), right.args[-1])
        if right.args[1:]:
            yield Condition("equals", attribute(left.args[0], "call_args_list"), right)
    elif _is_sifted(left) and elements(right) == ():
        yield from conditions(negation(left))
    elif (place := _read_with_default(left, right)) is not None:
        yield Condition("equals", Term("or", [place, right]), right)
    elif right.calls("approx") and (expected := right.argument(0, "expected")):
        yield Condition("equals", left, expected, _tolerance(right))
    elif left.calls("round") and len(left.positional) == 2 and is_literal(left.positional[1]):
        places = value_of(left.positional[1])
        step = const(0.5 / 10**places) if places in range(30) else left.positional[1]
        yield close_to(left.positional[0], right, _ZERO, step)
    elif left.op in ("compare", "not", "and", "or") and isinstance(right.value, bool):
        yield from conditions(left if right.value else negation(left))
    else:
        # `is` and `==` agree on None and on enum members.
        by_identity = identical and right != NONE and right.op != "ref"
        yield Condition("equals", left, right, identical=by_identity)


def _lists_calls(left: Term, right: Term) -> bool:
    if left.op != "attr" or right.op != "seq":
        return False
    own = all(each.calls("call") for each in right.args)  # none is a call of a method
    return bool(left.value == "call_args_list" or (left.value == "mock_calls" and own))


def _read_with_default(term: Term, default: Term) -> Term | None:
    """What `get` or `getattr` reads, if it gives this value where there is none."""
    given = term.positional
    if term.calls("get") and term.args[0].op == "attr" and given[1:] == (default,):
        return Term("item", [term.args[0].args[0], given[0]])
    if term.calls("getattr") and given[2:] == (default,):
        return attribute(given[0], str(given[1].value))
    return None


def _paired_parts(left: Term, right: Term) -> list[tuple[Term, Term]]:
    """The parts of `(a, b) == (1, 2)`, which says what two assertions would."""
    if is_literal(left):
        return []
    if left.op == right.op == "dict" and entries(left).keys() == entries(right).keys():
        return list(zip(entries(left).values(), entries(right).values(), strict=True))
    first, second = elements(left) or (), elements(right) or ()
    if left.op == right.op == "seq" and len(first) == len(second):
        return list(zip(first, second, strict=True))
    return []


def _tolerance(close: Term) -> tuple[Term, Term]:
    named = close.keywords
    if close.name == "approx":
        relative, absolute = close.argument(1, "rel"), close.argument(2, "abs")
        relative = relative or (absolute and _ZERO)
    else:
        relative = next(filter(None, map(named.get, RELATIVE_TOLERANCE)), None)
        absolute = next(filter(None, map(named.get, ABSOLUTE_TOLERANCE)), None)
    usual = _CLOSE[close.name]
    return relative or const(usual[0]), absolute or const(usual[1])


def _predicate(term: Term, holds: bool) -> list[Condition] | None:
    function, args = term.args[0], term.positional
    if function.origin == "bool" and args:
        return list(conditions(args[0] if holds else negation(args[0])))
    if function.origin == ("all" if holds else "any") and args:
        return _for_each(args[0], holds)
    if not holds or not args:
        return None
    if function.op == "attr" and term.name in AFFIXES:
        return [affix(AFFIXES[term.name], function.args[0], args[0])]
    if function.op == "attr" and term.name in ("issubset", "issuperset"):
        how = "LtE" if term.name == "issubset" else "GtE"
        return list(_comparison(function.args[0], args[0], how=how))
    if function.op == "attr" and term.name == "match" and function.args[0].op == "caught":
        return [matching(message_of(function.args[0]), args[0])]
    return _binary_predicate(term, *args[:2]) if len(args) > 1 else None


def affix(relation: Relation, subject: Term, given: Term) -> Condition:
    if given.op != "seq" or not is_literal(given):
        return Condition(relation, subject, given)
    choice = "|".join(re.escape(str(each.value)) for each in given.args)
    return matching(subject, const(f"^({choice})" if relation == "starts" else f"({choice})$"))


def _binary_predicate(term: Term, first: Term, second: Term) -> list[Condition] | None:
    origin = term.args[0].origin
    if origin == "isinstance":
        return [Condition("type", first, options(second))]
    if origin == "hasattr":
        return [Condition("has-key", first, second)]
    if term.name in ("isclose", "allclose"):
        return [close_to(first, second, *_tolerance(term))]
    if origin in ("re.search", "re.match", "re.fullmatch"):
        if isinstance(first.value, str) and first.op == "const" and origin != "re.search":
            end = "$" if origin == "re.fullmatch" and not first.value.endswith("$") else ""
            first = const(f"^{first.value.removeprefix('^')}{end}")
        flags = {each.name for each in walk(term.argument(2, "flags") or NONE)}
        if first.op == "const" and flags & {"I", "IGNORECASE"}:
            first = const(f"(?i){first.value}")
        return [matching(second, first)]
    return None


def _for_each(items: Term, holds: bool) -> list[Condition] | None:
    """`all(...)` says what a loop with an assertion would."""
    if items.op == "comprehension":
        element, filters = items.args[0], items.args[2:]
        found = conditions(element if holds else negation(element))
        return [replace(each, guards=each.guards + filters) for each in found]
    if (listed := elements(items)) is None:
        return None
    return [found for each in listed for found in conditions(each if holds else negation(each))]


def message_of(caught: Term) -> Term:
    return call(ref("str"), [attribute(caught, "value")])


def equal(left: Term, right: Term) -> list[Condition]:
    return list(conditions(compare(left, "Eq", right)))
