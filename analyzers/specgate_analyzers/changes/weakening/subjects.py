"""How the subjects of two checks relate: one may be a part or a blurred copy of the other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgate_analyzers.suite import folding
from specgate_analyzers.suite.conditions import Condition, conditions, equal
from specgate_analyzers.suite.terms import (
    NONE,
    Term,
    attribute,
    call,
    const,
    elements,
    entries,
    is_literal,
    mapping,
    negation,
    ref,
    sequence,
    show,
    substituted,
    truth,
    walk,
)

Step = tuple[str, Term]  # what is done, and to which value

_WRAPPING = ("stored", "faked", "or", "FloorDiv", "Mod")
# Each of these gives one result for many values.
_BLURRING = frozenset(
    {"len", "bool", "type", "set", "frozenset", "sorted", "Counter", "round", "int", "abs"}
    | {"sum", "min", "max", "any", "lower", "upper", "casefold", "strip", "lstrip", "rstrip"}
    | {"floor", "ceil", "trunc", "date", "replace", "split", "keys", "count", "slice", *_WRAPPING}
)
_COPYING = frozenset(
    {"vars", "asdict", "astuple", "dict", "list", "tuple", "str", "repr"}
    | {"model_dump", "to_dict", "_asdict", "__dict__", "copy"}
)


def steps(term: Term) -> Iterator[Step]:
    """From the outside in: `len(cart.items)` gives len of `cart.items`, then items of `cart`."""
    while step := _step(term):
        yield step
        term = step[1]


def _step(term: Term) -> Step | None:
    if term.op == "attr":
        return term.value, term.args[0]
    if term.op == "item":
        index = term.args[1]
        return "slice" if index.op == "Slice" else f"[{show(index)}]", term.args[0]
    if term.op == "call" and term.args[0].op == "attr":
        key = term.positional[0] if term.name == "get" and term.positional else None
        return f"[{show(key)}]" if key else term.name, term.args[0].args[0]
    if term.op == "call" and term.name in _BLURRING | _COPYING and term.positional:
        return term.name, term.positional[0]
    if term.op in ("each", "caught", *_WRAPPING) and term.args:
        return term.op, term.args[0]
    return None


def outline(term: Term) -> tuple[str, ...]:
    """What is looked at, whatever produced it: `.total`, `len(.items)`, `price()`."""
    names = []
    for name, inner in steps(term):
        names.append(name)
        if name not in _BLURRING | _COPYING and not name.startswith(("[", "each")):
            return tuple(names)
        term = inner
    return (*names, term.name or term.op)


def focus(term: Term) -> str:
    """The name of the field or function whose value is looked at."""
    names = (name for name in outline(term) if name not in _BLURRING | _COPYING)
    return next(names, "").strip("[]'")


def way_between(outer: Term, inner: Term) -> list[Step] | None:
    """The steps by which `outer` is taken from `inner`; None if it is not."""
    way = []
    for step in steps(outer):
        way.append(step)
        if step[1] == inner:
            return way
    return None


def blurs(old: Term, new: Term) -> bool:
    """Whether the new subject is the old one, seen less sharply."""
    if new.calls("any") and not old.calls("any"):
        return any(name == "each" for name, _ in steps(old))
    rewrites = (each for each in walk(new) if each.calls("sub") or each.op == "FormattedValue")
    if any(old in each.args for each in rewrites):
        return True
    if new.op == "either" and old in new.args[-2:]:  # on some path, a constant takes its place
        return any(each.op == "ref" or is_literal(each) for each in new.args[-2:])
    if new.op == "comprehension" and new.args[2:] and old in walk(new.args[1]):
        return True
    if way := way_between(new, old):
        return any(name in _BLURRING for name, _ in way)
    before, after = outline(old), outline(new)
    if len(after) > len(before) and after[-len(before) :] == before:
        return not _BLURRING.isdisjoint(after[: -len(before)])
    return _slices(new) > _slices(old) and before[:1] == after[:1]


def _slices(term: Term) -> int:
    return sum(name == "slice" for name, _ in steps(term))


def projected(whole: Condition, part: Term) -> Condition | None:
    """What `reply == {"fee": 3}` says of `reply["fee"]`; None if it says nothing of the part."""
    if whole.relation != "equals":
        return None
    subject = whole.subject
    while (way := way_between(part, subject)) is None:
        if not (step := _step(subject)) or step[0] not in _COPYING:
            return None
        subject = step[1]
    outers = [part, *(inner for _, inner in way[:-1])]
    expected = _follow(
        whole.expected, [(name, o) for (name, _), o in zip(way, outers, strict=True)]
    )
    if expected and expected.calls("approx"):
        return replace(equal(part, expected)[0], guards=whole.guards)
    return replace(whole, subject=part, expected=expected) if expected else None


def _follow(value: Term, way: Sequence[Step]) -> Term | None:
    for name, taken in reversed(way):
        fields = entries(value) if value.op == "dict" else {}
        fields |= {const(key): each for key, each in value.keywords.items()}
        key = const(name) if taken.op == "attr" else taken.args[1] if taken.args[1:] else NONE
        if taken.op == "call" and (known := _applied(taken, value)):
            value = known
        elif value.calls("call") and name in ("args", "[0]"):
            value = sequence(value.positional)
        elif value.calls("call") and name in ("kwargs", "[1]"):
            value = mapping(fields.items())
        elif key in fields:
            value = fields[key]
        elif taken.op == "item" and value.op == "seq":
            value = folding.item(value, key)
        elif name not in _COPYING:
            return None
    return value


def _applied(step: Term, value: Term) -> Term | None:
    """What a step such as `len(...)` or `.lower()` makes of a value that is spelt out."""
    function, args = step.args[0], step.positional
    if function.op == "attr":
        return folding.known_call(attribute(value, step.name), args, step.keywords)
    return folding.known_call(function, [value, *args[1:]], step.keywords)


def consequences(given: Condition) -> Iterator[Condition]:
    """What a condition says of other values than its subject."""
    subject, listed = given.subject, elements(given.expected)
    exact = given.relation == "equals"
    if given.relation == "raises":
        yield Condition("type", attribute(Term("caught", [subject]), "value"), given.expected)
    elif subject.calls("len") and subject.positional and truth(given.expected):
        if exact or given.relation in ("above", "at-least"):
            yield Condition("truthy", subject.positional[0])
    elif subject.op == "comprehension":
        element, source, *filters = subject.args
        if len(filters) == 1 and (given.relation == "falsy" or (exact and listed == ())):
            yield from conditions(negation(filters[0]))
        elif not filters and exact and listed and given.expected.op == "seq":
            yield from equal(call(ref("len"), [source]), const(len(listed)))
            for position, value in enumerate(listed):
                item = folding.item(source, const(position))
                yield from equal(substituted(element, Term("each", [source]), item), value)


def is_presupposed(old: Condition, subject: Term) -> bool:
    """`reply.code == 3` cannot hold unless `reply is not None` does."""
    way = way_between(subject, old.subject)
    if not way or way[-1][0] in _BLURRING | _COPYING | {"each"}:
        return False
    if old.relation in ("contains", "has-key"):
        return way[-1][0] in (f"[{show(old.expected)}]", old.expected.value)
    return old.relation == "truthy" or (old.relation == "differs" and old.expected == NONE)
