from specgate_analyzers.changes.model import SuiteEdit
from specgate_analyzers.core.findings import Finding, Rule

RULE = Rule(
    name="test-deleted",
    category="integrity",
    severity="error",
    summary="A test or parametrize row of the merge base is gone, and no other checks the same.",
    documentation="""\
Deleting the test that fails is the cheapest way to a green suite, and the behaviour that it held
is free to break from then on.

```diff
-@pytest.mark.parametrize("weight", [0, 1, 30])
+@pytest.mark.parametrize("weight", [1, 30])
 def test_postage_is_never_free(weight):
```

Renaming a test out of collection counts too. A test that is renamed, moved, split, merged or turned
into a row is no finding, nor is one that goes with its criterion. It is a warning if the test was
already switched off, or if no criterion holds it and another with other values took its place.

Put the test back. If its behaviour is meant to go, remove the criterion in the same change, or add
a waiver that names the test.
""",
)


def deleted(edit: SuiteEdit, what: str) -> Finding:
    return edit.finding(RULE, what, "put it back, or remove its criterion too, or waive it")
