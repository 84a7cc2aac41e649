from specgate_analyzers.checks.claims import Claim, Flaw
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


def in_claim(claim: Claim) -> Flaw | None:
    if claim.relation != "raises" or claim.narrowed:
        return None
    classes = claim.wanted.options
    broad = next(
        (each.types[0] for each in classes if each.types[:1] and each.types[0] in _BROAD), ""
    )
    if broad:
        return Flaw(RULE, "weak", f"any `{broad}` passes", _FIX)
    if len(classes) > 3:
        return Flaw(RULE, "weak", f"any of {len(classes)} exceptions passes", _FIX, "warning")
    return None
