import ast

from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.checks.ownership import is_own_fact
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name

RULE = Rule(
    name="no-project-code",
    category="shallow",
    severity="error",
    summary="The checked value comes from the test and Python alone, never from the project.",
    documentation="""\
The test works the result out itself, so it would pass with the project's code deleted.

```python
def test_late_fee():
    days, rate = 3, 15
    assert days * rate == 45
```

Call the project and assert what it gives: `assert late_fee(days=3) == 45`.
""",
)
RANK = 90


def in_fact(fact: DraftFact) -> Flaw | None:
    fix = "call the project's code and assert what it gives"
    if fact.block and _raises_itself(fact):
        return Flaw(RULE, "void", "the test raises the expected exception itself", fix)
    if not is_own_fact(fact):
        return None
    what = "the exception" if fact.of_error else quoted(fact.subject)
    return Flaw(RULE, "void", f"{what} does not depend on the project's code", fix)


def _raises_itself(fact: DraftFact) -> bool:
    """Unless the message of the project's exception, or another context manager, is on trial."""
    *before, last = fact.block
    if not isinstance(last, ast.Raise) or fact.narrowed or not last_name(last.exc)[:1].isupper():
        return False
    managers = getattr(fact.subject.outline.parent[last], "items", ())
    return len(managers) == 1 and all(isinstance(each, ast.Expr | ast.Assign) for each in before)
