from collections.abc import Iterator, Sequence

from specgate_analyzers.findings import Finding, Rule
from specgate_analyzers.specs.model import Claim

RULE = Rule(
    name="requirement-unmapped",
    category="spec",
    severity="warning",
    summary="A row of the traceability table points at no criterion.",
    documentation="""\
The row's ID looks tracked, but no criterion stands behind it, so a test that names it proves
nothing. Rows are never matched to criteria by their order, which is wrong more often than right.

```markdown
| Requirement ID | Story           | Status  |
|----------------|-----------------|---------|
| PAY-09         | P3: Instalments | Pending |
```

Name a story of the spec or a criterion (`AC-04`, `US2-AC1`) in the row, or write the ID on its
criterion.
""",
)


def requirements_unmapped(feature: str, rows: Sequence[Claim]) -> Iterator[Finding]:
    for row in rows:
        yield RULE.finding(
            f"{row.id} points at no story or criterion of this spec",
            fix=f"write {row.id} on its criterion, or name the story or criterion in this row",
            place=row.place,
            feature=feature,
            detail=row.id,
        )
