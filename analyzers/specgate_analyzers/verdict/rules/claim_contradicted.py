from collections.abc import Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.specs.model import Claim

RULE = Rule(
    name="claim-contradicted",
    category="claim",
    severity="error",
    summary="The spec calls work done while its criterion has a gap.",
    documentation="""\
People plan by the ticks in `tasks.md` and the word Verified in a traceability table. One that
the tests do not bear out hides work that is still to do.

```markdown
### T4: Refund a cancelled order
**Requirement**: SHOP-09
- [x] The full amount goes back
```

If SHOP-09 is failing, uncovered, shallow, unmatched or weak, the tick is contradicted. Close the
criterion's own gap, or take the claim back until it is closed.
""",
)


def claim_contradicted(judgement: Judgement, claims: Sequence[Claim]) -> Finding:
    criterion, first = judgement.criterion, claims[0]
    said = f"is marked {first.stated}" if first.kind == "row" else "is ticked as done"
    more = f" ({len(claims) - 1} more say so too)" if len(claims) > 1 else ""
    return RULE.finding(
        f"{first.id} {said}{more}, but the criterion is {judgement.status}",
        fix=f"close the gap of {criterion.id} first, or take the claim back",
        place=first.place,
        related=(*(claim.place for claim in claims[1:]), criterion.place),
        criterion=criterion,
    )
