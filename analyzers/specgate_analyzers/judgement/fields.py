"""Whether a field that the spec names is asserted by its value."""

import re
from collections.abc import Sequence

from specgate_analyzers.judgement.assertions import Asserted
from specgate_analyzers.language.stems import content_stems, name_stems
from specgate_analyzers.promises.model import Expected, Outcome

_BY_VALUE = ("equals", "contains", "starts", "ends", "matches", "one-of")


def field_assertions(
    expected: Expected, outcome: Outcome, assertions: Sequence[Asserted]
) -> list[Asserted]:
    wanted = name_stems(expected.field)
    if expected.given_as == "wildcard":  # the field must be there, whatever it holds
        present = [each for each in assertions if _is_there(expected.field, each)]
        if present:
            return present
    named = [
        each
        for each in assertions
        if _checks_a_value(each) and not _is_copied(expected.field, each)
        if _is_collected(expected.field, each)
        or any(name_stems(name) == wanted for name in (*each.names, *each.labels))
        or _renders(expected.field, each)
        or is_worded_like(expected, outcome, each)
    ]
    fields = {value.field for value in outcome.values if value.kind == "field"}
    return named or [each for each in assertions if _gives_by_position(fields, each)]


def is_worded_like(expected: Expected, outcome: Outcome, assertion: Asserted) -> bool:
    """Whether a name shares a word with a field in prose, as `admin_id` with "admin identifier"."""
    if expected.given_as != "prose":
        return False
    own = content_stems(expected.field)
    others = (each for each in outcome.values if each.given_as == "prose" and each != expected)
    # "date" does not tell a start date from an end date.
    telling = own.difference(*(content_stems(each.field) for each in others)) or own
    return any(telling & name_stems(name) for name in (*assertion.labels, *assertion.fact.fields))


def _is_there(field: str, assertion: Asserted) -> bool:
    in_parent = assertion.relation == "equals" and any(
        key == field for key, _ in assertion.value.items
    )
    listed = assertion.text == field and assertion.relation not in ("lacks", "differs")
    return in_parent or listed or field in assertion.names


def _checks_a_value(assertion: Asserted) -> bool:
    if assertion.relation in ("truthy", "falsy"):
        return assertion.actual.is_bool or assertion.actual.is_empty
    return (
        assertion.relation in _BY_VALUE
        and not assertion.is_length
        and (assertion.check.strength == "sound" or assertion.nested)
    )


def _is_copied(field: str, assertion: Asserted) -> bool:
    """As in `row == {"id": row["id"]}`, which any id passes."""
    key = rf"[\"']{re.escape(field)}[\"']"
    copy = re.search(rf"{key}: ([\w.()]+)\[{key}]", assertion.check.place.text)
    return bool(copy and f"{copy[1]} ==" in assertion.check.place.text)


def _is_collected(field: str, assertion: Asserted) -> bool:
    """As in `[row["id"] for row in rows] == [1, 2]`."""
    return field in assertion.fact.collected


def _renders(field: str, assertion: Asserted) -> bool:
    """As in `"title=Emma"`, or in JSON text."""
    labelled = rf"(?i)\b{re.escape(field)}[\"']? ?[:=] ?[\"']?[\w\[{{-]"
    return bool(assertion.text and re.search(labelled, assertion.text))


def _gives_by_position(fields: set[str], assertion: Asserted) -> bool:
    """A call's positional arguments, or a tuple, with a value for each of the fields."""
    items = assertion.value.items
    ordered = "tuple" in assertion.value.types or (assertion.fact.of_mock and not assertion.nested)
    if assertion.relation != "equals" or not ordered or len(items) < len(fields):
        return False
    loose = any(item.kind == "any" or item.scalar in fields for _, item in items)
    plain = all(key.isdigit() and item.kind not in ("mapping", "object") for key, item in items)
    return plain and not loose
