import ast

from specgate_analyzers.checks.drafts import DraftFact, Flaw, is_reduction, quoted
from specgate_analyzers.checks.spelling import callee_of
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule

RULE = Rule(
    name="misplaced-reduction",
    category="shallow",
    severity="error",
    summary="An array or table is reduced to one bool in a way that loses the comparison.",
    documentation="""\
`.all()` before `==` compares two bools, and `.any()` after it needs only one equal element.
Python's own `all` goes through the column names of a DataFrame, which are always true.

```python
assert fees().all() == np.array([15, 45]).all()
assert (fees() == np.array([15, 45])).any()
assert all(loans() == expected_frame)
```

Use `numpy.testing.assert_array_equal` or `pandas.testing.assert_frame_equal`.
""",
)
RANK = 105

_FIX = "compare the whole, with `assert_array_equal` or `assert_frame_equal`"


def in_fact(fact: DraftFact) -> Flaw | None:
    subject, actual = fact.subject, fact.actual
    if fact.relation == "truthy" and "DataFrame" in actual.types:
        return Flaw(RULE, "void", f"only the column names of {quoted(subject)} are looked at", _FIX)
    reduced = fact.relation == "equals" and actual.is_bool and is_reduction(subject)
    if reduced and fact.expected and (is_reduction(fact.expected) or not fact.wanted.is_bool):
        return Flaw(RULE, "weak", f"{quoted(subject)} is one bool before it is compared", _FIX)
    if _needs_one_equal_element(fact.relation, subject.origin):
        return Flaw(RULE, "weak", f"one equal element satisfies {quoted(subject)}", _FIX)
    return None


def _needs_one_equal_element(relation: str, call: TracedTerm) -> bool:
    """`(a == b).any()` and `not (a != b).all()`. With a single `b`, it is a fair search."""
    operator = {("truthy", "any"): ast.Eq, ("falsy", "all"): ast.NotEq}
    wanted = operator.get((relation, callee_of(call.node)))
    reduced = next(iter(call.arguments), call.holder) if wanted else None
    if reduced is None or not isinstance(compared := reduced.origin.node, ast.Compare):
        return False
    other = reduced.origin[compared.comparators[0]].origin.node
    is_array = isinstance(other, ast.List) or callee_of(other) in ("array", "Series", "DataFrame")
    return is_array and type(compared.ops[0]) is wanted
