"""What a matcher of hamcrest or dirty-equals asks of a value, read from its fields."""

from dataclasses import replace

from specgate_analyzers.checks.model import Value
from specgate_analyzers.python.relations import Relation

# The relation is None where we cannot read the matcher, and must take it to be exact.
Demand = tuple[Relation | None, Value]

ANYTHING = Value("any")
_NONE = Value("scalar", None, ("NoneType", "object"))
_UNREAD: list[Demand] = [(None, Value())]
_BY_CLASS: dict[str, Demand] = {
    "IsAnything": ("equals", ANYTHING),
    "AnyThing": ("equals", ANYTHING),
    "IsEmpty": ("falsy", Value()),
    "IsFalseLike": ("falsy", Value()),
    "IsTrueLike": ("truthy", Value()),
}
# By the name of a field, or by the class and that name.
_BY_FIELD: dict[str, Relation] = {
    "exactly": "equals",
    "expected_type": "type",
    "regex": "matches",
    "gt": "above",
    "ge": "at-least",
    "lt": "below",
    "le": "at-most",
    "IsIn.sequence": "one-of",
    "IsOneOf.expected_values": "one-of",
    "StringContains.substring": "contains",
    "StringStartsWith.substring": "starts",
    "StringEndsWith.substring": "ends",
    "StringMatchesPattern.pattern": "matches",
    "IsSequenceContaining.element_matcher": "contains",
    "IsDictContainingKey.key_matcher": "has-key",
}
_ORDERS: dict[object, Relation] = {
    "greater than": "above",
    "greater than or equal to": "at-least",
    "less than": "below",
    "less than or equal to": "at-most",
}
_OPPOSITES: dict[object, Relation] = {"equals": "differs", "falsy": "truthy", "contains": "lacks"}


def is_matcher(value: Value) -> bool:
    return "DirtyEquals" in value.types or "SelfDescribing" in value.types


def demands_of(matcher: Value) -> list[Demand]:
    name, fields = matcher.types[0], dict(matcher.items)
    if name in _BY_CLASS:
        return [_BY_CLASS[name]]
    if matcher.partial:
        return _UNREAD
    if name in ("IsEqual", "IsSame", "IsNone"):
        return [("equals", fields.get("object", _NONE))]
    if name in ("Is", "DescribedAs"):
        return demands_of(fields["matcher"])
    if name == "AllOf":
        return [demand for each in fields["matchers"].options for demand in _of_part(each)]
    if name == "IsNot":
        (relation, wanted), *others = _of_part(fields["matcher"])
        return _UNREAD if others else [(_OPPOSITES.get(relation), wanted)]
    if name == "OrderingComparison":
        return [(_ORDERS.get(fields["comparison_description"].scalar), fields["value"])]
    if name == "HasLength":
        (relation, wanted), *_ = _of_part(fields["len_matcher"])
        return [("truthy", Value())] if (relation, wanted.number) == ("above", 0) else _UNREAD
    return _by_fields(matcher)


def _by_fields(matcher: Value) -> list[Demand]:
    name, fields = matcher.types[0], dict(matcher.items)
    if near := fields.get("approx") or (name == "IsCloseTo" and fields["value"]):
        tolerance = matcher.item("delta").number or abs(near.number or 0) / 100
        return [("equals", replace(near, tolerance=tolerance))]
    if entries := _entries(matcher):
        return [("equals", resolved(Value("mapping", types=("dict", "object"), items=entries)))]
    named = ((_BY_FIELD.get(key) or _BY_FIELD.get(f"{name}.{key}"), v) for key, v in matcher.items)
    if found := [(relation, resolved(value)) for relation, value in named if relation]:
        return [*found]
    if "DirtyEquals" not in matcher.types or any(map(_is_given, fields.values())):
        return _UNREAD
    # It was given nothing to compare with, as with `IsInt` or `IsPartialDict()`.
    kind = name.removeprefix("Is").lower()
    return [("type", Value("class", types=("dict" if kind.endswith("dict") else kind,)))]


def resolved(value: Value) -> Value:
    """With each matcher inside it replaced by the value that it pins, or by a wildcard."""
    if not is_matcher(value):
        items = tuple((key, resolved(part)) for key, part in value.items)
        return replace(value, items=items) if items else value
    (relation, wanted), *others = demands_of(value)
    if relation == "equals":
        return wanted
    vague = relation in ("type", "truthy") or (relation == "differs" and wanted.is_none)
    return ANYTHING if vague and not others else Value("object")


def _of_part(value: Value) -> list[Demand]:
    return demands_of(value) if is_matcher(value) else _UNREAD


def _entries(matcher: Value) -> tuple[tuple[str, Value], ...]:
    """The keys or attributes that it lists, each with what it must hold."""
    fields = dict(matcher.items)
    if "value_matcher" in fields and (
        key := fields.get("property_name") or fields.get("key_matcher")
    ):
        return ((str(resolved(key).scalar), fields["value_matcher"]),)
    if pairs := matcher.item("value_matchers").items:
        return tuple((str(pair.item("0").scalar), pair.item("1")) for _, pair in pairs)
    listed = fields.get("expected_values") or matcher.item("expected_attrs")
    return listed.items if listed.kind == "mapping" else ()


def _is_given(value: Value) -> bool:
    """Unlike the flags and empty defaults that every matcher of its class has."""
    return not (value.is_bool or value.is_empty or value.scalar == 0)
