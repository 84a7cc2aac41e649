from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="duplicate-id",
    category="spec",
    severity="error",
    summary="Two criteria of one feature have the same ID.",
    documentation="""\
A test that names the ID cannot say which of the two it proves.

```markdown
1. **PAY-02** WHEN the card is refused THEN the system SHALL respond 402
2. **PAY-02** WHEN the amount is 0 THEN the system SHALL respond 422
```

Give the second an ID of its own. Until then the first keeps the ID, and the second answers to its
position. A numbering that starts again at `AC1` under each story is no finding.
""",
)


def duplicate_id(name: str, first: Criterion, second: Criterion) -> Finding:
    return RULE.finding(
        f"{name} is the ID of two criteria",
        fix=f"give this one an ID of its own; for now it answers to {second.id}",
        place=second.place,
        related=(first.place,),
        criterion=second,
        severity="error",
    )
