from collections.abc import Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import count

RULE = Rule(
    name="unfilled-template",
    category="spec",
    severity="warning",
    summary="A spec still holds its template's placeholders.",
    documentation="""\
A placeholder states nothing, so it is not judged. A spec of nothing else is left out of the run.

```markdown
1. WHEN [event] THEN the system SHALL [behaviour]
```

Fill the line in, or delete it.
""",
)


def unfilled_template(blanks: Sequence[Place], feature: str | None) -> Finding:
    """Without a `feature`, the whole file is a template."""
    criteria = count(len(blanks), "criterion is", "criteria are")
    whole = "this spec is an unfilled template, so it is left out"
    return RULE.finding(
        f"{criteria} still the template's placeholder, and not judged" if feature else whole,
        fix="fill the placeholders in, or delete them",
        place=blanks[0],
        feature=feature,
    )
