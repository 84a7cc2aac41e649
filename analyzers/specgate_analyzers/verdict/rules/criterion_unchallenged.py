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

Run `pytest-specgate challenge`, have somebody other than the tests' author answer the brief, and
add the answer with `--apply`. A waiver or the baseline can accept the gap until then.
""",
)


def criterion_unchallenged(criterion: Criterion, lack: str) -> Finding:
    return RULE.finding(
        f"it must be challenged, but {lack}",
        fix=f"`pytest-specgate challenge {criterion.key}` prints a brief to write faults from",
        place=criterion.place,
        criterion=criterion,
    )
