from typing import Literal, NamedTuple

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="criterion-unchallenged",
    category="coverage",
    severity="error",
    summary="The setting `challenge` names a criterion that written faults do not back.",
    documentation="""\
The gate's own faults cannot know what a criterion means. A criterion is challenged once it has at
least two written faults, each of its promises is quoted by one, and its tests catch them all.

```toml
[tool.pytest-specgate]
challenge = ["billing:*"]
```

Where faults are missing, run `pytest-specgate challenge`, have somebody other than the tests'
author answer the brief, and add the answer with `--apply`. Where the criterion has no passing test,
or a fault gets through, it is the tests that need work. The finding's fix says which. A waiver or
the baseline can accept the gap until then.
""",
)

Remedy = Literal["link", "write", "renew", "replace", "run", "catch", "mend", "sharpen"]
_FIXES: dict[Remedy, str] = {
    "link": "give it a passing test first: `pytest-specgate link` finds one, `scaffold` starts one",
    "write": "`pytest-specgate challenge {key}` prints a brief to write faults from",
    "renew": "bring that fault up to date, or have it written again with "
    "`pytest-specgate challenge {key}`",
    "replace": "replace that fault with one under which the code runs and gives a wrong result",
    "run": "remove that cause, then run the gate again with the sensor on",
    "catch": "add or sharpen a test of the criterion, so that it fails on that fault",
    "mend": "its tests catch its written faults: mend what else makes it fall short of `covered`",
    "sharpen": "its tests catch its written faults: state in the spec what a test can observe",
}


class Lack(NamedTuple):
    """What keeps a criterion from being challenged, and the kind of work that ends it."""

    reason: str
    remedy: Remedy


def criterion_unchallenged(criterion: Criterion, lack: Lack) -> Finding:
    return RULE.finding(
        f"it must be challenged, but {lack.reason}",
        fix=_FIXES[lack.remedy].format(key=criterion.key),
        place=criterion.place,
        criterion=criterion,
    )
