"""Reads a condition that held, with the values of its operands, as facts."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from specgate_analyzers.checks.drafts import BOUNDS, UNKNOWN, DraftFact, is_reduction
from specgate_analyzers.checks.matchers import demands_of, is_matcher, resolved
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import fixedness, is_fixed
from specgate_analyzers.checks.spelling import callee_of
from specgate_analyzers.checks.terms import Frame, TracedTerm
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
    def __init__(self, operands: dict[str, RawValue], same_object: bool, frame: Frame) -> None:
        """`frame` is that of the check itself: only its own operands were recorded."""
        self._operands, self._same_object, self._frame = operands, same_object, frame

    def recorded(self, name: str) -> Value:
        """A value that is no operand, such as what a checking call returned."""
        return value_from(self._operands[name]) if name in self._operands else UNKNOWN

    def assume(self, term: TracedTerm, name: str) -> None:
        """Takes the value that was recorded under a name for that of a term."""
        if name in self._operands:
            self._operands[node_key(term.node)] = self._operands[name]

    def value(self, term: TracedTerm) -> Value:
        raw = self._operands.get(node_key(term.node)) if term.frame is self._frame else None
        return term.literal if raw is None else value_from(raw)

    def keywords(self, term: TracedTerm, call: ast.Call) -> dict[str, Value]:
        return {each.arg: self.value(term[each.value]) for each in call.keywords if each.arg}

    def _ran(self, node: ast.expr) -> bool:
        parts = (each for each in walk(node) if isinstance(each, ast.expr))
        return any(node_key(each) in self._operands for each in parts)

    def relate(self, relation: Relation, subject: TracedTerm, expected: TracedTerm) -> DraftFact:
        return DraftFact(relation, subject, self.value(subject), expected, self.value(expected))

    def truth(self, term: TracedTerm, holds: bool) -> DraftFact:
        node, actual = term.origin.node, self.value(term)
        name = last_name(node) if isinstance(node, ast.Attribute) else ""
        if name in ("called", *MOCK_COUNTS, *MOCK_RECORDS) and term.holder:
            if holds:
                return DraftFact("called", term.holder, of_mock=True)
            return DraftFact("call-count", term.holder, scalar(0), None, scalar(0), of_mock=True)
        return DraftFact("truthy" if holds else "falsy", term, actual)

    def facts(self, term: TracedTerm, holds: bool = True) -> list[DraftFact]:
        """What follows from the term being true, or from its being false."""
        meant = term.origin
        if meant.result and isinstance(meant.result.origin.node, ast.Compare | ast.BoolOp):
            meant = meant.result.origin
        match meant.node:
            case ast.UnaryOp(ast.Not(), operand):
                return self.facts(meant[operand], not holds)
            case ast.BoolOp(operator, parts) if meant is term or self._is_logic(meant):
                return self._joined(meant, parts, isinstance(operator, ast.And), holds)
            case ast.Call(
                ast.Name("all" | "any" as name), [ast.List(parts) | ast.Tuple(parts)]
            ) if parts:
                return self._joined(meant, parts, name == "all", holds)
            case ast.IfExp(_, chosen, other) if meant is term:
                constant = isinstance(chosen, ast.Constant) and not self._ran(other)
                return self.facts(term[chosen if constant or self._ran(chosen) else other], holds)
            case ast.Compare():
                return self._comparison(meant, meant.node, holds)
            case ast.Call() if said := self._call(meant, meant.node, holds):
                return said
            case ast.BinOp(wanted, ast.Sub(), keys) if not holds:
                if mapping := self._keys_of(meant[keys]):  # none of these keys is missing
                    return [self.relate("has-key", mapping, meant[wanted])]
        return [self.truth(term, holds)]

    def compare(self, left: TracedTerm, operator: str, right: TracedTerm) -> list[DraftFact]:
        return self._compare(left, self.value(left), operator, right, self.value(right))

    def _joined(
        self, term: TracedTerm, parts: list[ast.expr], every: bool, holds: bool
    ) -> list[DraftFact]:
        found = [self.facts(term[part], holds) for part in parts]
        if every == holds:
            return [fact for facts in found for fact in facts]
        return [_either(term, found)]

    def _is_logic(self, term: TracedTerm) -> bool:
        """`ok = a == 1 and b == 2` is a condition; `name = given or "guest"` is a value."""
        assert isinstance(term.node, ast.BoolOp)
        return all(isinstance(each, ast.Compare | ast.Call) for each in term.node.values)

    def _comparison(self, term: TracedTerm, node: ast.Compare, holds: bool) -> list[DraftFact]:
        sides = [term[each] for each in (node.left, *node.comparators)]
        operators = [type(each).__name__ for each in node.ops]
        found = [
            self.compare(left, operator if holds else OPERATORS[operator].negated, right)
            for operator, (left, right) in zip(operators, pairwise(sides), strict=True)
        ]
        if not holds and len(found) > 1:
            return [_either(term, found)]
        return [fact for facts in found for fact in facts]

    def _compare(
        self, left: TracedTerm, first: Value, operator: str, right: TracedTerm, second: Value
    ) -> list[DraftFact]:
        if operator == "In" and left.instance and second.kind == "sequence":
            return [DraftFact("type", left.instance, UNKNOWN, right, second, by_identity=True)]
        if operator in ("In", "NotIn"):
            return [self._membership(left, first, operator == "In", right, second)]
        if is_matcher(first) or (fixedness(left) > fixedness(right) and not is_matcher(second)):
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
                return [DraftFact(relation, left, first, right, second)]
            return self.facts(left, second.scalar == (relation == "equals"))
        if relation == "differs" and second.is_none and first.types[:1] == ("Match",):
            return self.facts(left)
        if second.kind == "object" and "Snapshot" in second.types[0]:
            second = first
        by_identity = operator in ("Is", "IsNot")
        fact = DraftFact(relation, left, first, right, second, by_identity, self._same_object)
        return [self._refined(fact)]

    def matched(
        self, subject: TracedTerm, actual: Value, term: TracedTerm, matcher: Value
    ) -> list[DraftFact]:
        return [
            DraftFact(
                relation or "opaque", subject, actual, None if relation == "type" else term, wanted
            )
            for relation, wanted in demands_of(matcher)
        ]

    def _membership(
        self, element: TracedTerm, sought: Value, present: bool, holder: TracedTerm, held: Value
    ) -> DraftFact:
        listed = isinstance(holder.origin.node, ast.Tuple | ast.List | ast.Set) and (
            holder.origin is holder or is_fixed(holder)
        )
        if not is_fixed(element) and (listed or is_fixed(holder)):
            return DraftFact("one-of" if present else "differs", element, sought, holder, held)
        mapping = holder if held.kind == "mapping" else self._keys_of(holder)
        if mapping and present:
            return DraftFact("has-key", mapping, self.value(mapping), element, sought)
        of_mock = not set(MOCK_RECORDS).isdisjoint(holder.path)
        relation: Relation = "contains" if present else "lacks"
        return DraftFact(
            relation, holder, held, element, sought, same_object=self._same_object, of_mock=of_mock
        )

    def _keys_of(self, term: TracedTerm) -> TracedTerm | None:
        """`d`, for `d.keys()`, `set(d)`, `sorted(d.keys())` and the like."""
        inner = term.argument_of("set", "frozenset", "sorted", "list", "tuple")
        node = (inner or term).origin.node
        if isinstance(node, ast.Call) and last_name(node) == "keys" and not node.args:
            return (inner or term).holder
        return inner if inner and self.value(inner).kind == "mapping" else None

    def _variable_key(self, subject: TracedTerm) -> str:
        match subject.node:
            case (
                ast.Subscript(_, ast.Name() as key)
                | ast.Call(ast.Name("getattr"), [_, ast.Name() as key, *_])
                | ast.Call(ast.Attribute(_, "get"), [ast.Name() as key, *_])
            ) if subject[key].literal.scalar is None:
                name = self.value(subject[key]).scalar
                return name if isinstance(name, str) else ""
        return ""

    def _pairs_within(self, fact: DraftFact) -> DraftFact | None:
        """`reply.items() >= {"id": 1}.items()`"""
        sides = (fact.subject, fact.expected)
        whole, part = (e.holder if e and last_name(e.node) == "items" else None for e in sides)
        return self.relate("contains", whole, part) if whole and part else None

    def _part_by_part(
        self, left: TracedTerm, first: Value, right: TracedTerm, second: Value
    ) -> list[DraftFact]:
        """`(a, b) == (1, 2)` says two things."""
        ours, theirs = left.node, right.node
        if not isinstance(ours, ast.Tuple | ast.List) or second.kind != "sequence":
            return []
        if len(ours.elts) != len(second.items) or any(type(e) is ast.Starred for e in ours.elts):
            return []
        written = theirs.elts if isinstance(theirs, ast.Tuple | ast.List) else []
        found = []
        for index, (part, (_, wanted)) in enumerate(zip(ours.elts, second.items, strict=True)):
            other = right[written[index]] if len(written) == len(ours.elts) else right
            found += self._compare(left[part], first.item(str(index)), "Eq", other, wanted)
        return found

    def _refined(self, fact: DraftFact) -> DraftFact:
        """Some comparisons say something else: `type(x) is int`, or `mock.call_count == 1`."""
        subject, equal = fact.subject, fact.relation == "equals"
        node, counted = subject.origin.node, subject.argument_of("len")
        name = last_name(node) if isinstance(node, ast.Attribute) else ""
        counts_calls = counted and counted.path and counted.path[-1] in MOCK_RECORDS
        if name in MOCK_COUNTS or counts_calls:
            mock = (counted or subject).holder or subject
            relation: Relation = "call-count" if equal else "called"
            return replace(fact, relation=relation, subject=mock, of_mock=True)
        if equal and name == "called" and fact.wanted.is_bool:
            return self.truth(subject, bool(fact.wanted.scalar))
        if equal and (typed := subject.instance):
            return replace(
                fact, relation="type", subject=typed, actual=self.value(typed), by_identity=True
            )
        if fact.relation in ("below", "at-most") and (near := self._nearness(fact)):
            return near
        if fact.relation in ("equals", "at-least") and (mapping := self._keys_of(subject)):
            keyed = replace(fact, relation="has-key", subject=mapping, actual=self.value(mapping))
            return replace(keyed, every_key=equal)
        if fact.relation == "at-least" and (pairs := self._pairs_within(fact)):
            return pairs
        fact.key = self._variable_key(subject)
        fact.of_mock = not set(MOCK_RECORDS).isdisjoint(subject.path)
        return fact

    def _nearness(self, fact: DraftFact) -> DraftFact | None:
        """`abs(a - b) < 0.01`"""
        gap = fact.subject.argument_of("abs", "fabs")
        if not gap or not isinstance(gap.node, ast.BinOp) or fact.wanted.number is None:
            return None
        near = self.compare(gap[gap.node.left], "Eq", gap[gap.node.right])[0]
        return replace(near, wanted=loosened(near.wanted, fact.wanted.number))

    def _call(self, term: TracedTerm, call: ast.Call, holds: bool) -> list[DraftFact]:
        name, arguments = last_name(call), term.arguments
        owner = term[call.func.value] if isinstance(call.func, ast.Attribute) else None
        callee = term.callee
        if callee and callee.origin in ("project", "test", "stub", "mock"):
            return []
        match name, arguments:
            case "bool", [inner]:
                return self.facts(inner, holds)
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
                return [DraftFact("type", subject, wanted=Value("class", types=("Callable",)))]
            case "isclose" | "allclose" | "array_equal", [left, right] if holds:
                return self.near(left, right, self.keywords(term, call))
        return self._text_call(name, owner, arguments, holds) if arguments else []

    def _text_call(
        self, name: str, owner: TracedTerm | None, arguments: list[TracedTerm], holds: bool
    ) -> list[DraftFact]:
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
            return [self.relate("matches", subject, pattern)] if not is_fixed(subject) else []
        if len(arguments) > 1 and not is_fixed(arguments[1]):
            return [self.relate("matches", arguments[1], arguments[0])]
        return []

    def _quantified(
        self, term: TracedTerm, every: bool, holds: bool, by_python: bool
    ) -> list[DraftFact]:
        loop = term.node
        if not isinstance(loop, ast.GeneratorExp | ast.ListComp):
            whole = self.value(term)
            if every and holds and whole.kind == "sequence" and whole.is_empty:
                return [DraftFact("nothing", term, whole)]
            sides = (loop.left, *loop.comparators) if isinstance(loop, ast.Compare) else (loop,)
            for table in (self.value(term[each]) for each in sides):
                if by_python and holds and "DataFrame" in table.types:
                    return [DraftFact("truthy", term, table)]
            first = whole.item("0")
            return [DraftFact("truthy", term, first)] if holds and first.kind == "scalar" else []
        source = term[loop.generators[0].iter]
        ran = self._ran(loop.elt) or isinstance(loop.elt, ast.Constant)
        if every and holds and not ran and node_key(source.node) in self._operands:
            return [DraftFact("nothing", source, self.value(source))]
        facts = self.facts(term[loop.elt], holds)
        if not holds:
            # "None of them is so" is as exact as `not in`.
            absent = [each for each in facts if every and each.relation == "lacks"]
            return [DraftFact("opaque", source), *absent]
        if every:
            return facts
        # Only the first round was recorded, and it need not be the one that held.
        return [_of_some_round(fact, loop) for fact in facts]

    def near(
        self, left: TracedTerm, right: TracedTerm, options: Mapping[str, Value]
    ) -> list[DraftFact]:
        def option(*names: str) -> float | None:
            return next((options[name].number for name in names if name in options), None)

        places = option("places", "decimal")
        step = 10 ** -(7 if places is None else places)
        absolute, relative = option(*ABSOLUTE_TOLERANCE) or step, option(*RELATIVE_TOLERANCE) or 0.0
        facts = self.compare(left, "Eq", right)
        return [replace(each, wanted=loosened(each.wanted, absolute, relative)) for each in facts]


def with_ranges(facts: list[DraftFact]) -> list[DraftFact]:
    """Tells each bound of `1 <= x <= 6` how wide the whole range is."""
    lows = {c.subject.text: c.wanted.number for c in facts if c.relation in ("at-least", "above")}
    highs = {c.subject.text: c.wanted.number for c in facts if c.relation in ("at-most", "below")}
    if not lows or not highs:
        return facts
    for fact in facts:
        low, high = lows.get(fact.subject.text), highs.get(fact.subject.text)
        if fact.relation in BOUNDS and low is not None and high is not None:
            fact.span = high - low
    return facts


def _either(term: TracedTerm, options: list[list[DraftFact]]) -> DraftFact:
    facts = [fact for option in options for fact in option]
    first = facts[0]
    alike = all(c.relation == "equals" and c.subject.text == first.subject.text for c in facts)
    if not alike or len(facts) != len(options):
        return DraftFact("either", term, options=options)
    items = tuple((str(index), fact.wanted) for index, fact in enumerate(facts))
    wanted = Value("sequence", None, ("tuple", "object"), items)
    return DraftFact("one-of", first.subject, first.actual, None, wanted)


def _of_some_round(fact: DraftFact, loop: ast.GeneratorExp | ast.ListComp) -> DraftFact:
    targets = (node for each in loop.generators for node in walk(each.target))
    variables = {node.id for node in targets if isinstance(node, ast.Name)}
    varies = fact.expected and any(name.source in variables for name in fact.expected.names())
    if varies:
        return DraftFact("opaque", fact.subject)
    return replace(fact, actual=UNKNOWN, same_object=False)


def _less_wildcards(wanted: Value, actual: Value) -> Value:
    """Where a part of the result equals everything, what was expected of it is not checked."""
    if actual.kind == "any":
        return actual
    if not wanted.items:
        return wanted
    parts = dict(actual.items)
    items = ((key, _less_wildcards(part, parts.get(key, UNKNOWN))) for key, part in wanted.items)
    return replace(wanted, items=tuple(items))


def _is_condition(term: TracedTerm) -> bool:
    node = term.origin.node
    asks = callee_of(node) in ("isinstance", "hasattr", "bool", "all")
    return asks or isinstance(node, ast.Compare)
