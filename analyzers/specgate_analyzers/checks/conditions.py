"""Reads a condition that held, with the values of its operands, as claims."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from specgate_analyzers.checks.claims import BOUNDS, UNKNOWN, Claim
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.operands import MOCK_COUNTS, MOCK_RECORDS, Operands, loosened
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import givenness
from specgate_analyzers.checks.syntax import last_name
from specgate_analyzers.checks.terms import Term
from specgate_analyzers.checks.trace import node_key
from specgate_analyzers.python.relations import Relation

Operator = type[ast.cmpop]

_NEGATIONS: dict[Operator, Operator] = {
    ast.Eq: ast.NotEq,
    ast.Is: ast.IsNot,
    ast.In: ast.NotIn,
    ast.Lt: ast.GtE,
    ast.Gt: ast.LtE,
}
_NEGATIONS |= {negated: plain for plain, negated in _NEGATIONS.items()}
# As read from the left, and from the right.
_RELATIONS: dict[Operator, tuple[Relation, Relation]] = {
    ast.Eq: ("equals", "equals"),
    ast.Is: ("equals", "equals"),
    ast.NotEq: ("differs", "differs"),
    ast.IsNot: ("differs", "differs"),
    ast.Lt: ("below", "above"),
    ast.LtE: ("at-most", "at-least"),
    ast.Gt: ("above", "below"),
    ast.GtE: ("at-least", "at-most"),
}
_AFFIXES: dict[str, Relation] = {"startswith": "starts", "endswith": "ends"}


class ConditionReader(Operands):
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

    def compare(self, left: Term, operator: Operator, right: Term) -> list[Claim]:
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
        found = [
            self.compare(left, type(op) if holds else _NEGATIONS[type(op)], right)
            for op, (left, right) in zip(node.ops, pairwise(sides), strict=True)
        ]
        if not holds and len(found) > 1:
            return [_either(term, found)]
        return [claim for claims in found for claim in claims]

    def _compare(
        self, left: Term, first: Value, operator: Operator, right: Term, second: Value
    ) -> list[Claim]:
        if operator is ast.In and left.instance and second.kind == "sequence":
            return [Claim("type", left.instance, UNKNOWN, right, second, by_identity=True)]
        if operator in (ast.In, ast.NotIn):
            return [self._membership(left, first, operator is ast.In, right, second)]
        relation = _RELATIONS[operator][0]
        if givenness(left) > givenness(right):
            left, first, right, second = right, second, left, first
            relation = _RELATIONS[operator][1]
        if relation == "equals" and (parts := self._part_by_part(left, first, right, second)):
            return parts
        if relation in ("equals", "differs") and second.is_bool and _is_condition(left):
            return self.claims(left, second.scalar == (relation == "equals"))
        if relation == "differs" and second.is_none and first.types[:1] == ("Match",):
            return self.claims(left)
        if second.kind == "object" and "Snapshot" in second.types[0]:
            second = first
        by_identity = operator in (ast.Is, ast.IsNot)
        claim = Claim(relation, left, first, right, second, by_identity, self._twins)
        return [self._refined(claim)]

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
                ast.Eq,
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
        near = self.compare(gap[gap.node.left], ast.Eq, gap[gap.node.right])[0]
        return replace(near, wanted=loosened(near.wanted, claim.wanted.number))

    def _call(self, term: Term, call: ast.Call, holds: bool) -> list[Claim]:
        name, arguments = last_name(call), [term[each] for each in call.args]
        owner = term[call.func.value] if isinstance(call.func, ast.Attribute) else None
        callee = term.callee
        if callee and callee.origin in ("project", "test", "stub", "mock"):
            return []
        match name, arguments:
            case "bool", [inner]:
                return self.claims(inner, holds)
            case "all" | "any", [loop]:
                return self._quantified(loop, every=(name == "all") == holds, holds=holds)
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
        if name in _AFFIXES and owner:
            return [self.relate(_AFFIXES[name], owner, arguments[0])]
        if name in ("issubset", "issuperset") and owner:
            small, large = (owner, arguments[0])[:: 1 if name == "issubset" else -1]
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

    def _quantified(self, term: Term, every: bool, holds: bool) -> list[Claim]:
        loop = term.node
        if not isinstance(loop, ast.GeneratorExp | ast.ListComp):
            whole = self.value(term)
            if every and holds and whole.kind == "sequence" and whole.is_empty:
                return [Claim("nothing", term, whole)]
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
        absolute = option("abs_tol", "atol", "abs", "delta") or 10 ** -(
            7 if places is None else places
        )
        relative = option("rel_tol", "rtol", "rel") or 0.0
        claims = self.compare(left, ast.Eq, right)
        return [replace(each, wanted=loosened(each.wanted, absolute, relative)) for each in claims]


def with_ranges(claims: list[Claim]) -> list[Claim]:
    """Tells each bound of `1 <= x <= 6` how wide the whole range is."""
    lows = {c.subject.text: c.wanted.number for c in claims if c.relation in ("at-least", "above")}
    highs = {c.subject.text: c.wanted.number for c in claims if c.relation in ("at-most", "below")}
    for claim in claims if lows and highs else ():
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


def _is_condition(term: Term) -> bool:
    node = term.origin.node
    named = isinstance(node, ast.Call) and last_name(node) in (
        "isinstance",
        "hasattr",
        "bool",
        "all",
    )
    return named or isinstance(node, ast.Compare)
