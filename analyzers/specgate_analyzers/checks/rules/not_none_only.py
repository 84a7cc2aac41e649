from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.core.findings import Rule

RULE = Rule(
    name="not-none-only",
    category="shallow",
    severity="error",
    summary="The test checks only that the result is not None.",
    documentation="""\
Every wrong result but one passes.

```python
assert desk.lend("Persuasion") is not None
```

Assert what the result holds: `assert desk.lend("Persuasion").days == 14`. As a guard before such
an assertion, the check does no harm.
""",
)
RANK = 130


def in_fact(fact: DraftFact) -> Flaw | None:
    if fact.relation != "differs" or not fact.wanted.is_none:
        return None
    message = f"any value of {quoted(fact.subject)} but None passes"
    unsure = fact.subject.argument_of("getattr")  # asks whether the attribute exists
    fix = "assert the value, or its fields"
    return Flaw(RULE, "weak", message, fix, "warning" if unsure else None)
