from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="gate-relaxed",
    category="integrity",
    severity="warning",
    summary="The change makes the gate easier to pass.",
    documentation="""\
Each of these may be right, and each can also hide a gap, so a reviewer must see it: a new or
extended waiver, a `no mutate` or `no cover` pragma, a new baseline entry, a lower severity or
sensor, narrower paths, a value that `values` now ignores or no longer requires, and a criterion
that is removed, deferred or made less exact.

```diff
 [tool.pytest-specgate.severity]
+criterion-uncovered = "warning"
```

Where the base is stricter on `severity`, `security` or `critical`, it holds for this run, and the
new setting takes effect once it is merged. No waiver or baseline lifts this finding.

Have a second person approve the edit, or take it out of the change.
""",
)


def gate_relaxed(
    what: str,
    place: Place,
    before: tuple[Place, ...] = (),
    feature: str | None = None,
    detail: str = "",
) -> Finding:
    return RULE.finding(
        f"the change {what}",
        fix="have a reviewer approve this, or take it out of the change",
        place=place,
        related=before,
        feature=feature,
        detail=what + detail,
    )
