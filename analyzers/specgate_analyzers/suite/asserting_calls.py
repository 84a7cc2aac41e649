"""The conditions of calls that assert: unittest, mocks, numpy, pytest-check and unknown helpers."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from specgate_analyzers.suite.conditions import (
    Condition,
    close_to,
    conditions,
    equal,
    matching,
    message_of,
    options,
)
from specgate_analyzers.suite.terms import (
    NONE,
    Term,
    attribute,
    call,
    compare,
    const,
    elements,
    negation,
    ref,
    sequence,
    truth,
    value_of,
)

# Keyed by the name in lower case, without "assert" and underscores.
_OPERATORS = {
    "notequal": "NotEq",
    "notequals": "NotEq",
    "is": "Is",
    "isnot": "IsNot",
    "in": "In",
    "isin": "In",
    "notin": "NotIn",
    "isnotin": "NotIn",
    "greater": "Gt",
    "greaterequal": "GtE",
    "less": "Lt",
    "lessequal": "LtE",
}
_EQUAL = re.compile(r"(list|dict|tuple|set|sequence|multiline|array|frame|series|index|)equals?")
_RAISING = frozenset({"raises", "raisesregex", "raisesregexp", "raisesmessage"})
_WARNING = frozenset({"warns", "warnsregex", "deprecatedcall"})
_ASSERTING = re.compile(r"_*(assert|(check|verify|expect)(_|$))|(no_)?(fn|re_)match_line")
_LOOKS_LIKE_A_CHECK = ("check_call", "check_output")


def asserted_by(term: Term, helpers: Sequence[str]) -> list[Condition]:
    """What a call that stands as a statement asserts; nothing, for a mere action."""
    function, args = term.args[0], term.positional
    named_by_user = any(
        fnmatchcase(term.name, helper.rpartition(".")[2]) for helper in helpers if term.name
    )
    if term.name.startswith("assert") or _is_soft_check(function):
        known = _of_mock(term) if term.name.startswith("assert_") else None
        if known is not None or (known := _of_library(term)) is not None:
            return known
    elif term.name == "match" and function.op == "attr" and function.args[0].op == "caught":
        return list(conditions(term))
    elif not named_by_user and not _is_asserting(term):
        return []
    receiver = function.args[:1] if function.op == "attr" and function.args[0].op != "self" else ()
    subject, *rest = *receiver, *args, NONE
    return [Condition("called", subject, call(ref(term.name), rest[:-1], term.keywords))]


def expects_error(term: Term) -> bool:
    """Whether this is `pytest.raises(...)` or one of its kin."""
    return term.op == "call" and _plain(term.name) in _RAISING | _WARNING


def ends_block(term: Term) -> bool:
    return term.op == "call" and _plain(term.name) in _RAISING


def raised_by(term: Term, action: Term) -> list[Condition]:
    """The conditions of a `raises` or `warns` call around an action."""
    kind = term.argument(0, "expected_exception") or term.keywords.get("expected_warning")
    usual = ref("DeprecationWarning" if term.name == "deprecated_call" else "Warning")
    found = [Condition("raises", action, options(kind or usual))]
    pattern = term.argument(1, "match") if _takes_pattern(term) else term.keywords.get("match")
    if pattern and pattern != NONE:
        found.append(matching(message_of(Term("caught", [action])), pattern))
    return found


def called_by(term: Term) -> Term | None:
    """The action of `raises(Error, function, *args)`."""
    rest = term.positional[1 + _takes_pattern(term) :]
    return call(rest[0], rest[1:], term.keywords) if rest else None


def _takes_pattern(term: Term) -> bool:
    return _plain(term.name).endswith(("regex", "regexp", "message"))


def _plain(name: str) -> str:
    return name.lower().replace("_", "").removeprefix("assert")


def _is_soft_check(function: Term) -> bool:
    owner = function.args[0] if function.op == "attr" else NONE
    return function.origin.startswith("pytest_check.") or owner == Term("fixture", value="check")


def _is_asserting(term: Term) -> bool:
    """The project's own `check_stock()` is an action: only the name `assert` speaks for itself."""
    if term.args[0].op == "ref":
        return term.name.lstrip("_").startswith("assert")
    return bool(_ASSERTING.match(term.name)) and term.name not in _LOOKS_LIKE_A_CHECK


def _of_mock(term: Term) -> list[Condition] | None:
    function = term.args[0]
    owner = function.args[0] if function.op == "attr" else ref(function.origin.rpartition(".")[0])
    noun = "await" if "await" in term.name else "call"
    name = term.name.replace("awaited", "called").replace("await", "call")
    count = attribute(owner, f"{noun}_count")
    arguments = call(ref("call"), term.positional, term.keywords)
    once = Condition("equals", count, const(1))
    last = Condition("equals", attribute(owner, f"{noun}_args"), arguments)
    made = attribute(owner, f"{noun}_args_list")
    calls = term.argument(0, "calls") or NONE
    if name == "assert_has_calls" and (listed := elements(calls)):
        in_order = listed[1:] and not truth(term.argument(1, "any_order") or NONE)
        return [Condition("contains", made, each) for each in (*listed, *[calls] * bool(in_order))]
    return {
        "assert_called": [Condition("above", count, const(0))],
        "assert_not_called": [Condition("equals", count, const(0))],
        "assert_called_once": [once],
        "assert_called_with": [last],
        "assert_called_once_with": [once, last],
        "assert_any_call": [Condition("contains", made, arguments)],
    }.get(name)


def _of_library(term: Term) -> list[Condition] | None:
    name, args = _plain(term.name), term.positional
    if not args:
        return None
    unary = {
        "": args[0],
        "true": args[0],
        "false": negation(args[0]),
        "none": compare(args[0], "Is", NONE),
        "notnone": compare(args[0], "IsNot", NONE),
    }.get(name.removeprefix("is") if name != "is" else name)
    if unary:
        return list(conditions(unary))
    return _of_pair(term, name, args[0], args[1]) if len(args) > 1 else None


def _of_pair(term: Term, name: str, first: Term, second: Term) -> list[Condition] | None:
    if _EQUAL.fullmatch(name) and not term.keywords.keys() - {"msg", "err_msg"}:
        return equal(first, second)
    if name in _OPERATORS:
        return list(conditions(compare(first, _OPERATORS[name], second)))
    if name in ("isinstance", "notisinstance"):
        test = call(ref("isinstance"), [first, second])
        return list(conditions(test if name == "isinstance" else negation(test)))
    if name == "regex":
        return [matching(first, second)]
    if name == "countequal":
        return equal(call(ref("sorted"), [first]), second)
    if name == "allclose":
        relative, absolute = term.argument(2, "rtol"), term.argument(3, "atol")
        return [close_to(first, second, relative or const(1e-7), absolute or const(0))]
    if name in ("almostequal", "arrayalmostequal"):
        places = term.argument(2, "places") or term.keywords.get("decimal") or const(7)
        digits = value_of(places)
        step = const(0.5 / 10**digits) if digits in range(30) else sequence([places])
        return [close_to(first, second, const(0), term.keywords.get("delta", step))]
    return None
