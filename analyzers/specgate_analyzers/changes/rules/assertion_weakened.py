from specgate_analyzers.changes.model import SuiteEdit
from specgate_analyzers.core.findings import Finding, Rule

RULE = Rule(
    name="assertion-weakened",
    category="integrity",
    severity="error",
    summary="A check of the merge base is gone, or accepts more than it did.",
    documentation="""\
The test keeps its name and stays green, while code that it used to refuse now passes.

```diff
-    assert parcel.postage == 4.5
+    assert parcel.postage > 0
```

It covers a looser comparison, a wider tolerance, more exception types, a dropped `match=`, a part
in place of the whole, and a check that an `if`, a `return` or a handler now cuts off, in the test
or in a helper or fixture. Extracting, inlining, merging and tightening checks is no finding. Where
a check was rewritten so that the two cannot be compared, the finding is a warning.

Restore the check. If the behaviour changed, assert the new value exactly.
""",
)


def assertion_weakened(edit: SuiteEdit, what: str) -> Finding:
    fix = "restore the check, or assert the new behaviour as exactly"
    return edit.finding(RULE, what, fix if edit.sure else "confirm that no less is checked")
