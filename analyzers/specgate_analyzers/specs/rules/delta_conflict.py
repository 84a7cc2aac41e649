from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="delta-conflict",
    category="spec",
    severity="error",
    summary="Two OpenSpec changes give one requirement different scenarios.",
    documentation="""\
A delta replaces a requirement whole, so the change that is archived last undoes the other. Until
the conflict is settled, the gate judges only one of the two wordings.

```text
openspec/changes/raise-fare/specs/fares/spec.md    MODIFIED  Car fare
openspec/changes/free-cars/specs/fares/spec.md     REMOVED   Car fare
```

Archive the finished change, then write the other against the new spec. A change that adds a
requirement which the spec already has in other words gets a warning, and its own wording gates.
""",
)


def between(feature: str, name: str, place: Place, other: Place) -> Finding:
    return RULE.finding(
        f"the requirement `{name}` is also changed in {other.file}, and differently",
        fix="archive the finished change, then write the other against the new spec",
        place=place,
        related=(other,),
        feature=feature,
        detail=name,
    )


def added_again(feature: str, name: str, place: Place, existing: Place) -> Finding:
    return RULE.finding(
        f"the ADDED requirement `{name}` is in the spec already, with other scenarios",
        fix="move it under MODIFIED, or archive the change if it is finished",
        place=place,
        related=(existing,),
        feature=feature,
        detail=name,
        severity="warning",
    )
