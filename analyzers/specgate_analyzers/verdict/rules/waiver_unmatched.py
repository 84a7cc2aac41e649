from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import Waiver

RULE = Rule(
    name="waiver-unmatched",
    category="integrity",
    severity="warning",
    summary="A waiver lifts no finding.",
    documentation="""\
A waiver that outlives its gap would hide the next one, and one with a misspelt name never worked.

```toml
[[tool.pytest-specgate.waivers]]
criterion = "shop:SHOP-90"    # meant SHOP-09
```

Delete the waiver or correct it. All of `criterion`, `rule`, `test` and `mutant` that it gives must
match one finding. A run that could not have seen the gap, such as one with `-k` or without the
sensor, does not raise this.
""",
)


def waiver_unmatched(waiver: Waiver, place: Place, hard_stop: bool) -> Finding:
    why = (
        "cannot lift a failed test or a security criterion's gap"
        if hard_stop
        else "matches no finding"
    )
    return RULE.finding(
        f"the waiver {waiver.ticket} for {waiver.target} {why}",
        fix="close the gap and delete the waiver" if hard_stop else "delete or correct the waiver",
        place=place,
        detail=f"{waiver.ticket} {waiver.target}",
    )
