from collections.abc import Iterator, Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.text import first_few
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

_SHOWN = 3


def requirements_unmapped(feature: str, rows: Sequence[Claim]) -> Iterator[Finding]:
    """One finding for all: where one row of a table names no story, most often none does."""
    if rows:
        names = first_few([row.id for row in rows], _SHOWN)
        yield RULE.finding(
            f"no story or criterion of this spec stands behind {names}",
            fix="write the ID on its criterion, or name the story or criterion in its row",
            place=rows[0].place,
            related=tuple(row.place for row in rows[1:_SHOWN]),
            feature=feature,
        )
