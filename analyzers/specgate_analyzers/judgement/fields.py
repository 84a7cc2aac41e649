"""Whether a field that the spec names is asserted by its value."""

import re
from collections.abc import Sequence

from specgate_analyzers.judgement.pins import Pin
from specgate_analyzers.language.stems import content_stems, name_stems
from specgate_analyzers.promises.model import Expected, Outcome

_BY_VALUE = ("equals", "contains", "starts", "ends", "matches", "one-of")


def field_pins(expected: Expected, outcome: Outcome, pins: Sequence[Pin]) -> list[Pin]:
    wanted = name_stems(expected.field)
    if expected.given_as == "wildcard":  # the field must be there, whatever it holds
        present = [pin for pin in pins if _is_there(expected.field, pin)]
        if present:
            return present
    named = [
        pin
        for pin in pins
        if _pins_a_value(pin) and not _is_copied(expected.field, pin)
        if _is_collected(expected.field, pin)
        or any(name_stems(name) == wanted for name in (*pin.names, *pin.labels))
        or _renders(expected.field, pin)
        or is_worded_like(expected, outcome, pin)
    ]
    fields = {value.field for value in outcome.values if value.kind == "field"}
    return named or [pin for pin in pins if _gives_by_position(fields, pin)]


def is_worded_like(expected: Expected, outcome: Outcome, pin: Pin) -> bool:
    """Whether a name shares a word with a field in prose, as `admin_id` with "admin identifier"."""
    if expected.given_as != "prose":
        return False
    own = content_stems(expected.field)
    others = (each for each in outcome.values if each.given_as == "prose" and each != expected)
    # "date" does not tell a start date from an end date.
    telling = own.difference(*(content_stems(each.field) for each in others)) or own
    return any(telling & name_stems(name) for name in (*pin.labels, *pin.fact.fields))


def _is_there(field: str, pin: Pin) -> bool:
    in_parent = pin.relation == "equals" and any(key == field for key, _ in pin.value.items)
    listed = pin.text == field and pin.relation not in ("lacks", "differs")
    return in_parent or listed or field in pin.names


def _pins_a_value(pin: Pin) -> bool:
    if pin.relation in ("truthy", "falsy"):
        return pin.actual.is_bool or pin.actual.is_empty
    return (
        pin.relation in _BY_VALUE
        and not pin.is_length
        and (pin.check.strength == "sound" or pin.nested)
    )


def _is_copied(field: str, pin: Pin) -> bool:
    """As in `row == {"id": row["id"]}`, which any id passes."""
    key = rf"[\"']{re.escape(field)}[\"']"
    copy = re.search(rf"{key}: ([\w.()]+)\[{key}]", pin.check.place.text)
    return bool(copy and f"{copy[1]} ==" in pin.check.place.text)


def _is_collected(field: str, pin: Pin) -> bool:
    """As in `[row["id"] for row in rows] == [1, 2]`."""
    element, found, _ = pin.fact.subject.partition(" for ")
    return bool(found and re.search(rf"[.\"']{re.escape(field)}\b", element))


def _renders(field: str, pin: Pin) -> bool:
    """As in `"title=Emma"`, or in JSON text."""
    labelled = rf"(?i)\b{re.escape(field)}[\"']? ?[:=] ?[\"']?[\w\[{{-]"
    return bool(pin.text and re.search(labelled, pin.text))


def _gives_by_position(fields: set[str], pin: Pin) -> bool:
    """A call's positional arguments, or a tuple, with a value for each of the fields."""
    items = pin.value.items
    ordered = "tuple" in pin.value.types or (pin.fact.of_mock and not pin.nested)
    if pin.relation != "equals" or not ordered or len(items) < len(fields):
        return False
    loose = any(item.kind == "any" or item.scalar in fields for _, item in items)
    plain = all(key.isdigit() and item.kind not in ("mapping", "object") for key, item in items)
    return plain and not loose
