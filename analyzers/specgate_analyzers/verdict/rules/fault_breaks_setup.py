from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.judgement.model import Challenge
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="fault-breaks-setup",
    category="sensor",
    severity="warning",
    summary="A written fault fails the tests before they can check anything.",
    documentation="""\
Any test fails when its imports or its fixtures do, even one that asserts nothing. So such a fault
says nothing about the assertions, and the criterion is not challenged while it is in the file.

```toml
edits = [{ file = "rooms.py", old = "import json", new = "import no_such_module" }]
```

Replace it with a fault under which the code runs and gives a wrong result.
""",
)


def fault_breaks_setup(criterion: Criterion, challenge: Challenge) -> Finding:
    return RULE.finding(
        f"the written fault {challenge.name} fails its tests at import or in a fixture",
        fix="replace it with a fault under which the code runs and gives a wrong result",
        place=challenge.place,
        criterion=criterion,
        mutant=challenge.mutant,
    )
