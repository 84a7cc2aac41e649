import ast

from specgate_analyzers.checks.drafts import DraftFact, Flaw, only_wildcards, quoted
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import is_fixed
from specgate_analyzers.checks.spelling import arguments_of
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.asserting_calls import is_check

RULE = Rule(
    name="keys-only",
    category="shallow",
    severity="error",
    summary="The test checks that fields exist, but not what they hold.",
    documentation="""\
A field that is present can hold anything, `None` included.

```python
receipt = desk.lend("Persuasion")
assert "due" in receipt
assert hasattr(desk, "loans")
```

Assert each field by its value: `assert receipt["due"] == date(2030, 5, 14)`. Looking for a key that
the test gave to the code, such as a name in a registry, is exact and no finding.
""",
)
RANK = 170


def in_fact(fact: DraftFact) -> Flaw | None:
    wildcards = fact.relation == "equals" and only_wildcards(fact.wanted)
    if not wildcards and (fact.relation != "has-key" or _keys_are_data(fact)):
        return None
    message = f"the fields of {quoted(fact.subject)} may hold anything"
    keys = fact.wanted.options
    sure = all(str(each.scalar).isidentifier() and str(each.scalar).islower() for each in keys)
    return Flaw(
        RULE, "weak", message, "assert each field by its value", None if sure else "warning"
    )


def _is_written_down(keys: TracedTerm) -> bool:
    """Also in a list that the test loops over, or as a helper's further arguments."""
    origin = keys.origin
    if origin.binding and origin.binding.kind == "part" and origin.binding.source:
        origin = origin[origin.binding.source].origin
    function = origin.frame.function
    if function and origin.binding and origin.binding.node is function.args.vararg:
        call = origin.frame.call
        return call is not None and isinstance(call.args[-1], ast.Constant)
    return is_fixed(keys) or is_fixed(origin)


def _keys_are_data(fact: DraftFact) -> bool:
    """In a registry or a cache the keys are the content, not the names of fields."""
    expected = fact.expected
    if expected is None:
        return False
    keys = [each.scalar for each in fact.wanted.options]
    nodes = list(walk(expected.frame.function or expected.node))
    stores = (n for n in nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store))
    given = {str(expected[node.slice].literal.scalar) for node in stores}
    if fact.actual.kind != "mapping":
        return given.issuperset(keys)
    if not _is_written_down(expected) or not all(isinstance(key, str) for key in keys):
        return True
    for call in (expected[node] for node in nodes if isinstance(node, ast.Call)):
        to_the_code = call.callee and call.callee.origin in ("project", "library")
        arguments = [call[each] for each in arguments_of(call.node)]  # type: ignore[arg-type]
        if to_the_code and not is_check(call.node) and expected not in (call, *arguments):
            given |= {each.origin.source for each in arguments}
            given |= {str(each.literal.scalar) for each in arguments}
    return expected.origin.source in given or not given.isdisjoint(keys)
