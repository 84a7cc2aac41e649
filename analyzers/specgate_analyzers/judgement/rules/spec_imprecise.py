from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="spec-imprecise",
    category="spec",
    severity="warning",
    summary="The criterion names no result that a test could observe.",
    documentation="""\
No test can confirm or refute it, so whatever its tests assert is a guess at what was meant.

```markdown
WHEN the upload fails THEN the system SHALL handle it gracefully
```

Say what is observed: "... THEN the system SHALL respond 502 and keep the draft". An edge case that
is only a question needs its answer in the spec.
""",
)


def report(criterion: Criterion) -> Finding:
    if criterion.open_question:
        message, fix = "it is a question without an answer", "write the answer into the spec"
    else:
        message = "it names no result that a test could observe"
        fix = "say what is returned, raised, shown or stored"
    return RULE.finding(message, fix=fix, place=criterion.place, criterion=criterion)
