from collections.abc import Iterable

from specgate_analyzers.core.errors import did_you_mean
from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings_file import SETTINGS_FILE

RULE = Rule(
    name="pattern-unmatched",
    category="spec",
    severity="warning",
    summary="A pattern or ID in the settings names no criterion.",
    documentation="""\
After a typing slip or a renamed feature, the criteria that the pattern was to guard are treated
like any other.

```toml
[tool.pytest-specgate]
security = ["logn:*"]
```

Mend the pattern or remove it. `pytest-specgate list` shows each feature's name and IDs.
""",
)


def pattern_unmatched(setting: str, pattern: str, known: Iterable[str], line: int = 0) -> Finding:
    return RULE.finding(
        f"the `{setting}` pattern `{pattern}` names no criterion.{did_you_mean(pattern, known)}",
        fix="mend or remove it; `pytest-specgate list` shows the IDs",
        place=Place(SETTINGS_FILE, line),
        detail=f"{setting} {pattern}",
    )
