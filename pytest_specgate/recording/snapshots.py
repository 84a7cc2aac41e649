"""Copies what a value holds without running any of its code and without keeping it alive.

Nothing here uses `isinstance`, `getattr`, `==`, `hash` or `repr` on the value or its class, since
each can be overridden. Everything is read through the descriptors of Python's own types.
"""

import datetime
import decimal
import enum
import fractions
import pathlib
import re
import uuid

# Bound now, so that a test's mock of a builtin neither sees nor steers us.
from builtins import abs, id, issubclass, len, max, repr, sorted, str, type, zip  # noqa: UP029
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from itertools import count, islice
from opcode import opname
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, SimpleNamespace
from typing import Any, NamedTuple
from weakref import ref

from specgate_analyzers.checks.trace import RawValue

DEEPEST = 6
SHORT_TEXT = 200  # copied whatever room is left
UNKNOWN: RawValue = ("unknown", None, (), ())

mro_of: Callable[[type], tuple[type, ...]] = type.__dict__["__mro__"].__get__
namespace_of: Callable[[type], Mapping[str, Any]] = type.__dict__["__dict__"].__get__
_raw_name, _raw_module = (type.__dict__[each].__get__ for each in ("__name__", "__module__"))
plain_text: Callable[[str], str] = str.__str__  # `marshal` refuses a subclass
_STR, _INT, _FLOAT, _TUPLE, _dict_items = str, int, float, tuple, dict.items


class Shape(NamedTuple):
    """How to read the instances of one class. It must not refer to the class."""

    read: Callable[["_Copy", Any, "Shape"], RawValue]
    types: tuple[str, ...]
    compared: tuple[str, ...]  # the names that its `__eq__` reads
    own_truth: bool
    watch: object


_shapes: dict[int, Shape] = {}


def snapshot(value: object, most_parts: int = 20, most_characters: int = 2000) -> RawValue:
    try:
        shape = shape_of(type(value))
        return shape.read(_Copy(most_parts, most_characters), value, shape)
    except Exception:  # such as a container that another thread is changing
        return UNKNOWN


def shape_of(cls: type) -> Shape:
    key = id(cls)
    if (shape := _shapes.get(key)) is None:
        equality = class_attribute(cls, "__eq__")
        compared = equality.__code__.co_names if type(equality) is FunctionType else ()
        shape = _shapes[key] = Shape(
            _reader(cls),
            (*(name_of(base) for base in mro_of(cls)),),
            () if "__dict__" in compared else compared,
            type(class_attribute(cls, "__bool__")) is FunctionType,
            ref(cls, lambda _, forget=_shapes.pop: forget(key, None)),  # type: ignore[misc]
        )
    return shape


def name_of(cls: type) -> str:
    return plain_text(_raw_name(cls))


def module_of(cls: type) -> str:
    try:
        return plain_text(_raw_module(cls))
    except (AttributeError, TypeError):  # a class need not have one, and it need not be text
        return ""


def class_attribute(cls: type, name: str) -> Any:
    for base in mro_of(cls):
        if name in namespace_of(base):
            return namespace_of(base)[name]
    return None


def attributes(value: object) -> dict[str, Any]:
    """What an object stores in its `__dict__` and its slots."""
    found: dict[str, Any] = {}
    for base in mro_of(type(value))[:-1]:
        namespace = namespace_of(base)
        storage = namespace.get("__dict__")
        # A proxy written in C has a `__dict__` of its own making, which may wake its target.
        plain = type(storage) is GetSetDescriptorType and "instance var" in (storage.__doc__ or "")
        if plain or base is BaseException or base is SimpleNamespace:
            found.update(_dict_items(namespace["__dict__"].__get__(value)))
        if "__slots__" in namespace or base is SystemExit or base is OSError:
            found.update(_slots(value, namespace))
    return found


