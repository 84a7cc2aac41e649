import ast

from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.checks.guards import CheckContext
from specgate_analyzers.core.findings import Rule

RULE = Rule(
    name="constant-assertion",
    category="shallow",
    severity="error",
    summary="The assertion is true whatever the code does.",
    documentation="""\
Constants, non-empty tuples, generators and methods that were never called are always true. So is
an `or` with such a part, or with a condition and its opposite, and `==` with an object that
equals everything, such as `ANY` or a result whose `__eq__` only returns True.

```python
assert (late_fee(days=3) == 45, "three days")  # a tuple
assert loan.state == "open" or "renewed"  # the string alone is true
assert loan.is_overdue  # the method, not its result
assert (fee > 0 for fee in fees)  # `all` is missing
assert desk.titles().sort() == titles.sort()  # both are None
```

Write the condition that was meant, then break the code once to see the test fail.
""",
)
RANK = 50

_LAZY = ("generator", "async_generator", "map", "filter", "zip")
_IN_PLACE = ("sort", "reverse", "shuffle", "append", "extend", "insert", "update", "add", "clear")
_METHODS = ("method", "builtin_function_or_method", "method-wrapper", "function")
_OPPOSITES = (
    {"equals", "differs"},
    {"truthy", "falsy"},
    {"contains", "lacks"},
    {"has-key", "lacks"},
    {"above", "at-most"},
    {"below", "at-least"},
    {"at-least", "at-most"},
)
_ASSERT_THE_RESULT = "assert the value that the code should produce"


def in_fact(fact: DraftFact) -> Flaw | None:
    if fact.relation == "either":
        found = _both_ways(fact)
    elif _changes_in_place(fact):
        found = f"{quoted(fact.subject)} is always None", "check the value after the call"
    elif fact.relation == "truthy":
        found = _always_true(fact)
    else:
        found = _accepts_anything(fact)
    constant = fact.subject.is_constant and (not fact.expected or fact.expected.is_constant)
    if not found and constant and fact.relation not in ("either", "opaque"):
        found = "the assertion holds only constants, so it cannot fail", _ASSERT_THE_RESULT
    return Flaw(RULE, "void", *found) if found else None


def in_context(context: CheckContext) -> Flaw | None:
    """`if fee == 45: assert fee == 45`"""
    frame, check = context.steps[-1]
    match check, frame.outline.parent[check]:
        case ast.Assert(condition), ast.If(guard, [first, *_], []) if first is check:
            if frame.term(condition).source == frame.term(guard).source:
                return Flaw(
                    RULE, "void", "the assertion runs only if it is true", "remove the `if`"
                )
    return None


def _changes_in_place(fact: DraftFact) -> bool:
    callee = fact.subject.origin.callee
    in_place = (
        callee
        and callee.origin in ("standard", "library")
        and callee.name.rpartition(".")[2] in _IN_PLACE
    )
    return bool(in_place) and fact.actual.is_none


def _always_true(fact: DraftFact) -> tuple[str, str] | None:
    node, shown = fact.subject.origin.node, quoted(fact.subject)
    kind = fact.actual.types[0] if fact.actual.types else ""
    written = fact.subject.origin is fact.subject
    if isinstance(node, ast.Tuple) and node.elts:
        return "a non-empty tuple is always true", "take the message out of the parentheses"
    if isinstance(node, ast.ListComp) and not any(each.ifs for each in node.generators):
        return "a list is true whatever it holds", "put the condition inside `all(...)`"
    if isinstance(node, ast.GeneratorExp) or kind in _LAZY:
        return f"{shown} is an iterator, which is always true", "use `all(...)`, or compare a list"
    if kind == "coroutine":
        return f"{shown} is a coroutine, which is always true", "await it"
    if kind in _METHODS and isinstance(node, ast.Attribute | ast.Name | ast.Lambda):
        return f"{shown} is a function, which is always true", "call it and assert its result"
    if written and isinstance(node, ast.Constant | ast.JoinedStr | ast.List | ast.Dict | ast.Set):
        return f"{shown} is always true", _ASSERT_THE_RESULT
    return None


def _accepts_anything(fact: DraftFact) -> tuple[str, str] | None:
    wanted = fact.wanted
    match fact.relation:
        case "equals":
            if fact.actual.kind == wanted.kind == "any":
                return (
                    f"{quoted(fact.subject)} equals every value",
                    "assert its fields, or mend its `__eq__`",
                )
            anything = wanted.kind == "any"
        case "contains" | "starts" | "ends":
            anything = wanted.scalar == "" and fact.actual.kind != "sequence"
        case "matches":
            anything = wanted.scalar in ("", ".*", "^.*", "^.*$")
        case "type":
            anything = wanted.types == ("object",) and not fact.by_identity
        case "one-of":
            anything = {True, False} <= {each.scalar for _, each in wanted.items if each.is_bool}
        case _:
            anything = False
    return (f"any value of {quoted(fact.subject)} passes", _ASSERT_THE_RESULT) if anything else None


def _both_ways(fact: DraftFact) -> tuple[str, str] | None:
    seen: dict[tuple[str, str], set[str]] = {}
    for (each,) in (option for option in fact.options if len(option) == 1):
        about = (each.subject.text, each.expected.text if each.expected else "")
        seen.setdefault(about, set()).add(each.relation)
    if any(pair <= relations for relations in seen.values() for pair in _OPPOSITES):
        return "the `or` accepts a condition and its opposite", "keep only the part that must hold"
    return None
