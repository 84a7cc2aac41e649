from specgate_analyzers.checks.drafts import DraftFact, Flaw
from specgate_analyzers.core.findings import Rule

RULE = Rule(
    name="broad-exception",
    category="shallow",
    severity="error",
    summary="Any exception passes, a slip in the test included.",
    documentation="""\
A misspelt name or a missing argument raises too, so the test passes without reaching the rule that
it is named for.

```python
with pytest.raises(Exception):
    desk.lend("Atlas")
```

Name the class, or the message: `pytest.raises(NotLendable, match="reference only")`.
""",
)
RANK = 190

_BROAD = ("Exception", "BaseException", "Warning")
_FIX = "expect the exact class, or add `match=`"


def in_fact(fact: DraftFact) -> Flaw | None:
    if fact.relation != "raises" or fact.narrowed:
        return None
    classes = fact.wanted.options
    names = (name for each in classes for name in each.types[:1])
    if broad := next((name for name in names if name in _BROAD), None):
        return Flaw(RULE, "weak", f"any `{broad}` passes", _FIX)
    if len(classes) > 3:
        return Flaw(RULE, "weak", f"any of {len(classes)} exceptions passes", _FIX, "warning")
    return None
