import ast
import re

from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name

RULE = Rule(
    name="truthiness-only",
    category="shallow",
    severity="error",
    summary="The test checks only that a result which is not a bool is true.",
    documentation="""\
Any number but zero passes, and so does any object, text or list that is not empty.

```python
assert desk.reminder("Persuasion")
```

Compare it with the value that it should have. Asserting a bool, a regular expression's match or an
object with its own `__bool__` is exact, and so is `assert not errors`.
""",
)
RANK = 140

_PREDICATE = re.compile(r"_?(is|has|can|should|contains|match|exists|findall|count|search)(_|es|$)")


def in_fact(fact: DraftFact) -> Flaw | None:
    actual, node = fact.actual, fact.subject.origin.node
    if fact.relation != "truthy" or actual.is_bool or actual.own_truth or "Match" in actual.types:
        return None
    filters = isinstance(node, ast.ListComp | ast.SetComp)
    masks = isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd)
    if filters or masks or _PREDICATE.match(last_name(node)):
        return None
    if not actual.types and isinstance(node, ast.Call):
        return None
    message = f"any value of {quoted(fact.subject)} passes, unless it is empty or zero"
    fix = "compare it with the value that it should have"
    sure = actual.types and last_name(node) != "hash"
    return Flaw(RULE, "weak", message, fix, None if sure else "warning")
