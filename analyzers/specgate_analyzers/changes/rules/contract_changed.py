from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="contract-changed",
    category="integrity",
    severity="error",
    summary="A frozen section of a spec changed without a new version.",
    documentation="""\
Others build on a frozen contract. If it is edited to fit the code, they are broken without notice.

```diff
 ## Contract
-POST /parcels -> 201
+POST /parcels -> 200
 Status: FROZEN @ v1
```

Spacing, line breaks and comments do not count. Undo the edit, or agree on it and raise the
version, as in `Status: FROZEN @ v2`.
""",
)


def contract_changed(version: str, before: Place, after: Place, feature: str | None) -> Finding:
    return RULE.finding(
        f"the section that is frozen at v{version} changed without a new version",
        fix="undo the edit, or agree on it and raise the version on the Status line",
        place=after,
        related=(before,),
        feature=feature,
        detail=before.text,
    )
