import ast
import re

from specgate_analyzers.checks.body import acts_between, remarks_say
from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name

RULE = Rule(
    name="self-comparison",
    category="shallow",
    severity="error",
    summary="A value is compared with itself, with its alias or with the same call.",
    documentation="""\
When both sides come from the same code, a wrong result equals the other wrong result.

```python
expected = late_fee(days=3)
assert late_fee(days=3) == expected
```

Work the expected value out from the spec and write it down: `assert late_fee(days=3) == 45`.

These are not findings: a value that is read before an action and again after it, two objects built
alike to try their `==`, two calls compared with `is` or `!=`, and a repeated call that is meant to
show caching or determinism: the function uses a cache, a hash or random numbers, or the test's
docstring says so.
""",
)
RANK = 70

_REFLEXIVE = ("equals", "at-least", "at-most", "contains", "starts", "ends", "type")
_ABOUT_REPEATING = re.compile(r"\b(determin|stable|same|equal|cache|idempot|repeat|reproduc|twice)")
_MAY_VARY = re.compile(r"cache|hash|digest|random|seed|uuid")
_COPYING = ("copy", "deepcopy", "list", "dict")
_CONTAINERS = (("list",), ("dict",), ("set",))
_FIX = "compare it with a value worked out from the spec"


def in_fact(fact: DraftFact) -> Flaw | None:
    if fact.expected and _is_made_of_subject(fact, fact.expected):
        return Flaw(RULE, "void", f"{quoted(fact.subject)} is compared with itself", _FIX)
    if fact.expected is None or fact.relation not in _REFLEXIVE:
        return None
    expected = fact.expected.argument_of("type") if fact.relation == "type" else fact.expected
    if expected is None:
        return None
    if expected.origin is expected:
        expected = expected.argument_of("approx") or expected
    first, second = sorted((fact.subject.origin, expected.origin), key=_position)
    if first is not second and not _reads_the_same(first, second):
        return None
    shown = quoted(fact.subject)
    once = first is second or isinstance(first.node, ast.Name)
    if once and fact.actual.kind == "object" and not fact.by_identity:
        # Its class may define `==`, but the default would pass this too.
        return Flaw(RULE, "weak", f"{shown} is compared with itself", _FIX, "warning")
    if once:
        return Flaw(RULE, "void", f"{shown} is compared with itself", _FIX)
    return None if fact.by_identity else _evaluated_twice(fact, first, second)


def _is_made_of_subject(fact: DraftFact, expected: TracedTerm) -> bool:
    """`x in (1, x)`, a fresh copy of a plain container, or a dict filled from its own keys."""
    subject, made = fact.subject, expected.origin
    parts: list[TracedTerm | None]
    match fact.relation, made.node:
        case "one-of", ast.List(options) | ast.Tuple(options) | ast.Set(options):
            return any(made[each].origin is subject.origin for each in options)
        case "equals", ast.Dict(keys, values):
            parts = [made[v].holder if k else made[v] for k, v in zip(keys, values, strict=True)]
        case "equals", ast.Call(_, arguments) if last_name(made.node) in _COPYING:
            parts = [made[arguments[0]] if arguments else made.holder]
        case _:
            return False
    plain = fact.actual.types[:1] in _CONTAINERS and not fact.by_identity
    if not (plain and parts and all(each and each.origin is subject.origin for each in parts)):
        return False
    return made is expected or (
        made.frame is subject.frame and not acts_between(made.frame, made.node, subject.node)
    )


def _evaluated_twice(fact: DraftFact, first: TracedTerm, second: TracedTerm) -> Flaw | None:
    shown = quoted(first)
    has_call = any(isinstance(each, ast.Call) for each in walk(first.node))
    if acts_between(first.frame, first.node, second.node):
        if fact.same_object and not has_call and fact.actual.types[:1] in _CONTAINERS:
            message = f"the saved {shown} is the same object, so it changes along with it"
            return Flaw(RULE, "weak", message, "save a copy before the action", "warning")
        return None
    if not has_call:
        return Flaw(RULE, "void", f"{shown} is compared with itself", _FIX)
    name = last_name(first.node)
    builds = name[:1].isupper() or (first.callee and first.callee.file and not first.callee.line)
    if builds or _may_vary(first) or remarks_say(first.frame.traced, _ABOUT_REPEATING):
        return None
    message = f"the expected value comes from the same call, {shown}"
    return Flaw(RULE, "weak", message, _FIX, "warning" if fact.actual.kind == "object" else None)


def _may_vary(call: TracedTerm) -> bool:
    """Whether two calls could well differ, so that their agreeing is worth a test."""
    found = call.called("project", "test")
    nodes = (*walk(call.node), *(walk(found[1]) if found else ()))
    return any(_MAY_VARY.search(getattr(each, "arg", None) or last_name(each)) for each in nodes)


def _position(term: TracedTerm) -> tuple[int, int]:
    return term.node.lineno, term.node.col_offset


def _reads_the_same(first: TracedTerm, second: TracedTerm) -> bool:
    for call, helper in ((first, second), (second, first)):
        wraps_it = helper.result and call.frame is helper.frame and helper.result.text == call.text
        if wraps_it and not call.is_constant:
            return True
    if type(first.node) is not type(second.node) or first.frame is not second.frame:
        return False
    if first.source != second.source or first.is_constant:
        return False
    together = first.outline.statement_of(first.node) is first.outline.statement_of(second.node)
    return together or all(
        ours.binding is theirs.binding
        and (ours.binding is not None or not ours.outline.bindings_of(ours.node))  # type: ignore[arg-type]
        for ours, theirs in zip(first.names(), second.names(), strict=True)
    )
