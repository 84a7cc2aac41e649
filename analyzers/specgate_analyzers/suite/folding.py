"""Works out operations on literals, so that `60 * 60` and `3600` are one term."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, product
from math import prod
from textwrap import dedent
from typing import Any

from specgate_analyzers.suite.terms import (
    UNKNOWN,
    Term,
    const,
    elements,
    entries,
    is_class,
    is_literal,
    is_number,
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
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": lambda base, power: float(base) ** power,
}
PURE: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (abs, int, len, max, min, round, sorted, sum)
} | {"textwrap.dedent": dedent, "reversed": lambda items: items[::-1]}
_TEXT_METHODS = frozenset(
    {"capitalize", "casefold", "count", "encode", "format", "join", "lower", "lstrip", "replace"}
    | {"rstrip", "split", "splitlines", "strip", "title", "upper"}
)


def operation(name: str, left: Term, right: Term) -> Term:
    first, second = left.value, right.value
    if name in _ARITHMETIC and left.op == right.op == "const" and is_number(first, second):
        with suppress(ArithmeticError):
            return const(_ARITHMETIC[name](first, second))
    if name == "Add" and (_is_text(left) or _is_text(right)):
        return text([left, right])
    if name == "Mult" and right.op == "const" and second in range(200):
        if left.op == "seq" and len(left.args) * second <= MOST_ELEMENTS:
            return sequence(left.args * second)
        if _is_text(left):
            return text([left] * second)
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
    parts = [each for part in parts for each in (part.args if part.op == "text" else (part,))]
    if all(part.op == "const" and isinstance(part.value, str | float | int) for part in parts):
        with suppress(ValueError):
            joined = "".join(str(part.value) for part in parts)
            if len(joined) < 100_000:
                return const(joined)
    kept = [part for part in parts if part != const("")]
    return Term("text", kept if len(kept) < 100 else [sequence(kept)])


def _is_text(term: Term) -> bool:
    return term.op == "text" or (term.op == "const" and isinstance(term.value, str))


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
    if function.op == "attr":
        return _known_method(function.args[0], function.value, args, keywords)
    if function.origin in PURE:
        return _worked_out(PURE[function.origin], args, keywords) or _length(function, args)
    if function.origin == "dict" and all(each.op == "dict" for each in args):
        given = {const(name): value for name, value in keywords.items()}
        return mapping(((entries(args[0]) if args else {}) | given).items())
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


def _length(function: Term, args: Sequence[Term]) -> Term | None:
    listed = elements(args[0]) if function.origin == "len" and args else None
    return None if listed is None else const(len(listed))


def _worked_out(
    function: Callable[..., Any], args: Sequence[Term], keywords: Mapping[str, Term]
) -> Term | None:
    if all(map(is_literal, (*args, *keywords.values()))):
        with suppress(TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
            named = {name: value_of(each) for name, each in keywords.items()}
            return _literal(function(*map(value_of, args), **named))
    return None


def _literal(value: object) -> Term:
    return sequence(map(_literal, value)) if isinstance(value, list | tuple) else const(value)


def _known_method(
    owner: Term, name: str, args: Sequence[Term], keywords: Mapping[str, Term]
) -> Term | None:
    if owner.op == "dict" and owner.args and not args:
        known = entries(owner)
        views = {"items": owner.args, "values": tuple(known.values())}
        if name == "keys":
            return unordered(known)
        return sequence(views[name]) if name in views else None
    if owner.op != "const" or not isinstance(owner.value, str) or name not in _TEXT_METHODS:
        return None
    filled = _filled(owner.value, "{}", args) if name == "format" and not keywords else None
    return filled or _worked_out(getattr(owner.value, name), args, keywords)


def _filled(template: str, hole: str, values: Sequence[Term]) -> Term | None:
    first, *pieces = template.split(hole)
    if len(pieces) != len(values):
        return None
    pairs = zip(values, map(const, pieces), strict=True)
    return text([const(first), *(part for pair in pairs for part in pair)])


def _is_instance(value: Term, kind: Term) -> Term | None:
    """A row's plain value often decides which branch of a test checks it."""
    if is_class(value) and kind.origin == "type":
        return const(True)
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
        if UNKNOWN not in bounds and len(numbers := range(*bounds)) <= 400:
            return sequence(map(const, numbers))
    return None