def _slots(value: object, namespace: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    for name, slot in namespace.items():
        if type(slot) is MemberDescriptorType:
            try:
                yield name, slot.__get__(value)
            except AttributeError:
                continue


class _Copy:
    def __init__(self, room: int, characters: int) -> None:
        self.room, self.characters = room, characters
        self.depth = 0

    def of(self, value: object) -> RawValue:
        shape = shape_of(type(value))
        return shape.read(self, value, shape)

    def parts(self, kind: str, shape: Shape, pairs: Iterable[tuple[Any, Any]]) -> RawValue:
        # A first part that is large must leave room for those after it.
        room = 0 if self.depth >= DEEPEST else max(self.room, 0)
        taken = [*islice(pairs, room + 1)]
        self.room -= len(taken)
        self.depth += 1
        items = (*[(self.name(key), self.of(part)) for key, part in taken[:room]],)
        self.depth -= 1
        return (kind, None, shape.types, items, 0.0, len(taken) > room, shape.own_truth)

    def fits(self, length: int) -> bool:
        """Whether there is room for a text, which then takes it up."""
        if length > max(self.characters, SHORT_TEXT):
            return False
        self.characters -= length
        return True

    def name(self, key: object) -> str:
        if type(key) is _INT:
            return f"{key}"
        scalar = self.of(key)[1]
        return "?" if scalar is None and key is not None else f"{scalar}"


_Reader = Callable[[_Copy, Any, Shape], RawValue]


def _scalar(convert: Callable[[Any], Any]) -> _Reader:
    def read(copy: _Copy, value: Any, shape: Shape) -> RawValue:
        scalar = convert(value)
        long_text = type(scalar) is _STR and not copy.fits(len(scalar))
        if long_text or (type(scalar) is _INT and scalar.bit_length() > 1000):
            return ("unknown", None, shape.types, ())
        return ("scalar", scalar, shape.types, ())

    return read


def _sequence(walk: Callable[[Any], Iterable[Any]]) -> _Reader:
    return lambda copy, value, shape: copy.parts("sequence", shape, zip(count(), walk(value)))


def _unordered(walk: Callable[[Any], Iterable[Any]]) -> _Reader:
    def read(copy: _Copy, value: Any, shape: Shape) -> RawValue:
        kind, scalar, types, items, *rest = _sequence(walk)(copy, value, shape)
        ordered = sorted([part for _, part in items], key=repr)
        items = (*[(f"{n}", part) for n, part in zip(count(), ordered)],)
        return (kind, scalar, types, items, *rest)

    return read


def _tuple(copy: _Copy, value: Any, shape: Shape, walk: Any = tuple.__iter__) -> RawValue:
    if shape.types[0] == "_Call":
        *_, positional, named = walk(value)
        return copy.parts("mapping", shape, [*zip(count(), walk(positional)), *_dict_items(named)])
    fields = class_attribute(type(value), "_fields")
    names = fields if type(fields) is _TUPLE else count()
    return copy.parts("sequence", shape, zip(names, walk(value), strict=False))


def _mapping(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    return copy.parts("mapping", shape, _dict_items(value))


def _object(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    stored = attributes(value)
    if issubclass(type(value), BaseException):
        stored["args"] = BaseException.__dict__["args"].__get__(value)
    # Equality pins only the fields that it looks at.
    names = [name for name in stored if name in shape.compared] or stored
    return copy.parts("object", shape, [(n, stored[n]) for n in names if n[:2] != "__"])


def _opaque(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    return ("object", None, shape.types, ())


def _class(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    return ("class", None, shape_of(value).types, ())


def _enum(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    stored = attributes(value)
    name = ("name", copy.of(stored.get("_name_")))
    return ("object", copy.of(stored.get("_value_"))[1], shape.types, (name,))


def _approximate(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    stored = attributes(value)
    relative, absolute = copy.of(stored["rel"])[1], copy.of(stored["abs"])[1]
    if relative is None:
        relative = 1e-6 if absolute is None else 0.0

    def loosened(raw: RawValue) -> RawValue:
        kind, scalar, types, items = raw[:4]
        numeric = type(scalar) is _INT or type(scalar) is _FLOAT
        margin = max(relative * abs(scalar), absolute or 1e-12) if numeric else 0.0
        return (kind, scalar, types, (*[(k, loosened(v)) for k, v in items],), margin, *raw[5:])

    return loosened(copy.of(stored["expected"]))


def _numpy(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    if value.size > copy.room or value.dtype.hasobject:
        return ("sequence", None, shape.types, (), 0.0, True)
    plain = value.tolist()
    return UNKNOWN if type(plain) is type(value) else copy.of(plain)


def _moment(
    value: Any, day: Any = datetime.date.isoformat, time: Any = datetime.datetime.time
) -> str:
    return f"{day(value)}T{time(value).isoformat()}"


def _fraction(value: Any) -> Any:
    stored = attributes(value)
    return stored["_numerator"] / stored["_denominator"]


def _path(value: Any) -> str:
    stored = attributes(value)
    parts = stored.get("_raw_paths") or stored.get("_parts") or ()
    return "/".join(parts).replace("\\", "/").replace("//", "/")


def _uuid(value: Any) -> str:
    digits = f"{attributes(value)['int']:032x}"
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def _bytes(copy: _Copy, value: Any, shape: Shape, cls: Any = bytes) -> RawValue:
    if not copy.fits(cls.__len__(value)):
        return ("unknown", None, shape.types, ())
    return ("scalar", cls.decode(value, "utf-8", "replace"), shape.types, ())


def _anything(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    return ("any", None, shape.types, ())


def _matcher(copy: _Copy, value: Any, shape: Shape) -> RawValue:
    """What it was given to match, which `checks.matchers` reads."""
    given = [(n, part) for n, part in attributes(value).items() if n[0] != "_" and part is not None]
    copy.room += len(given)
    return copy.parts("object", shape, given)


def _is_always_true(equality: Any) -> bool:
    """Whether an `__eq__` can answer True, and never looks at what it is compared with."""
    if type(equality) is not FunctionType:
        return False
    code = equality.__code__
    if code.co_cellvars or code.co_argcount != 2 or not [c for c in code.co_consts if c is True]:
        return False
    for operation, argument in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        # From Python 3.13 on, one instruction may name two variables, in four bits each.
        if "FAST" in opname[operation] and 1 in (argument >> 4, argument & 15):
            return False
    return True


_READERS: tuple[tuple[type, _Reader], ...] = (
    (enum.Enum, _enum),
    (type(None), _scalar(lambda value: value)),
    (bool, _scalar(lambda value: value)),
    (int, _scalar(int.__int__)),
    (float, _scalar(float.__float__)),
    (str, _scalar(plain_text)),
    (bytes, _bytes),
    (decimal.Decimal, _scalar(decimal.Decimal.__float__)),
    (fractions.Fraction, _scalar(_fraction)),
    (datetime.timedelta, _scalar(datetime.timedelta.total_seconds)),
    (datetime.datetime, _scalar(_moment)),
    (datetime.date, _scalar(datetime.date.isoformat)),
    (pathlib.PurePath, _scalar(_path)),
    (uuid.UUID, _scalar(_uuid)),
    (re.Pattern, _scalar(lambda pattern: snapshot(pattern.pattern)[1])),
    (type, _class),
    (dict, _mapping),
    (tuple, _tuple),
    (list, _sequence(list.__iter__)),
    (deque, _sequence(deque.__iter__)),
    (type({}.values()), _sequence(iter)),
    (type({}.keys()), _sequence(iter)),
    (set, _unordered(set.__iter__)),
    (frozenset, _unordered(frozenset.__iter__)),
)
# By name, since these libraries may be absent, and a project may use the `mock` backport.
_LIBRARY_READERS: dict[tuple[str, str], _Reader] = {
    ("selfdescribing", "SelfDescribing"): _matcher,
    ("_base", "DirtyEquals"): _matcher,
    ("mock", "NonCallableMock"): _opaque,
    ("python_api", "ApproxBase"): _approximate,
    ("pytest", "Approx"): _approximate,
    ("case", "TestCase"): _opaque,
}


def _reader(cls: type) -> _Reader:
    bases = mro_of(cls)
    if module_of(cls) == "numpy" and name_of(bases[-2]) in ("ndarray", "generic"):
        return _numpy
    for base in bases:
        if reader := _LIBRARY_READERS.get((module_of(base).rpartition(".")[2], name_of(base))):
            return reader
    if _is_always_true(class_attribute(cls, "__eq__")):
        return _anything  # such as `mock.ANY`
    for known, reader in _READERS:
        # Not `issubclass`: a class that was only registered with an ABC has another layout.
        if [base for base in bases if base is known]:
            return reader
    return _object
