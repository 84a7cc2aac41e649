from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.core.findings import Rule

RULE = Rule(
    name="misused-assert-true",
    category="shallow",
    severity="error",
    summary="The expected value stands where the message belongs.",
    documentation="""\
The second argument of `assertTrue`, like what follows the comma of an `assert`, is the text to show
on failure. Nothing is compared with it.

```python
self.assertTrue(late_fee(days=3), 45)
assert late_fee(days=3), 45
```

Compare the two: `self.assertEqual(late_fee(days=3), 45)`.
""",
)
RANK = 100


def in_fact(fact: DraftFact) -> Flaw | None:
    actual, message = fact.actual, fact.message
    if fact.relation != "truthy" or message is None or not message.types or actual.is_bool:
        return None
    is_text = "str" in message.types
    if is_text and not ("str" in actual.types and " " not in str(message.scalar)):
        return None
    text = f"the value after {quoted(fact.subject)} is taken as the message, and is not compared"
    return Flaw(RULE, "weak", text, "use `assertEqual`, or `==`")
