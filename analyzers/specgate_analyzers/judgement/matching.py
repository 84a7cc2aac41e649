"""Whether what a test asserted is a value that the spec gives."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from specgate_analyzers.checks.model import Value
from specgate_analyzers.judgement import texts
from specgate_analyzers.judgement.fields import field_pins
from specgate_analyzers.judgement.pins import Pin
from specgate_analyzers.language.stems import name_stems
from specgate_analyzers.promises.figures import SECONDS
from specgate_analyzers.promises.model import Expected, Outcome, Scalar

MOST_OF_A_TEXT = 0.5
_BOUNDS = {"at-least": ("at-least", "above"), "at-most": ("at-most", "below")}
_WHOLE_OUTPUT = "text body content output stdout stderr out err message html data json log line"
_SIZE = "count size len length total number"
_SEARCH = re.compile(
    r"""\.(?P<how>count|find|get|search|findall|startswith|endswith)\(r?["'](?P<text>.+?)["'][,)]"""
)
_ADDED_DURATION = re.compile(
    r"[+-] (?:[\w.]*timedelta\((\w+)s=)?([0-9]{1,12}(?:\.[0-9]{1,9})?)(?:\)|$)"
)
_CODE_NOUNS = {"status": "status statuscode", "exit": "exit exitcode returncode"}


def proving(expected: Expected, outcome: Outcome, pins: Sequence[Pin]) -> list[Pin]:
    """The pins that assert this value."""
    if expected.kind == "field":
        return field_pins(expected, outcome, pins)
    if expected.negated:
        return [pin for pin in pins if _fits_field(expected, pin) and _rules_out(expected, pin)]
    found = [pin for pin in pins if asserts(expected, pin) and _fits_field(expected, pin)]
    if expected.octets and not found:
        return _by_single_bytes(expected.octets, pins)
    if outcome.foreign and expected.kind == "text":  # the spec may have said "not"
        found += [pin for pin in pins if denies(expected, pin)]
    return _not_by_chance(expected, found, pins)


def asserts(expected: Expected, pin: Pin) -> bool:
    """Whether the pin holds the value, under whatever name."""
    if expected.seconds and _adds_duration(expected, pin):
        return True
    if pin.fact.computed:
        return False
    if pin.relation == "one-of":
        choices = [replace(pin, relation="equals", value=item) for _, item in pin.value.items]
        return bool(choices) and all(asserts(expected, choice) for choice in choices)
    if len({float if type(each) is int else type(each) for each in expected.options}) > 1:
        return any(_is_scalar(pin, option) for option in expected.options)
    return _ASSERTS[expected.kind](expected, pin)


def denies(expected: Expected, pin: Pin) -> bool:
    """Whether the pin says in so many words that the value is absent."""
    if sought := _SEARCH.search(pin.fact.subject):
        missed = pin.number == -1 if sought["how"] == "find" else _is_falsy(pin)
        whole = not sought["how"].endswith("with") or sought["how"] == f"{expected.anchor}with"
        if missed and whole and sought["text"] in expected.options:
            return True
    if pin.relation not in ("differs", "lacks"):
        return False
    if pin.relation == "lacks" and pin.text:
        absent = pin.text.casefold()
        return any(absent in str(option).casefold() for option in expected.options)
    return asserts(expected, replace(pin, relation="equals"))


def _by_single_bytes(octets: bytes, pins: Sequence[Pin]) -> list[Pin]:
    """As in `frame[0] == 0x7E`, or `list(frame) == [126, 1]`: each byte must be there."""
    indexed = [pin for pin in pins if pin.nested or pin.fact.subject.endswith("]")]
    found = [
        pin
        for pin in indexed
        if pin.relation == "equals" and not pin.fact.computed and pin.number in tuple(octets)
    ]
    return found if {pin.number for pin in found} == set(octets) else []


def _adds_duration(expected: Expected, pin: Pin) -> bool:
    """As in `until == now + timedelta(minutes=15)`, of which only the sum is recorded."""
    if pin.relation != "equals" or pin.nested:
        return False
    return any(
        math.isclose(float(amount) * SECONDS.get(unit or "second", 0), expected.seconds)
        for unit, amount in _ADDED_DURATION.findall(pin.check.place.text)
    )


def _is_falsy(pin: Pin) -> bool:
    nothing = pin.value.kind == "scalar" and not pin.value.scalar
    return pin.relation == "falsy" or (pin.relation == "equals" and nothing)


def nouns_of(expected: Expected) -> str:
    return _CODE_NOUNS.get(expected.kind, expected.about)


def _fits_field(expected: Expected, pin: Pin) -> bool:
    by_position = (
        pin.fact.of_mock and pin.parent is not None and pin.holder not in dict(pin.parent.items)
    )
    if not expected.field or not pin.holder or by_position or pin.is_called(expected.field):
        return True
    # The spec may name the JSON key and the test the attribute; a text is rarely equal by chance.
    return expected.kind == "text" and not pin.nested and f".{pin.holder}" in pin.fact.subject


def _not_by_chance(expected: Expected, found: list[Pin], pins: Sequence[Pin]) -> list[Pin]:
    """A value under another name proves nothing where the test pins the right name otherwise."""
    nouns = nouns_of(expected)

    def is_rightly_named(pin: Pin) -> bool:
        return pin.is_called(expected.field) if expected.field else pin.is_about(nouns)

    if not found or any(map(is_rightly_named, found)) or expected.bound:
        return found
    coded = expected.kind in _CODE_NOUNS
    otherwise = {
        (pin.test, pin.number is None)
        for pin in pins
        if pin.relation == "equals" and pin.value.kind == "scalar" and not pin.is_length
        if pin.holder and is_rightly_named(pin)
    }
    return [
        pin
        for pin in found
        if (pin.test, pin.number is None) not in otherwise or not (pin.holder or coded)
    ]


def _is_scalar(pin: Pin, option: Scalar) -> bool:
    if pin.relation != "equals":
        return False
    if isinstance(option, bool) or option is None:
        return pin.value.kind == "scalar" and pin.value.scalar is option
    if isinstance(option, str):
        return pin.text == option
    return pin.number is not None and _is_close(pin.number, option, pin.value.tolerance)


def _is_close(number: float, wanted: float, tolerance: float = 0.0) -> bool:
    if isinstance(number, int) and not tolerance:
        return number == wanted
    # A tolerance so wide that it takes in other answers does not pin this one.
    if wanted and tolerance > abs(wanted) / 4:
        return False
    allowed = min(tolerance, abs(wanted) / 10) if wanted else tolerance
    return math.isclose(number, wanted, abs_tol=allowed)


def _has_figure(expected: Expected, pin: Pin) -> bool:
    if pin.relation in ("equals", "contains", "call-count") and pin.number is not None:
        return any(_is_close(pin.number, each, pin.value.tolerance) for each in _figures(expected))
    if pin.relation == "falsy":
        return pin.actual.number == 0 and 0 in _figures(expected)
    return any(figure in _figures(expected) for figure in texts.figures_in(pin))


def _figures(expected: Expected) -> list[float]:
    return [each for each in expected.options if isinstance(each, int | float)]


def _status(expected: Expected, pin: Pin) -> bool:
    if pin.relation in ("at-most", "below") and len(expected.options) == 100:  # any 2xx
        return pin.actual.scalar in expected.options
    misnamed = pin.holder and pin.number is not None and not (pin.is_code or pin.fact.of_error)
    counted = pin.is_length or pin.relation == "call-count"
    return not (misnamed or counted) and _has_figure(expected, pin)


def _exit(expected: Expected, pin: Pin) -> bool:
    named = pin.is_code or pin.fact.of_error or not (pin.holder or pin.fact.of_mock)
    told = pin.fact.of_mock and "exit" in " ".join((pin.fact.subject, *pin.fact.aliases)).lower()
    worded = pin.text is not None and not pin.fact.of_error
    return (named or told) and not worded and _status(expected, pin)


def _exception(expected: Expected, pin: Pin) -> bool:
    if pin.relation in ("raises", "type", "equals") and pin.value.kind != "scalar":
        several = pin.value.kind == "sequence" and pin.relation != "equals"
        classes = [item for _, item in pin.value.items] if several else [pin.value]
        return all(set(each.types) & set(expected.options) for each in classes)
    if pin.fact.of_error:  # another exception's message may hold the name
        printed = bool(re.search(r"__name__|typename|repr\(|exconly", pin.fact.subject))
    else:
        printed = pin.relation != "equals" or bool(pin.holder)
    return printed and _text(replace(expected, partial=True), pin)


def _text(expected: Expected, pin: Pin) -> bool:
    wanted = [str(option) for option in expected.options]
    if any(texts.share_asserted(w, pin, expected) >= MOST_OF_A_TEXT for w in wanted):
        return True
    if pin.relation == "raises":  # an error code that is a class's name in other style
        return any(
            name_stems(w) == name_stems(name) for w in wanted for name in pin.value.types[:1]
        )
    if pin.relation == "equals" and pin.number is not None:
        return str(pin.number) in wanted
    if pin.relation == "equals" and expected.partial and pin.holder in wanted:
        return True
    return pin.relation in texts.TEXT_RELATIONS and any(_names_constant(w, pin) for w in wanted)


def _names_constant(wanted: str, pin: Pin) -> bool:
    """The spec may give a constant by its name: `== errors.TOO_LARGE`."""
    if not re.fullmatch(r"[A-Z][A-Z0-9_]+", wanted):
        return False
    return bool(re.search(rf"(?:==|\bis|,) +[\w.]*\b{wanted}\b(?![\"' ])", pin.check.place.text))


def _number(expected: Expected, pin: Pin) -> bool:
    if pin.is_code and expected.unit and not pin.is_about(expected.about) and not pin.text:
        return False
    if pin.is_code and pin.number == 0 and pin.is_about("exit returncode"):
        return False
    if expected.bound and pin.relation in _BOUNDS[expected.bound] and pin.number is not None:
        return any(abs(pin.number - each) <= 1 for each in _figures(expected))
    if pin.relation == "call-count" and expected.unit != "items":
        return False
    if expected.seconds and pin.number is not None and (unit := _seconds_in_unit(pin)):
        return pin.relation == "equals" and math.isclose(
            pin.number * unit, expected.seconds, abs_tol=pin.value.tolerance * unit
        )
    itself = _has_figure(expected, pin) and not _is_a_mere_element(expected, pin)
    return itself or _size(expected, pin) in _figures(expected)


def _is_a_mere_element(expected: Expected, pin: Pin) -> bool:
    """The 2 of `== [1, 2, 3]` does not prove "2 results"."""
    if expected.unit != "items" or pin.parent is None or "list" not in pin.parent.types:
        return False
    named = name_stems(expected.about) & name_stems(" ".join((pin.fact.subject, *pin.names)))
    return not named and any(item != pin.value for _, item in pin.parent.items)


def _seconds_in_unit(pin: Pin) -> float:
    """Where the type or the name of a value gives its unit of time."""
    named = [size for unit, size in SECONDS.items() if pin.is_about(unit)]
    return 1 if "timedelta" in pin.value.types else named[0] if len(named) == 1 else 0


def _size(expected: Expected, pin: Pin) -> int | None:
    """To compare a whole list, or a whole text, is to assert its length."""
    value = pin.value
    counted = expected.unit == "items" or bool(name_stems(expected.about) & name_stems(_SIZE))
    if pin.relation == "falsy" and counted:
        return 0 if pin.actual.is_empty else None
    if pin.relation == "matches" and expected.unit == "length":
        repeats = re.findall(r"\{([0-9]+)}", pin.text or "")
        return int(repeats[0]) if len(repeats) == 1 else None
    if pin.relation != "equals" or value.partial:
        return None
    if pin.text is not None:
        if "line" in name_stems(expected.about):
            return len(pin.text.splitlines())
        return len(pin.text) if expected.unit == "length" or "length" in expected.about else None
    listed = value.kind == "sequence" or (value.kind == "mapping" and not pin.fact.of_mock)
    return len(value.items) if counted and listed else None


def _count(expected: Expected, pin: Pin) -> bool:
    an_argument = pin.fact.of_mock and pin.nested
    return not an_argument and _number(replace(expected, unit="items"), pin)


def _boolean(expected: Expected, pin: Pin) -> bool:
    if pin.relation in ("truthy", "falsy"):
        plain = pin.actual.is_bool or pin.actual.kind == "unknown"
        return plain and (pin.relation == "truthy") in expected.options
    return any(_is_scalar(pin, each) or _is_spelt(pin, each) for each in expected.options)


def _none(expected: Expected, pin: Pin) -> bool:
    return _is_scalar(pin, None) or _is_spelt(pin, None)


def _is_spelt(pin: Pin, constant: Scalar) -> bool:
    """As in asserted JSON text or printed output."""
    spellings = {None: "null|None", True: "[Tt]rue", False: "[Ff]alse"}.get(constant)  # type: ignore[arg-type]
    if not (spellings and pin.text and pin.relation in ("equals", "contains")):
        return False
    return bool(re.search(rf"(?:^|[:=] ?)(?:{spellings})\b", pin.text))


def _empty(expected: Expected, pin: Pin) -> bool:
    if pin.relation == "falsy":
        return pin.actual.kind == "unknown" or _is_nothing(expected, pin.actual, pin.is_length)
    if pin.relation == "truthy" or pin.value.is_bool:
        return pin.is_about("empty") and pin.value.scalar is not False
    if pin.relation != "equals":
        return False
    if None in expected.options and _none(expected, pin):
        return True
    sized = pin.is_length or pin.is_about(_SIZE)
    return _is_nothing(expected, pin.value, sized) or (pin.text or "").strip() in ("[]", "{}")


def _is_nothing(expected: Expected, value: Value, sized: bool) -> bool:
    shape = {"list": "sequence", "tuple": "sequence", "dict": "mapping", "string": "scalar"}
    fits = shape.get(expected.about, value.kind) == value.kind
    own = value.kind == "object" and not expected.about and value.own_truth
    return (value.is_empty and fits) or own or (sized and value.number == 0)


def _list(expected: Expected, pin: Pin) -> bool:
    if pin.relation != "equals" or pin.value.kind != "sequence":
        return False
    asserted: Sequence[Scalar] = [item.scalar for _, item in pin.value.items]
    if {"set", "frozenset"} & set(pin.value.types) or pin.fact.outermost == "sorted":
        return sorted(asserted, key=repr) == sorted(expected.items, key=repr)
    return tuple(asserted) == expected.items


def _type(expected: Expected, pin: Pin) -> bool:
    return pin.relation in ("type", "equals") and expected.options[0] in pin.value.types


_ASSERTS: dict[str, Callable[[Expected, Pin], bool]] = {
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


def _rules_out(expected: Expected, pin: Pin) -> bool:
    """By saying that the value is absent, or by pinning another in its place."""
    if denies(expected, pin) or pin.is_opaque:
        return not pin.is_opaque
    if expected.kind in ("none", "empty") and pin.relation in ("truthy", "above", "contains"):
        return not pin.is_code
    if expected.kind == "exit" and pin.relation in ("truthy", "above"):
        return pin.is_code or not pin.holder
    if pin.fact.every_key and expected.kind == "text":
        return not (pin.fact.computed or pin.value.partial or _shows(expected, pin))
    if pin.relation == "at-least":
        return expected.kind == "empty" and (pin.number or 0) >= 1
    if pin.relation != "equals" or asserts(expected, pin):
        return False
    if expected.kind in ("status", "exit"):
        return pin.number is not None and not pin.is_length and (pin.is_code or not pin.holder)
    if expected.kind != "text":
        return not pin.is_code and (expected.kind != "number" or pin.number is not None)
    return not pin.nested and _is_whole(expected, pin) and not _shows(expected, pin)


def _is_whole(expected: Expected, pin: Pin) -> bool:
    """Whether the pin is all of the thing that must not hold the text."""
    if pin.value.kind != "scalar":
        return not pin.value.partial and pin.value.kind in ("sequence", "mapping", "object")
    named = pin.is_about(f"{_WHOLE_OUTPUT} {expected.about} {expected.field}")
    return pin.text is not None and (named or not pin.holder)


def _shows(expected: Expected, pin: Pin) -> bool:
    def holds(value: Value, wanted: str) -> bool:
        if isinstance(value.scalar, str) and texts.mentions(value.scalar, wanted):
            return True
        return any(key == wanted or holds(item, wanted) for key, item in value.items)

    return any(holds(pin.value, str(option)) for option in expected.options)
