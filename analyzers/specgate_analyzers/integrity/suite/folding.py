"""Works out operations on literals, so that `60 * 60` and `3600` are one term."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, product
from math import prod
from typing import Any

from specgate_analyzers.integrity.suite.terms import (
    UNKNOWN,
    Term,
    const,
    elements,
    entries,
    mapping,
    sequence,
    unordered,
    value_of,
)

MOST_ELEMENTS = 5000
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
}


def operation(name: str, left: Term, right: Term) -> Term:
    first, second = left.value, right.value
    if left.op == right.op == "const":
        if name in _ARITHMETIC and _is_small_number(first) and _is_small_number(second):
            with suppress(ArithmeticError):
                return const(_ARITHMETIC[name](first, second))
        if name == "Add" and isinstance(first, str) and isinstance(second, str):
            return text([left, right])
    both = left.args + right.args
    if name == "Add" and left.op == right.op == "seq" and len(both) <= MOST_ELEMENTS:
        return sequence(both)
    if name == "BitOr" and left.op == right.op == "dict":
        return mapping((entries(left) | entries(right)).items())
    if name == "Mod" and isinstance(first, str) and left.op == "const":
        return _filled(first.replace("%d", "%s"), "%s", elements(right) or (right,)) or Term(
            name, [left, right]
        )
    return Term(name, [left, right])


def text(parts: Sequence[Term]) -> Term:
    """The parts of an f-string, joined."""
    if all(part.op == "const" and isinstance(part.value, str | float | int) for part in parts):
        with suppress(ValueError):
            joined = "".join(str(part.value) for part in parts)
            if len(joined) < 100_000:
                return const(joined)
    return Term("text", (part for part in parts if part != const("")))


def item(owner: Term, index: Term) -> Term:
    if owner.op == "dict" and index in (known := entries(owner)):
        return known[index]
    if owner.op == "seq" and (items := elements(owner)):
        with suppress(TypeError, IndexError, ValueError):
            if index.op == "Slice":
                return sequence(items[slice(*map(value_of, index.args))])
            return items[operator.index(value_of(index))]
    return Term("item", [owner, index])


def record_field(record: Term, name: str) -> Term | None:
    """A field of what `namedtuple(...)(...)` or `SimpleNamespace(...)` built."""
    maker = record.args[0] if record.op == "call" else record
    if not maker.calls("namedtuple"):
        return record.keywords.get(name) if maker.name == "SimpleNamespace" else None
    declared = value_of(maker.argument(1, "field_names") or maker)
    names = declared.replace(",", " ").split() if isinstance(declared, str) else declared
    known = isinstance(names, list | tuple) and name in names
    return record.argument(names.index(name), name) if known else None


def known_call(function: Term, args: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
    """The result of a built-in function or method on literals; None for any other call."""
    if function.op == "attr" and not keywords:
        return _known_method(function.args[0], function.value, args)
    if function.origin == "dict" and not args:
        return mapping((const(name), value) for name, value in keywords.items())
    if keywords or function.op != "ref":
        return None
    if function.origin == "isinstance" and len(args) == 2:
        return _is_instance(*args)
    if function.origin == "range":
        return _range([value_of(each) for each in args])
    lists = [items for each in args if (items := elements(each)) is not None]
    if not args and function.origin in ("list", "tuple", "set"):
        lists = [()]
    elif not args or len(lists) != len(args):
        return None
    return _of_lists(function.origin, lists)


def _of_lists(function: str, lists: list[tuple[Term, ...]]) -> Term | None:
    if function in ("list", "tuple"):
        return sequence(lists[0])
    if function in ("set", "frozenset"):
        return unordered(lists[0])
    if function == "itertools.chain":
        return sequence(chain(*lists))
    if function == "itertools.product" and prod(map(len, lists)) <= MOST_ELEMENTS:
        return sequence(map(sequence, product(*lists)))
    if function == "zip":
        return sequence(map(sequence, zip(*lists, strict=False)))
    if function == "enumerate":
        return sequence(sequence([const(n), each]) for n, each in enumerate(lists[0]))
    return None


def _known_method(owner: Term, name: str, args: Sequence[Term]) -> Term | None:
    if owner.op == "dict" and owner.args and not args:
        known = entries(owner)
        views = {"items": owner.args, "keys": tuple(known), "values": tuple(known.values())}
        return sequence(views[name]) if name in views else None
    if owner.op == "const" and isinstance(owner.value, str) and name == "format":
        return _filled(owner.value, "{}", args)
    return None


def _filled(template: str, hole: str, values: Sequence[Term]) -> Term | None:
    first, *pieces = template.split(hole)
    if len(pieces) != len(values):
        return None
    pairs = zip(values, map(const, pieces), strict=True)
    return text([const(first), *(part for pair in pairs for part in pair)])


def _is_instance(value: Term, kind: Term) -> Term | None:
    """A row's plain value often decides which branch of a test checks it."""
    if value.op == "call" and value.args[0].origin == "re.compile":
        return const(kind.name == "Pattern")
    if (
        value.op != "const"
        or kind.op != "ref"
        or kind.origin.startswith(("numbers", "collections"))
    ):
        return None
    return const(any(each.__name__ == kind.name for each in type(value.value).__mro__))


def _range(bounds: list[Any]) -> Term | None:
    with suppress(TypeError, ValueError, OverflowError):
        if UNKNOWN not in bounds and len(numbers := range(*bounds)) <= 100:
            return sequence(map(const, numbers))
    return None


def _is_small_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e100
