"""Reads a condition that held, with the values of its operands, as claims."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from specgate_analyzers.checks.claims import BOUNDS, UNKNOWN, Claim, is_reduction
from specgate_analyzers.checks.matchers import demands_of, is_matcher, resolved
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import givenness
from specgate_analyzers.checks.spelling import callee_of
from specgate_analyzers.checks.terms import Frame, Term
from specgate_analyzers.checks.trace import RawValue, node_key, value_from
from specgate_analyzers.python.asserting_calls import (
    ABSOLUTE_TOLERANCE,
    AFFIXES,
    MOCK_COUNTS,
    MOCK_RECORDS,
    OPERATORS,
    RELATIVE_TOLERANCE,
)
from specgate_analyzers.python.relations import Relation
from specgate_analyzers.python.syntax import last_name


def scalar(value: int | None) -> Value:
    return Value("scalar", value, (type(value).__name__, "object"))


def loosened(value: Value, absolute: float, relative: float = 0.0) -> Value:
    """The value with a tolerance on each of its numbers."""
    if value.number is not None:
        return replace(value, tolerance=max(absolute, relative * abs(value.number)))
    items = tuple((key, loosened(part, absolute, relative)) for key, part in value.items)
    return replace(value, items=items)


class ConditionReader:
    def __init__(self, operands: dict[str, RawValue], twins: bool, frame: Frame) -> None:
        """`frame` is that of the check itself: only its own operands were recorded."""
        self._operands, self._twins, self._frame = operands, twins, frame

    def recorded(self, name: str) -> Value:
        """A value that is no operand, such as what a checking call returned."""
        return value_from(self._operands[name]) if name in self._operands else UNKNOWN

    def assume(self, term: Term, name: str) -> None:
        """Takes the value that was recorded under a name for that of a term."""
        if name in self._operands:
            self._operands[node_key(term.node)] = self._operands[name]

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
            return Claim("call-count", term.holder, scalar(0), None, scalar(0), of_mock=True)
        return Claim("truthy" if holds else "falsy", term, actual)

    def claims(self, term: Term, holds: bool = True) -> list[Claim]:
        """What follows from the term being true, or from its being false."""
        meant = term.origin
        if meant.result and isinstance(meant.result.origin.node, ast.Compare | ast.BoolOp):
            meant = meant.result.origin
        match meant.node:
            case ast.UnaryOp(ast.Not(), operand):
                return self.claims(meant[operand], not holds)
            case ast.BoolOp(operator, parts) if meant is term or self._is_logic(meant):
                return self._joined(meant, parts, isinstance(operator, ast.And), holds)
            case ast.Call(
                ast.Name("all" | "any" as name), [ast.List(parts) | ast.Tuple(parts)]
            ) if parts:
                return self._joined(meant, parts, name == "all", holds)
            case ast.IfExp(_, chosen, other) if meant is term:
                constant = isinstance(chosen, ast.Constant) and not self._ran(other)
                return self.claims(term[chosen if constant or self._ran(chosen) else other], holds)
            case ast.Compare():
                return self._comparison(meant, meant.node, holds)
            case ast.Call() if said := self._call(meant, meant.node, holds):
                return said
            case ast.BinOp(wanted, ast.Sub(), keys) if not holds:
                if mapping := self._keys_of(meant[keys]):  # none of these keys is missing
                    return [self.relate("has-key", mapping, meant[wanted])]
        return [self.truth(term, holds)]

    def compare(self, left: Term, operator: str, right: Term) -> list[Claim]:
        return self._compare(left, self.value(left), operator, right, self.value(right))

    def _joined(self, term: Term, parts: list[ast.expr], every: bool, holds: bool) -> list[Claim]:
        found = [self.claims(term[part], holds) for part in parts]
        if every == holds:
            return [claim for claims in found for claim in claims]
        return [_either(term, found)]

    def _is_logic(self, term: Term) -> bool:
        """`ok = a == 1 and b == 2` is a condition; `name = given or "guest"` is a value."""
        assert isinstance(term.node, ast.BoolOp)
        return all(isinstance(each, ast.Compare | ast.Call) for each in term.node.values)

    def _comparison(self, term: Term, node: ast.Compare, holds: bool) -> list[Claim]:
        sides = [term[each] for each in (node.left, *node.comparators)]
        operators = [type(each).__name__ for each in node.ops]
        found = [
            self.compare(left, operator if holds else OPERATORS[operator].negated, right)
            for operator, (left, right) in zip(operators, pairwise(sides), strict=True)
        ]
        if not holds and len(found) > 1:
            return [_either(term, found)]
        return [claim for claims in found for claim in claims]

    def _compare(
        self, left: Term, first: Value, operator: str, right: Term, second: Value
    ) -> list[Claim]:
        if operator == "In" and left.instance and second.kind == "sequence":
            return [Claim("type", left.instance, UNKNOWN, right, second, by_identity=True)]
        if operator in ("In", "NotIn"):
            return [self._membership(left, first, operator == "In", right, second)]
        if is_matcher(first) or (givenness(left) > givenness(right) and not is_matcher(second)):
            left, first, right, second = right, second, left, first
            operator = OPERATORS[operator].mirrored
        relation = OPERATORS[operator].relation
        if relation == "equals" and is_matcher(second):
            return self.matched(left, first, right, second)
        if relation == "equals":
            # A wildcard that the test builds from the project's class is itself under test.
            is_built = callee_of(left.node)[:1].isupper()
            second = _less_wildcards(resolved(second), UNKNOWN if is_built else first)
        if relation == "equals" and (parts := self._part_by_part(left, first, right, second)):
            return parts
        if relation in ("equals", "differs") and second.is_bool and _is_condition(left):
            if is_reduction(left) and is_reduction(right):
                return [Claim(relation, left, first, right, second)]
            return self.claims(left, second.scalar == (relation == "equals"))
        if relation == "differs" and second.is_none and first.types[:1] == ("Match",):
            return self.claims(left)
        if second.kind == "object" and "Snapshot" in second.types[0]:
            second = first
        by_identity = operator in ("Is", "IsNot")
        claim = Claim(relation, left, first, right, second, by_identity, self._twins)
        return [self._refined(claim)]

    def matched(self, subject: Term, actual: Value, term: Term, matcher: Value) -> list[Claim]:
        return [
            Claim(
                relation or "opaque", subject, actual, None if relation == "type" else term, wanted
            )
            for relation, wanted in demands_of(matcher)
        ]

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

    def _part_by_part(self, left: Term, first: Value, right: Term, second: Value) -> list[Claim]:
        """`(a, b) == (1, 2)` says two things."""
        ours, theirs = left.node, right.node
        if not isinstance(ours, ast.Tuple | ast.List) or second.kind != "sequence":
            return []
        if len(ours.elts) != len(second.items) or any(type(e) is ast.Starred for e in ours.elts):
            return []
        written = theirs.elts if isinstance(theirs, ast.Tuple | ast.List) else []
        others = [right[e] for e in written] if len(written) == len(ours.elts) else None
        return [
            claim
            for index, (part, (_, wanted)) in enumerate(zip(ours.elts, second.items, strict=True))
            for claim in self._compare(
                left[part],
                first.item(str(index)),
                "Eq",
                others[index] if others else right,
                wanted,
            )
        ]

    def _refined(self, claim: Claim) -> Claim:
        """Comparisons that are another kind of claim in disguise."""
        subject, equal = claim.subject, claim.relation == "equals"
        node, counted = subject.origin.node, subject.argument_of("len")
        name = last_name(node) if isinstance(node, ast.Attribute) else ""
        if name in MOCK_COUNTS or (
            counted and counted.path[-1:] and counted.path[-1] in MOCK_RECORDS
        ):
            mock = (counted or subject).holder or subject
            return replace(
                claim, relation="call-count" if equal else "called", subject=mock, of_mock=True
            )
        if equal and name == "called" and claim.wanted.is_bool:
            return self.truth(subject, bool(claim.wanted.scalar))
        if equal and (typed := subject.instance):
            return replace(
                claim, relation="type", subject=typed, actual=self.value(typed), by_identity=True
            )
        if claim.relation in ("below", "at-most") and (near := self._nearness(claim)):
            return near
        if claim.relation in ("equals", "at-least") and (mapping := self._keys_of(subject)):
            keyed = replace(claim, relation="has-key", subject=mapping, actual=self.value(mapping))
            return replace(keyed, every_key=equal)
        if claim.relation == "at-least" and (pairs := self._pairs_within(claim)):
            return pairs
        claim.key = self._variable_key(subject)
        claim.of_mock = not set(MOCK_RECORDS).isdisjoint(subject.path)
        return claim

    def _nearness(self, claim: Claim) -> Claim | None:
        """`abs(a - b) < 0.01`"""
        gap = claim.subject.argument_of("abs", "fabs")
        if not gap or not isinstance(gap.node, ast.BinOp) or claim.wanted.number is None:
            return None
        near = self.compare(gap[gap.node.left], "Eq", gap[gap.node.right])[0]
        return replace(near, wanted=loosened(near.wanted, claim.wanted.number))

    def _call(self, term: Term, call: ast.Call, holds: bool) -> list[Claim]:
        name, arguments = last_name(call), term.arguments
        owner = term[call.func.value] if isinstance(call.func, ast.Attribute) else None
        callee = term.callee
        if callee and callee.origin in ("project", "test", "stub", "mock"):
            return []
        match name, arguments:
            case "bool", [inner]:
                return self.claims(inner, holds)
            case "all" | "any", [loop] if owner and isinstance(loop.node, ast.GeneratorExp):
                return [self.truth(loop, holds)]  # numpy takes it for a single element
            case "all" | "any", [loop]:
                return self._quantified(
                    loop, (name == "all") == holds, holds, by_python=owner is None
                )
            case "isinstance", [subject, kind] if holds:
                return [self.relate("type", subject, kind)]
            case "hasattr", [subject, key]:
                return [self.relate("has-key" if holds else "lacks", subject, key)]
            case "callable", [subject] if holds:
                return [Claim("type", subject, wanted=Value("class", types=("Callable",)))]
            case "isclose" | "allclose" | "array_equal", [left, right] if holds:
                return self.near(left, right, self.keywords(term, call))
        return self._text_call(name, owner, arguments, holds) if arguments else []

    def _text_call(
        self, name: str, owner: Term | None, arguments: list[Term], holds: bool
    ) -> list[Claim]:
        if not holds:
            return []
        if name in AFFIXES and owner:
            return [self.relate(AFFIXES[name], owner, arguments[0])]
        if name in ("issubset", "issuperset") and owner:
            small, large = owner, arguments[0]
            if name == "issuperset":
                small, large = large, small
            mapping = large if self.value(large).kind == "mapping" else self._keys_of(large)
            return [self.relate("has-key", mapping, small)] if mapping else []
        if name not in ("search", "match", "fullmatch"):
            return []
        if owner and (owner.is_of_error or "Pattern" in self.value(owner).types):
            pattern, subject = (arguments[0], owner) if owner.is_of_error else (owner, arguments[0])
            return [self.relate("matches", subject, pattern)] if givenness(subject) < 2 else []
        if len(arguments) > 1 and givenness(arguments[1]) < 2:
            return [self.relate("matches", arguments[1], arguments[0])]
        return []

    def _quantified(self, term: Term, every: bool, holds: bool, by_python: bool) -> list[Claim]:
        loop = term.node
        if not isinstance(loop, ast.GeneratorExp | ast.ListComp):
            whole = self.value(term)
            if every and holds and whole.kind == "sequence" and whole.is_empty:
                return [Claim("nothing", term, whole)]
            sides = (loop.left, *loop.comparators) if isinstance(loop, ast.Compare) else (loop,)
            for table in (self.value(term[each]) for each in sides):
                if by_python and holds and "DataFrame" in table.types:
                    return [Claim("truthy", term, table)]
            first = whole.item("0")
            return [Claim("truthy", term, first)] if holds and first.kind == "scalar" else []
        source = term[loop.generators[0].iter]
        ran = self._ran(loop.elt) or isinstance(loop.elt, ast.Constant)
        if every and holds and not ran and node_key(source.node) in self._operands:
            return [Claim("nothing", source, self.value(source))]
        claims = self.claims(term[loop.elt], holds)
        if not holds:
            # "None of them is so" is as exact as `not in`.
            return [Claim("opaque", source)] + [
                c for c in claims if every and c.relation == "lacks"
            ]
        if every:
            return claims
        # Only the first round was recorded, and it need not be the one that held.
        return [_of_some_round(claim, loop) for claim in claims]

    def near(self, left: Term, right: Term, options: Mapping[str, Value]) -> list[Claim]:
        def option(*names: str) -> float | None:
            return next((options[name].number for name in names if name in options), None)

        places = option("places", "decimal")
        step = 10 ** -(7 if places is None else places)
        absolute, relative = option(*ABSOLUTE_TOLERANCE) or step, option(*RELATIVE_TOLERANCE) or 0.0
        claims = self.compare(left, "Eq", right)
        return [replace(each, wanted=loosened(each.wanted, absolute, relative)) for each in claims]


def with_ranges(claims: list[Claim]) -> list[Claim]:
    """Tells each bound of `1 <= x <= 6` how wide the whole range is."""
    lows = {c.subject.text: c.wanted.number for c in claims if c.relation in ("at-least", "above")}
    highs = {c.subject.text: c.wanted.number for c in claims if c.relation in ("at-most", "below")}
    if not lows or not highs:
        return claims
    for claim in claims:
        low, high = lows.get(claim.subject.text), highs.get(claim.subject.text)
        if claim.relation in BOUNDS and low is not None and high is not None:
            claim.span = high - low
    return claims


def _either(term: Term, options: list[list[Claim]]) -> Claim:
    claims = [claim for option in options for claim in option]
    first = claims[0]
    alike = all(c.relation == "equals" and c.subject.text == first.subject.text for c in claims)
    if not alike or len(claims) != len(options):
        return Claim("either", term, options=options)
    items = tuple((str(index), claim.wanted) for index, claim in enumerate(claims))
    wanted = Value("sequence", None, ("tuple", "object"), items)
    return Claim("one-of", first.subject, first.actual, None, wanted)


def _of_some_round(claim: Claim, loop: ast.GeneratorExp | ast.ListComp) -> Claim:
    targets = (node for each in loop.generators for node in walk(each.target))
    variables = {node.id for node in targets if isinstance(node, ast.Name)}
    varies = claim.expected and any(name.source in variables for name in claim.expected.names())
    if varies:
        return Claim("opaque", claim.subject)
    return replace(claim, actual=UNKNOWN, twins=False)


def _less_wildcards(wanted: Value, actual: Value) -> Value:
    """Where a part of the result equals everything, what was expected of it is not checked."""
    if actual.kind == "any":
        return actual
    if not wanted.items:
        return wanted
    parts = dict(actual.items)
    items = ((key, _less_wildcards(part, parts.get(key, UNKNOWN))) for key, part in wanted.items)
    return replace(wanted, items=tuple(items))


def _is_condition(term: Term) -> bool:
    node = term.origin.node
    asks = callee_of(node) in ("isinstance", "hasattr", "bool", "all")
    return asks or isinstance(node, ast.Compare)
