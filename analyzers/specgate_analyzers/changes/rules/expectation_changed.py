from specgate_analyzers.changes.model import SuiteEdit
from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="expectation-changed",
    category="integrity",
    severity="warning",
    summary="An expected value or a snapshot changed while its criterion did not.",
    documentation="""\
When a test is edited to expect whatever the code now gives, it records a fault as the truth.

```diff
-    assert invoice.due_in_days == 30
+    assert invoice.due_in_days == 14
```

Nothing is raised when the test's criterion changes in the same change. If the new value is the
wanted one, say so in the spec; if not, restore the value and mend the code.
""",
)

_FIX = "if the new value is wanted, say so in the spec; else restore it and mend the code"


def expectation_changed(edit: SuiteEdit, what: str) -> Finding:
    return edit.finding(RULE, f"the expected value changed: {what}", _FIX)


def snapshot_changed(before: Place, after: Place) -> Finding:
    message = "a snapshot changed while no criterion of its tests did"
    return RULE.finding(message, fix=_FIX, place=after, related=(before,))
