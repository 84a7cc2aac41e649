from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import Waiver

RULE = Rule(
    name="waiver-expired",
    category="integrity",
    severity="warning",
    summary="A waiver is past its last day and waives nothing.",
    documentation="""\
A risk is accepted for a time. From the day after `expires`, the findings that the waiver covered
count again, and this notice tells why a run that passed yesterday fails today.

```toml
[[tool.pytest-specgate.waivers]]
criterion = "shop:SHOP-09"
expires = 2020-06-30
```

Close the gap and delete the waiver, or have its owner set a new date.
""",
)


def waiver_expired(waiver: Waiver, place: Place) -> Finding:
    return RULE.finding(
        f"the waiver {waiver.ticket} for {waiver.target} expired on {waiver.expires} "
        "and waives nothing",
        fix=f"close the gap and delete the waiver, or ask {waiver.owner} for a new date",
        place=place,
        detail=f"{waiver.ticket} {waiver.target}",
    )
