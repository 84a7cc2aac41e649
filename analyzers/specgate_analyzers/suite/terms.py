"""Expressions with every local name written out, so that equal meaning gives an equal term."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from hashlib import blake2b
from http import HTTPStatus
from typing import Any

UNKNOWN: Any = object()
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Is": operator.eq,
    "IsNot": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": lambda part, whole: part in whole,
    "NotIn": lambda part, whole: part not in whole,
}
CONTAINERS = ("seq", "set", "dict")


class Term:
    """An operation on terms. Its digest stands for it, so comparing costs the same at any size."""

    __slots__ = ("args", "key", "op", "origin", "value")

    def __init__(self, op: str, args: Iterable[Term] = (), value: Any = None, origin: str = ""):
        self.op, self.args, self.value = op, tuple(args), value
        self.origin = origin  # the dotted path of an import; moving code changes it
        text = hex(value) if type(value) is int else ascii(value)
        content = f"{op} {text} ".encode() + b"".join(each.key for each in self.args)
        self.key: bytes = blake2b(content, digest_size=12).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def name(self) -> str:
        """The last name of a reference or attribute, or of what a call calls."""
        if self.op == "call":
            return "" if self.args[0].op == "call" else self.args[0].name
        return self.value.rpartition(".")[2] if self.op in ("ref", "attr") else ""

    @property
    def positional(self) -> tuple[Term, ...]:
        return tuple(each for each in self.args[1:] if each.op != "keyword")

    @property
    def keywords(self) -> dict[str, Term]:
        return {each.value: each.args[0] for each in self.args if each.op == "keyword"}

    def calls(self, *names: str) -> bool:
        return self.op == "call" and self.name in names

    def argument(self, position: int, keyword: str) -> Term | None:
        given = self.positional
        return given[position] if position < len(given) else self.keywords.get(keyword)


def const(value: object) -> Term:
    whole = isinstance(value, float) and value.is_integer()
    return Term("const", value=int(value) if isinstance(value, float) and whole else value)


NONE, TRUE, FALSE = const(None), const(True), const(False)


def ref(dotted: str) -> Term:
    """An imported or built-in name, less its module: `import a` and `from a import b` agree."""
    *_, parent, name = "", *dotted.split(".")
    if parent == "HTTPStatus" and name in HTTPStatus.__members__:
        return const(HTTPStatus[name].value)
    if status := re.match(r"HTTP_(\d{3})_", name):
        return const(int(status[1]))
    return Term("ref", value=f"{parent}.{name}" if parent[:1].isupper() else name, origin=dotted)


def attribute(owner: Term, name: str) -> Term:
    return ref(f"{owner.origin}.{name}") if owner.op == "ref" else Term("attr", [owner], name)


def call(function: Term, args: Iterable[Term], keywords: Mapping[str, Term] | None = None) -> Term:
    named = (Term("keyword", [value], name) for name, value in sorted((keywords or {}).items()))
    return Term("call", [function, *args, *named])


def compare(left: Term, how: str, right: Term) -> Term:
    return Term("compare", [left, right], how)


def negation(term: Term) -> Term:
    return term.args[0] if term.op == "not" else Term("not", [term])


def sequence(items: Iterable[Term]) -> Term:
    return Term("seq", items)


def unordered(items: Iterable[Term]) -> Term:
    return Term("set", sorted(set(items), key=lambda each: each.key))


def mapping(pairs: Iterable[tuple[Term, Term]]) -> Term:
    ordered = sorted(dict(pairs).items(), key=lambda pair: pair[0].key)
    return Term("dict", map(sequence, ordered))


def entries(term: Term) -> dict[Term, Term]:
    return {pair.args[0]: pair.args[1] for pair in term.args}


def elements(term: Term) -> tuple[Term, ...] | None:
    """What a loop over the term would give, where the source spells that out."""
    if term.op == "dict":
        return tuple(entries(term))
    if term.op in CONTAINERS and all(each.op != "Starred" for each in term.args):
        return term.args
    return None


def walk(*terms: Term) -> Iterator[Term]:
    """Each distinct term within these, once."""
    waiting, seen = list(terms), set()
    while waiting:
        if (term := waiting.pop()) not in seen:
            seen.add(term)
            yield term
            waiting.extend(term.args)


def substituted(term: Term, old: Term, new: Term) -> Term:
    if term == old or old not in walk(term):
        return new if term == old else term
    return Term(term.op, (substituted(each, old, new) for each in term.args), term.value)


def constants(*terms: Term) -> set[Term]:
    return {each for each in walk(*terms) if each.op == "const" and each != NONE}


def is_literal(term: Term) -> bool:
    return all(each.op == "const" or each.op in CONTAINERS for each in walk(term))


def is_number(*values: object) -> bool:
    """Whether all are numbers, and small enough to reckon with."""
    return all(isinstance(each, int | float) and abs(each) < 1e100 for each in values)


def value_of(term: Term, known: Mapping[str, object] | None = None) -> Any:
    """The Python value of a literal or of a plain condition on literals; else UNKNOWN."""
    if term.op == "const":
        return term.value
    if term.op == "ref":
        return (known or {}).get(term.origin, UNKNOWN)
    if term.calls("Decimal", "timedelta"):
        return _amount(term)
    if term.op not in (*CONTAINERS, "compare", "not", "and", "or"):
        return UNKNOWN
    parts = [value_of(each, known) for each in term.args]
    if term.op in ("and", "or"):
        decisive = term.op == "or"
        if any(part is not UNKNOWN and bool(part) == decisive for part in parts):
            return decisive
        return UNKNOWN if any(part is UNKNOWN for part in parts) else not decisive
    if any(part is UNKNOWN for part in parts):
        return UNKNOWN
    try:
        if term.op == "compare":
            return COMPARISONS[term.value](*parts)
        if term.op == "not":
            return not parts[0]
        return dict(parts) if term.op == "dict" else tuple(parts)
    except TypeError:
        return UNKNOWN


def _amount(term: Term) -> Any:
    args = [value_of(each) for each in term.positional]
    with suppress(TypeError, ValueError, OverflowError):
        if term.name == "Decimal":
            return float(*args)
        named = {name: value_of(each) for name, each in term.keywords.items()}
        return timedelta(*args, **named).total_seconds()
    return UNKNOWN


def truth(term: Term, known: Mapping[str, object] | None = None) -> bool | None:
    if term.op in CONTAINERS and elements(term):
        return True
    value = value_of(term, known)
    return None if value is UNKNOWN else bool(value)


def decided(test: Term) -> bool | None:
    """Which way a branch goes. A class, or an object that the test spells out, is never None."""
    if test.op == "not":
        return None if (inner := decided(test.args[0])) is None else not inner
    if test.op == "compare" and test.value in ("Is", "IsNot") and test.args[1] == NONE:
        given = test.args[0]
        if given.op in CONTAINERS or given.name[:1].isupper() or given.calls("approx", "raises"):
            return bool(test.value == "IsNot")
    return is_class(test) or truth(test)


def is_class(term: Term) -> bool:
    return term.op == "class" or (term.op == "ref" and bool(re.match("[A-Z]+[a-z]", term.name)))


def parting(old: Term, new: Term) -> tuple[Term, Term]:
    """The smallest parts of two terms that hold all that differs."""
    while (old.op, old.value, len(old.args)) == (new.op, new.value, len(new.args)):
        differing = [pair for pair in zip(old.args, new.args, strict=True) if pair[0] != pair[1]]
        if len(differing) != 1:
            break
        old, new = differing[0]
    return old, new


def show(term: Term, depth: int = 3) -> str:
    """A short rendering for messages."""
    if term.op == "const":
        huge = type(term.value) is int and term.value.bit_length() > 200
        text = "…" if huge else repr(term.value)
    elif term.op == "ref":
        text = term.name
    elif not depth:
        text = "…"
    else:
        text = _compound(term, [show(each, depth - 1) for each in term.args[:8]])
    return text if len(text) <= 60 else f"{text[:59]}…"


def _compound(term: Term, parts: list[str]) -> str:
    if term.op == "dict":
        return "{" + ", ".join(part[1:-1].replace(", ", ": ", 1) for part in parts) + "}"
    if term.op in CONTAINERS:
        return f"[{', '.join(parts)}]"
    if term.op == "call":
        return f"{parts[0]}({', '.join(parts[1:])})"
    if term.op == "keyword":
        return f"{term.value}={parts[0]}"
    if term.op == "item":
        return f"{parts[0]}[{parts[1]}]"
    if term.op == "each":
        return f"{parts[0]}[…]"
    if term.op == "delete":
        return f"del {parts[0]}"
    if term.op in ("stored", "faked", "last"):
        return parts[0]
    return f"{parts[0]}.{term.value}" if term.op == "attr" else "…"
