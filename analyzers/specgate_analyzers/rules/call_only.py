import re

from specgate_analyzers.assertions.body import says
from specgate_analyzers.assertions.claims import Claim, Flaw, only_wildcards, quoted
from specgate_analyzers.findings import Rule

RULE = Rule(
    name="call-only",
    category="shallow",
    severity="error",
    summary="The test checks that a mock was called, but not with what.",
    documentation="""\
A reminder that went to the wrong member, about the wrong book, still counts as one call. `ANY` for
every argument says no more than the count does.

```python
desk.remind("Persuasion")
mailer.send.assert_called_once()
```

Assert the arguments: `mailer.send.assert_called_once_with("anne", "Persuasion is due")`.
`assert_not_called` is exact, and a count is enough for a criterion that says how often.
""",
)

_ABOUT_COUNTING = re.compile(r"once|twice|times|retr[yi]|attempt|cache|memoi|count|dedup|throttl")


def flaw(claim: Claim) -> Flaw | None:
    if not claim.of_mock:
        return None
    times = claim.wanted.number if claim.relation == "call-count" else None
    wildcards = claim.relation == "equals" and only_wildcards(claim.wanted)
    if claim.relation != "called" and not times and not wildcards:
        return None
    unsure = (times or 0) > 1 or says(claim.subject.frame.scene, _ABOUT_COUNTING)
    message = f"{quoted(claim.subject)} may have been called with anything"
    fix = "assert the arguments, as with `assert_called_once_with`"
    return Flaw(RULE, "weak", message, fix, "warning" if unsure else None)
