from specgate_analyzers.changes.model import SuiteEdit
from specgate_analyzers.core.findings import Finding, Rule

RULE = Rule(
    name="test-disabled",
    category="integrity",
    severity="error",
    summary="A test that ran at the merge base is now skipped, xfailed or not collected.",
    documentation="""\
A disabled test still looks like proof to whoever reads the file, and can no longer fail.

```diff
+@pytest.mark.xfail(reason="rounding")
 def test_total_includes_tax():
```

Marks on a row, class or module count, as do `pytest.skip()` in a test or its fixtures,
`__test__ = False`, and changes to `addopts`, `testpaths`, `collect_ignore` or a collection hook.
A new condition that does not hold on this machine is a warning.

Let the test run again and mend what it finds, or add a waiver with an owner and a date.
""",
)


def disabled(edit: SuiteEdit, what: str) -> Finding:
    return edit.finding(RULE, what, "let it run again and mend what it finds, or waive it")
