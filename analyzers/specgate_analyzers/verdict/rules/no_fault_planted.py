"""The sensor found nothing to break in what a criterion's tests run."""

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Judgement

RULE = Rule(
    name="no-fault-planted",
    category="sensor",
    severity="error",
    summary="A criterion's tests run no code in which the sensor could plant a fault.",
    documentation="""\
Nothing shows that such tests would fail on wrong code, so the criterion is `weak`. They may check a
library, a file or their own data, and never call the project.

```python
# WHEN a guest books THEN the system SHALL confirm the booking by name
def test_confirmation():
    assert TEMPLATE.format(name="Ina") == "Booked for Ina"  # `book` never runs
```

Let the test go through the code that a user's action runs.

```python
def test_confirmation():
    assert book("Ina").message == "Booked for Ina"
```

The behaviour may lie where the gate derives no faults: in a template, a migration, a framework's
settings or compiled code. Then write a fault for it in `faults.toml`, or waive the finding. Code
that `source`, `exclude` or `# pragma: no mutate` leaves out gets no faults either.
""",
)


def no_fault_planted(judgement: Judgement, settings: Settings) -> Finding:
    message = "no fault could be planted: its tests were seen to run no function of the project"
    if settings.source or settings.exclude:
        message += " that `source`, `exclude` and pragmas leave in"
    else:
        message += " that is free of a `no mutate` pragma"
    evidence = judgement.evidence[0]
    return RULE.finding(
        message,
        fix="test it through the project's own code, write a fault for it, or waive this",
        place=judgement.criterion.place,
        related=(evidence.place,),
        criterion=judgement.criterion,
        test=evidence.test,
    )
