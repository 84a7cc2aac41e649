"""The values that the operands of one check held, and the simplest claims about them."""

import ast
from collections.abc import Mapping
from dataclasses import replace

from specgate_analyzers.checks.claims import Claim
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import givenness
from specgate_analyzers.checks.syntax import last_name
from specgate_analyzers.checks.terms import Frame, Term
from specgate_analyzers.checks.trace import RawValue, node_key, value_from
from specgate_analyzers.python.relations import Relation

MOCK_COUNTS = ("call_count", "await_count")
MOCK_RECORDS = ("call_args", "call_args_list", "mock_calls", "method_calls", "await_args")


def number(amount: float) -> Value:
    return Value("scalar", amount, (type(amount).__name__, "object"))


def loosened(value: Value, absolute: float, relative: float = 0.0) -> Value:
    """The value with a tolerance on each of its numbers."""
    if value.number is not None:
        return replace(value, tolerance=max(absolute, relative * abs(value.number)))
    items = tuple((key, loosened(part, absolute, relative)) for key, part in value.items)
    return replace(value, items=items)


class Operands:
    def __init__(self, operands: Mapping[str, RawValue], twins: bool, frame: Frame) -> None:
        """`frame` is that of the check itself: only its own operands were recorded."""
        self._operands, self._twins, self._frame = operands, twins, frame

    def value(self, term: Term) -> Value:
        raw = self._operands.get(node_key(term.node)) if term.frame is self._frame else None
        return term.literal if raw is None else value_from(raw)

    def keywords(self, term: Term, call: ast.Call) -> dict[str, Value]:
        return {each.arg: self.value(term[each.value]) for each in call.keywords if each.arg}

    def _ran(self, node: ast.expr) -> bool:
        parts = (each for each in walk(node) if isinstance(each, ast.expr))
        return any(node_key(each) in self._operands for each in parts)

    def relate(self, relation: Relation, subject: Term, expected: Term) -> Claim:
        return Claim(relation, subject, self.value(subject), expected, self.value(expected))

    def truth(self, term: Term, holds: bool) -> Claim:
        node, actual = term.origin.node, self.value(term)
        name = last_name(node) if isinstance(node, ast.Attribute) else ""
        if name in ("called", *MOCK_COUNTS, *MOCK_RECORDS) and term.holder:
            if holds:
                return Claim("called", term.holder, of_mock=True)
            return Claim("call-count", term.holder, number(0), None, number(0), of_mock=True)
        return Claim("truthy" if holds else "falsy", term, actual)

    def _membership(
        self, element: Term, sought: Value, present: bool, holder: Term, held: Value
    ) -> Claim:
        listed = isinstance(holder.origin.node, ast.Tuple | ast.List | ast.Set) and (
            holder.origin is holder or givenness(holder) >= 2
        )
        if givenness(element) < 2 and (listed or givenness(holder) >= 2):
            return Claim("one-of" if present else "differs", element, sought, holder, held)
        mapping = holder if held.kind == "mapping" else self._keys_of(holder)
        if mapping and present:
            return Claim("has-key", mapping, self.value(mapping), element, sought)
        of_mock = not set(MOCK_RECORDS).isdisjoint(holder.path)
        relation: Relation = "contains" if present else "lacks"
        return Claim(relation, holder, held, element, sought, twins=self._twins, of_mock=of_mock)

    def _keys_of(self, term: Term) -> Term | None:
        """`d`, for `d.keys()`, `set(d)`, `sorted(d.keys())` and the like."""
        inner = term.argument_of("set", "frozenset", "sorted", "list", "tuple")
        node = (inner or term).origin.node
        if isinstance(node, ast.Call) and last_name(node) == "keys" and not node.args:
            return (inner or term).holder
        return inner if inner and self.value(inner).kind == "mapping" else None

    def _variable_key(self, subject: Term) -> str:
        match subject.node:
            case (
                ast.Subscript(_, ast.Name() as key)
                | ast.Call(ast.Name("getattr"), [_, ast.Name() as key, *_])
                | ast.Call(ast.Attribute(_, "get"), [ast.Name() as key, *_])
            ) if subject[key].literal.scalar is None:
                name = self.value(subject[key]).scalar
                return name if isinstance(name, str) else ""
        return ""

    def _pairs_within(self, claim: Claim) -> Claim | None:
        """`reply.items() >= {"id": 1}.items()`"""
        sides = (claim.subject, claim.expected)
        whole, part = (e.holder if e and last_name(e.node) == "items" else None for e in sides)
        return self.relate("contains", whole, part) if whole and part else None
