from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="stale-link",
    category="link",
    severity="warning",
    summary="An ID now names other text, while the tests linked to it did not change.",
    documentation="""\
A link says that a test checks certain words. When the words are rewritten, or an insertion moves
the number to another criterion, the link stays and may be proof of nothing.

```diff
-2. WHEN a parcel weighs over 30 kg THEN the system SHALL refuse it
+2. WHEN a parcel is longer than 2 m THEN the system SHALL refuse it
```

Read the test against the new text, and change it or its link. An ID written on each criterion
keeps insertions from shifting the links.
""",
)


def stale_link(criterion: Criterion, before: Place, test: str, renumbered: bool) -> Finding:
    how = "now names another criterion" if renumbered else "was reworded"
    return RULE.finding(
        f"{criterion.id} {how}, while `{test.rpartition('::')[2]}` did not change",
        fix="point the test at its criterion's new ID"
        if renumbered
        else "see that the test checks the new text, and change it if not",
        place=criterion.place,
        related=(before,),
        criterion=criterion,
        test=test,
    )
