"""Whether what a test asserted is a value that the spec gives."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from specgate_analyzers.checks.model import Value
from specgate_analyzers.judgement import texts
from specgate_analyzers.judgement.assertions import Asserted
from specgate_analyzers.judgement.fields import field_assertions
from specgate_analyzers.language.stems import name_stems
from specgate_analyzers.promises.figures import SECONDS
from specgate_analyzers.promises.model import Expected, Outcome, Scalar

MOST_OF_A_TEXT = 0.5
_BOUNDS = {"at-least": ("at-least", "above"), "at-most": ("at-most", "below")}
_WHOLE_OUTPUT = "text body content output stdout stderr out err message html data json log line"
_SIZE = "count size len length total number"
_SEARCHES = ("count", "find", "get", "search", "findall", "startswith", "endswith")
_SHOWS_CLASS = frozenset({"__name__", "typename", "repr", "exconly"})
_ADDED_DURATION = re.compile(
    r"[+-] (?:[\w.]*timedelta\((\w+)s=)?([0-9]{1,12}(?:\.[0-9]{1,9})?)(?:\)|$)"
)
_SPELLINGS: dict[Scalar, str] = {None: "null|None", True: "[Tt]rue", False: "[Ff]alse"}
_CODE_NOUNS = {"status": "status statuscode", "exit": "exit exitcode returncode"}


def asserting(
    expected: Expected, outcome: Outcome, assertions: Sequence[Asserted]
) -> list[Asserted]:
    """Those of the assertions that hold this value."""
    if expected.kind == "field":
        return field_assertions(expected, outcome, assertions)
    if expected.negated:
        return [
            each
            for each in assertions
            if _fits_field(expected, each) and _rules_out(expected, each)
        ]
    found = [each for each in assertions if asserts(expected, each) and _fits_field(expected, each)]
    if expected.octets and not found:
        return _by_single_bytes(expected, assertions)
    if outcome.foreign and expected.kind == "text":  # the spec may have said "not"
        found += [each for each in assertions if denies(expected, each)]
    return _not_by_chance(expected, found, assertions)


def asserts(expected: Expected, assertion: Asserted) -> bool:
    """Whether the assertion holds the value, under whatever name."""
    if expected.seconds and _adds_duration(expected, assertion):
        return True
    if assertion.fact.computed:
        return False
    if assertion.relation == "one-of":
        choices = [
            replace(assertion, relation="equals", value=item) for _, item in assertion.value.items
        ]
        return bool(choices) and all(asserts(expected, choice) for choice in choices)
    kinds = {float if type(each) is int else type(each) for each in expected.options}
    if len(kinds) > 1:  # alternatives such as None or "none"
        return any(_is_scalar(assertion, option) for option in expected.options)
    return _ASSERTS[expected.kind](expected, assertion)


def denies(expected: Expected, assertion: Asserted) -> bool:
    """Whether the assertion says in so many words that the value is absent."""
    for method, text in assertion.fact.searches:
        missed = assertion.number == -1 if method == "find" else _is_falsy(assertion)
        whole = not method.endswith("with") or method == f"{expected.anchor}with"
        if method in _SEARCHES and missed and whole and text in expected.options:
            return True
    if assertion.relation not in ("differs", "lacks"):
        return False
    if assertion.relation == "lacks" and assertion.text:
        absent = assertion.text.casefold()
        return any(absent in str(option).casefold() for option in expected.options)
    return asserts(expected, replace(assertion, relation="equals"))


def _by_single_bytes(expected: Expected, assertions: Sequence[Asserted]) -> list[Asserted]:
    """As in `frame[0] == 0x7E`: each byte must be asserted, in its place if it has one."""
    first = {"starts": 0, "ends": -len(expected.octets)}.get(expected.anchor)
    exact = [each for each in assertions if each.relation == "equals" and not each.fact.computed]
    found = []
    for offset, octet in enumerate(expected.octets):
        index = None if first is None else first + offset
        own = [each for each in exact if each.number == octet and _stands_at(each, index)]
        if not own:
            return []
        found += own
    return found


def _adds_duration(expected: Expected, assertion: Asserted) -> bool:
    """As in `until == now + timedelta(minutes=15)`, of which only the sum is recorded."""
    if assertion.relation != "equals" or assertion.nested:
        return False
    return any(
        math.isclose(float(amount) * SECONDS.get(unit or "second", 0), expected.seconds)
        for unit, amount in _ADDED_DURATION.findall(assertion.check.place.text)
    )


def _is_falsy(assertion: Asserted) -> bool:
    nothing = assertion.value.kind == "scalar" and not assertion.value.scalar
    return assertion.relation == "falsy" or (assertion.relation == "equals" and nothing)


def nouns_of(expected: Expected) -> str:
    return _CODE_NOUNS.get(expected.kind, expected.about)


def _fits_field(expected: Expected, assertion: Asserted) -> bool:
    if not expected.field or not assertion.holder or assertion.is_called(expected.field):
        return True
    if assertion.fact.of_mock and assertion.parent:  # an argument by position has no name
        return assertion.holder not in dict(assertion.parent.items)
    # The spec may name the JSON key and the test the attribute; a text is rarely equal by chance.
    return (
        expected.kind == "text"
        and not assertion.nested
        and assertion.holder in assertion.fact.attributes
    )


def _not_by_chance(
    expected: Expected, found: list[Asserted], assertions: Sequence[Asserted]
) -> list[Asserted]:
    """A value under another name shows nothing where the test asserts the right name otherwise."""
    nouns = nouns_of(expected)

    def is_rightly_named(assertion: Asserted) -> bool:
        return assertion.is_called(expected.field) if expected.field else assertion.is_about(nouns)

    if not found or any(map(is_rightly_named, found)) or expected.bound:
        return found
    coded = expected.kind in _CODE_NOUNS
    otherwise = {
        (each.test, each.number is None)
        for each in assertions
        if each.relation == "equals" and each.value.kind == "scalar" and not each.is_length
        if each.holder and is_rightly_named(each)
    }
    return [
        each
        for each in found
        if (each.test, each.number is None) not in otherwise or not (each.holder or coded)
    ]


def _is_scalar(assertion: Asserted, option: Scalar) -> bool:
    if assertion.relation != "equals":
        return False
    if isinstance(option, bool) or option is None:
        return assertion.value.kind == "scalar" and assertion.value.scalar is option
    if isinstance(option, str):
        return assertion.text == option
    return assertion.number is not None and _is_close(
        assertion.number, option, assertion.value.tolerance
    )


def _is_close(number: float, wanted: float, tolerance: float = 0.0) -> bool:
    if isinstance(number, int) and not tolerance:
        return number == wanted
    # A tolerance so wide that it takes in other answers does not assert this one.
    if wanted and tolerance > abs(wanted) / 4:
        return False
    allowed = min(tolerance, abs(wanted) / 10) if wanted else tolerance
    return math.isclose(number, wanted, abs_tol=allowed)


def _has_figure(expected: Expected, assertion: Asserted) -> bool:
    if assertion.relation in ("equals", "contains", "call-count") and assertion.number is not None:
        return any(
            _is_close(assertion.number, each, assertion.value.tolerance)
            for each in _figures(expected)
        )
    if assertion.relation == "falsy":
        return assertion.actual.number == 0 and 0 in _figures(expected)
    return any(figure in _figures(expected) for figure in texts.figures_in(assertion))


def _figures(expected: Expected) -> list[float]:
    return [each for each in expected.options if isinstance(each, int | float)]


def _status(expected: Expected, assertion: Asserted) -> bool:
    if assertion.relation in ("at-most", "below") and len(expected.options) == 100:  # any 2xx
        return assertion.actual.scalar in expected.options
    misnamed = (
        assertion.holder
        and assertion.number is not None
        and not (assertion.is_code or assertion.fact.of_error)
    )
    counted = assertion.is_length or assertion.relation == "call-count"
    return not (misnamed or counted) and _has_figure(expected, assertion)


def _exit(expected: Expected, assertion: Asserted) -> bool:
    named = (
        assertion.is_code
        or assertion.fact.of_error
        or not (assertion.holder or assertion.fact.of_mock)
    )
    told = (
        assertion.fact.of_mock
        and "exit" in " ".join((assertion.fact.words, *assertion.fact.aliases)).lower()
    )
    worded = assertion.text is not None and not assertion.fact.of_error
    return (named or told) and not worded and _status(expected, assertion)


def _stands_at(assertion: Asserted, index: int | None) -> bool:
    """Whether it is about the item at this index of a sequence; with None, about any item."""
    if assertion.nested:
        return True
    if index is None:
        return assertion.fact.index is not None
    return assertion.fact.index == str(index)


def _exception(expected: Expected, assertion: Asserted) -> bool:
    if assertion.relation in ("raises", "type", "equals") and assertion.value.kind != "scalar":
        several = assertion.value.kind == "sequence" and assertion.relation != "equals"
        classes = [item for _, item in assertion.value.items] if several else [assertion.value]
        return all(set(each.types) & set(expected.options) for each in classes)
    if assertion.fact.of_error:  # another exception's message may hold the name
        printed = not _SHOWS_CLASS.isdisjoint(assertion.fact.fields | assertion.fact.functions)
    else:
        printed = assertion.relation != "equals" or bool(assertion.holder)
    return printed and _text(replace(expected, partial=True), assertion)


def _text(expected: Expected, assertion: Asserted) -> bool:
    wanted = [str(option) for option in expected.options]
    if any(texts.share_asserted(w, assertion, expected) >= MOST_OF_A_TEXT for w in wanted):
        return True
    if assertion.relation == "raises":  # an error code that is a class's name in other style
        return any(
            name_stems(w) == name_stems(name) for w in wanted for name in assertion.value.types[:1]
        )
    if assertion.relation == "equals" and assertion.number is not None:
        return str(assertion.number) in wanted
    if assertion.relation == "equals" and expected.partial and assertion.holder in wanted:
        return True
    return assertion.relation in texts.TEXT_RELATIONS and any(
        _names_constant(w, assertion) for w in wanted
    )


def _names_constant(wanted: str, assertion: Asserted) -> bool:
    """The spec may give a constant by its name: `== errors.TOO_LARGE`."""
    if not re.fullmatch(r"[A-Z][A-Z0-9_]+", wanted):
        return False
    return bool(
        re.search(rf"(?:==|\bis|,) +[\w.]*\b{wanted}\b(?![\"' ])", assertion.check.place.text)
    )


def _number(expected: Expected, assertion: Asserted) -> bool:
    if (
        assertion.is_code
        and expected.unit
        and not assertion.is_about(expected.about)
        and not assertion.text
    ):
        return False
    if assertion.is_code and assertion.number == 0 and assertion.is_about("exit returncode"):
        return False
    if (
        expected.bound
        and assertion.relation in _BOUNDS[expected.bound]
        and assertion.number is not None
    ):
        return any(abs(assertion.number - each) <= 1 for each in _figures(expected))
    if assertion.relation == "call-count" and expected.unit != "items":
        return False
    if expected.seconds and assertion.number is not None and (unit := _seconds_in_unit(assertion)):
        return assertion.relation == "equals" and math.isclose(
            assertion.number * unit, expected.seconds, abs_tol=assertion.value.tolerance * unit
        )
    itself = _has_figure(expected, assertion) and not _is_a_mere_element(expected, assertion)
    return itself or _size(expected, assertion) in _figures(expected)


def _is_a_mere_element(expected: Expected, assertion: Asserted) -> bool:
    """The 2 of `== [1, 2, 3]` does not show "2 results"."""
    if expected.unit != "items" or assertion.parent is None or "list" not in assertion.parent.types:
        return False
    named = name_stems(expected.about) & name_stems(
        " ".join((assertion.fact.words, *assertion.names))
    )
    return not named and any(item != assertion.value for _, item in assertion.parent.items)


def _seconds_in_unit(assertion: Asserted) -> float:
    """Where the type or the name of a value gives its unit of time."""
    named = [size for unit, size in SECONDS.items() if assertion.is_about(unit)]
    if "timedelta" in assertion.value.types:
        return 1
    return named[0] if len(named) == 1 else 0


def _size(expected: Expected, assertion: Asserted) -> int | None:
    """To compare a whole list, or a whole text, is to assert its length."""
    value = assertion.value
    counted = expected.unit == "items" or bool(name_stems(expected.about) & name_stems(_SIZE))
    if assertion.relation == "falsy" and counted:
        return 0 if assertion.actual.is_empty else None
    if assertion.relation == "matches" and expected.unit == "length":
        repeats = re.findall(r"\{([0-9]+)}", assertion.text or "")
        return int(repeats[0]) if len(repeats) == 1 else None
    if assertion.relation != "equals" or value.partial:
        return None
    if assertion.text is not None:
        if "line" in name_stems(expected.about):
            return len(assertion.text.splitlines())
        return (
            len(assertion.text) if expected.unit == "length" or "length" in expected.about else None
        )
    listed = value.kind == "sequence" or (value.kind == "mapping" and not assertion.fact.of_mock)
    return len(value.items) if counted and listed else None


def _count(expected: Expected, assertion: Asserted) -> bool:
    an_argument = assertion.fact.of_mock and assertion.nested
    return not an_argument and _number(replace(expected, unit="items"), assertion)


def _boolean(expected: Expected, assertion: Asserted) -> bool:
    if assertion.relation in ("truthy", "falsy"):
        plain = assertion.actual.is_bool or assertion.actual.kind == "unknown"
        return plain and (assertion.relation == "truthy") in expected.options
    return any(
        _is_scalar(assertion, each) or _is_spelt(assertion, each) for each in expected.options
    )


def _none(expected: Expected, assertion: Asserted) -> bool:
    return _is_scalar(assertion, None) or _is_spelt(assertion, None)


def _is_spelt(assertion: Asserted, constant: Scalar) -> bool:
    """As in asserted JSON text or printed output."""
    spellings = _SPELLINGS.get(constant)
    if not (spellings and assertion.text and assertion.relation in ("equals", "contains")):
        return False
    return bool(re.search(rf"(?:^|[:=] ?)(?:{spellings})\b", assertion.text))


def _empty(expected: Expected, assertion: Asserted) -> bool:
    if assertion.relation == "falsy":
        return assertion.actual.kind == "unknown" or _is_nothing(
            expected, assertion.actual, assertion.is_length
        )
    if assertion.relation == "truthy" or assertion.value.is_bool:
        return assertion.is_about("empty") and assertion.value.scalar is not False
    if assertion.relation != "equals":
        return False
    if None in expected.options and _none(expected, assertion):
        return True
    sized = assertion.is_length or assertion.is_about(_SIZE)
    return _is_nothing(expected, assertion.value, sized) or (assertion.text or "").strip() in (
        "[]",
        "{}",
    )


def _is_nothing(expected: Expected, value: Value, sized: bool) -> bool:
    shape = {"list": "sequence", "tuple": "sequence", "dict": "mapping", "string": "scalar"}
    fits = shape.get(expected.about, value.kind) == value.kind
    own = value.kind == "object" and not expected.about and value.own_truth
    return (value.is_empty and fits) or own or (sized and value.number == 0)


def _list(expected: Expected, assertion: Asserted) -> bool:
    if assertion.relation != "equals" or assertion.value.kind != "sequence":
        return False
    asserted: Sequence[Scalar] = [item.scalar for _, item in assertion.value.items]
    if {"set", "frozenset"} & set(assertion.value.types) or assertion.fact.outermost == "sorted":
        return sorted(asserted, key=repr) == sorted(expected.items, key=repr)
    return tuple(asserted) == expected.items


def _type(expected: Expected, assertion: Asserted) -> bool:
    return assertion.relation in ("type", "equals") and expected.options[0] in assertion.value.types


_ASSERTS: dict[str, Callable[[Expected, Asserted], bool]] = {
    "status": _status,
    "exit": _exit,
    "exception": _exception,
    "text": _text,
    "number": _number,
    "count": _count,
    "boolean": _boolean,
    "none": _none,
    "empty": _empty,
    "list": _list,
    "type": _type,
}


def _rules_out(expected: Expected, assertion: Asserted) -> bool:
    """By saying that the value is absent, or by asserting another in its place."""
    if assertion.is_opaque:
        return False
    if denies(expected, assertion):
        return True
    if expected.kind in ("none", "empty") and assertion.relation in ("truthy", "above", "contains"):
        return not assertion.is_code
    if expected.kind == "exit" and assertion.relation in ("truthy", "above"):
        return assertion.is_code or not assertion.holder
    if assertion.fact.every_key and expected.kind == "text":
        return not (
            assertion.fact.computed or assertion.value.partial or _shows(expected, assertion)
        )
    if assertion.relation == "at-least":
        return expected.kind == "empty" and (assertion.number or 0) >= 1
    if assertion.relation != "equals" or asserts(expected, assertion):
        return False
    if expected.kind in ("status", "exit"):
        return (
            assertion.number is not None
            and not assertion.is_length
            and (assertion.is_code or not assertion.holder)
        )
    if expected.kind != "text":
        return not assertion.is_code and (expected.kind != "number" or assertion.number is not None)
    return (
        not assertion.nested and _is_whole(expected, assertion) and not _shows(expected, assertion)
    )


def _is_whole(expected: Expected, assertion: Asserted) -> bool:
    """Whether the assertion is all of the thing that must not hold the text."""
    if assertion.value.kind != "scalar":
        return not assertion.value.partial and assertion.value.kind in (
            "sequence",
            "mapping",
            "object",
        )
    named = assertion.is_about(f"{_WHOLE_OUTPUT} {expected.about} {expected.field}")
    return assertion.text is not None and (named or not assertion.holder)


def _shows(expected: Expected, assertion: Asserted) -> bool:
    def holds(value: Value, wanted: str) -> bool:
        if isinstance(value.scalar, str) and texts.mentions(value.scalar, wanted):
            return True
        return any(key == wanted or holds(item, wanted) for key, item in value.items)

    return any(holds(assertion.value, str(option)) for option in expected.options)
