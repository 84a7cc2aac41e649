from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="criterion-evaded",
    category="integrity",
    severity="error",
    summary="The change defers or blurs a criterion whose former wording would fail.",
    documentation="""\
Editing the spec is the quickest way to make a gap vanish. So where a change asks less of a
criterion, the wording at the merge base is judged by today's tests, and must pass.

```diff
-WHEN a parcel is lost THEN the system SHALL refund 40 euros
+WHEN a parcel is lost THEN the system SHALL refund 40 euros (deferred)
```

Close the gap in the tests, or undo the edit. If the team has agreed to ask less, add a waiver for
this rule and criterion; it can go once the change is merged.
""",
)


def criterion_evaded(
    how: str, criterion: Criterion, gap: Finding, related: tuple[Place, ...]
) -> Finding:
    return RULE.finding(
        f"the change {how} this criterion, and its former wording would fail: {gap.message}",
        fix="close the gap in the tests, undo the edit, or accept it with a waiver",
        place=criterion.place,
        related=related,
        criterion=criterion,
        severity="error",
    )
