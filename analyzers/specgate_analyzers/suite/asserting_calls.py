"""The conditions of calls that assert: unittest, mocks, numpy, pytest-check and unknown helpers."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from specgate_analyzers.python.asserting_calls import (
    MESSAGE_KEYWORDS,
    MockAssertion,
    meaning_of,
    mock_assertion,
    sounds_like_a_check,
)
from specgate_analyzers.python.relations import Relation
from specgate_analyzers.suite.conditions import (
    Condition,
    affix,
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


def asserted_by(term: Term, helpers: Sequence[str]) -> list[Condition]:
    """What a call that stands as a statement asserts; nothing, for a mere action."""
    function, args = term.args[0], term.positional
    named_by_user = any(
        fnmatchcase(term.name, helper.rpartition(".")[2]) for helper in helpers if term.name
    )
    if term.name.startswith("assert") or _is_soft_check(function):
        if mock := mock_assertion(term.name):
            return _of_mock(term, mock)
        if (known := _of_library(term)) is not None:
            return known
    elif term.name == "match" and function.op == "attr" and function.args[0].op == "caught":
        return list(conditions(term))
    elif not named_by_user and not _is_asserting(term):
        return []
    receiver = function.args[:1] if function.op == "attr" and function.args[0].op != "self" else ()
    subject, *rest = *receiver, *args, NONE
    return [Condition("called", subject, call(ref(term.name), rest[:-1], term.keywords))]


def error_form(term: Term) -> str:
    """Either "raises" or "warns", for a call of that function or of one of its kin."""
    meaning = meaning_of(term.name) if term.op == "call" else None
    return meaning.form if meaning and meaning.form in ("raises", "warns") else ""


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
    rest = term.positional[2:] if _takes_pattern(term) else term.positional[1:]
    return call(rest[0], rest[1:], term.keywords) if rest else None


def _takes_pattern(term: Term) -> bool:
    meaning = meaning_of(term.name)
    return bool(meaning and meaning.pattern)


def _is_soft_check(function: Term) -> bool:
    owner = function.args[0] if function.op == "attr" else NONE
    return function.origin.startswith("pytest_check.") or owner == Term("fixture", value="check")


def _is_asserting(term: Term) -> bool:
    """The project's own `check_stock()` is an action: only the name `assert` speaks for itself."""
    if term.args[0].op == "ref":
        return term.name.lstrip("_").startswith("assert")
    return sounds_like_a_check(term.name)


def _of_mock(term: Term, says: MockAssertion) -> list[Condition]:
    function = term.args[0]
    owner = function.args[0] if function.op == "attr" else ref(function.origin.rpartition(".")[0])
    noun = "await" if "await" in term.name else "call"
    count, made = attribute(owner, f"{noun}_count"), attribute(owner, f"{noun}_args_list")
    arguments = call(ref("call"), term.positional, term.keywords)
    found = [] if says.times is None else [Condition("equals", count, const(says.times))]
    if says.arguments == "last":
        found.append(Condition("equals", attribute(owner, f"{noun}_args"), arguments))
    elif says.arguments == "any":
        found.append(Condition("contains", made, arguments))
    elif says.arguments == "listed":
        calls = term.argument(0, "calls") or NONE
        listed = elements(calls)
        found += (Condition("contains", made, each) for each in listed or ())
        in_order = not truth(term.argument(1, "any_order") or NONE)
        if listed is None or (len(listed) > 1 and in_order):
            found.append(Condition("contains", made, calls))
    return found or [Condition("above", count, const(0))]


def _of_library(term: Term) -> list[Condition] | None:
    meaning = meaning_of(term.name)
    if meaning is None or not term.positional:
        return None
    first, *others = *term.positional[:1], *map(const, meaning.implied), *term.positional[1:]
    if meaning.form in ("true", "false"):
        return list(conditions(first if meaning.form == "true" else negation(first)))
    if not others:
        return None
    second = others[0]
    if meaning.form == "close":
        return [close_to(first, second, *_tolerance(term))]
    if not set(term.keywords) <= set(MESSAGE_KEYWORDS):
        return None  # an option such as `check_dtype=False` changes what it accepts
    if meaning.form == "operator":
        return list(conditions(compare(first, meaning.operator, second)))
    if meaning.form == "same-items":
        return equal(call(ref("sorted"), [first]), second)
    return [_related(meaning.relation, first, second)] if meaning.form == "relation" else None


def _related(relation: Relation, subject: Term, expected: Term) -> Condition:
    if relation == "matches":
        return matching(subject, expected)
    if relation in ("starts", "ends"):
        return affix(relation, subject, expected)
    return Condition(relation, subject, options(expected) if relation == "type" else expected)


def _tolerance(term: Term) -> tuple[Term, Term]:
    """Relative and absolute. The defaults are numpy's and unittest's."""
    if term.name.endswith("close"):
        return term.argument(2, "rtol") or const(1e-7), term.argument(3, "atol") or const(0)
    places = term.argument(2, "places") or term.keywords.get("decimal") or const(7)
    digits = value_of(places)
    step = const(0.5 / 10**digits) if digits in range(30) else sequence([places])
    return const(0), term.keywords.get("delta", step)
