from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="coverage-decreased",
    category="integrity",
    severity="warning",
    summary="No test runs a changed line of a feature's code, or one that ran at the merge base.",
    documentation="""\
A line that never runs is checked by nothing, however strong the tests around it are.

```diff
 def postage(parcel):
+    if parcel.fragile:
+        return 9.0        # no test sends a fragile parcel
```

A feature's code is each file in which its linked tests run a line. Lines under
`# pragma: no cover` are left out. Add a test that reaches the line, or delete the line.
""",
)


def coverage_decreased(place: Place, count: int, changed: bool, feature: str | None) -> Finding:
    what = "changed line" if changed else "line that ran at the base"
    more = f", nor {count - 1} more in this file" if count > 1 else ""
    return RULE.finding(
        f"no test runs this {what}{more}",
        fix="add a test that reaches it, or delete it",
        place=place,
        feature=feature,
        detail=what,
    )
