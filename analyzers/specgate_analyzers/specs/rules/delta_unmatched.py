from collections.abc import Iterable

from specgate_analyzers.core.errors import did_you_mean
from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="delta-unmatched",
    category="spec",
    severity="error",
    summary="A delta of an OpenSpec change names no requirement of its capability.",
    documentation="""\
A delta is laid over its capability by the names of its requirements. Where a name matches none, the
old wording gates beside the new, and OpenSpec will refuse to archive the change.

```markdown
## MODIFIED Requirements

### Requirement: Car fair
```

Spell the name as the capability's spec does, or move a new requirement under `ADDED`. Removing a
requirement that is not there is only a warning, since the change may have been synced already.
""",
)


def unknown(feature: str, operation: str, name: str, place: Place, known: Iterable[str]) -> Finding:
    return RULE.finding(
        f"the {operation.upper()} requirement `{name}` is not in {feature}."
        f"{did_you_mean(name, known)}",
        fix="spell the name as the capability's spec does, or put a new requirement under ADDED",
        place=place,
        feature=feature,
        detail=name,
        severity="warning" if operation == "removed" else "error",
    )


def nameless(feature: str, place: Place) -> Finding:
    return RULE.finding(
        "this delta names no requirement",
        fix="write `### Requirement: NAME` under a heading such as `## ADDED Requirements`",
        place=place,
        feature=feature,
        detail=place.text,
    )
