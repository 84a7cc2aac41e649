from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="spec-unread",
    category="spec",
    severity="warning",
    summary="A part of the spec may hold criteria, but none was read from it.",
    documentation="""\
A criterion that is not read needs no test, so the gate would pass without it. This rule reports a
heading that promises criteria and yields none, and a fence or comment that is never closed and so
hides the rest of the file.

```markdown
## Acceptance Criteria

Refunds go back to the card, and never exceed the price.
```

Write one criterion a list item, table row or scenario. `pytest-specgate list` shows what was read.
Under a heading that is empty on purpose, write "None".
""",
)


def heading_without_criteria(feature: str, heading: Place) -> Finding:
    return RULE.finding(
        "this heading promises criteria, but none was read below it",
        fix='write one criterion a list item, or "None" if there are none',
        place=heading,
        feature=feature,
        detail=heading.text,
    )


def unclosed_block(feature: str, start: Place, is_fence: bool) -> Finding:
    what, end = ("fence", "a line of backticks") if is_fence else ("comment", "`-->`")
    return RULE.finding(
        f"this {what} is never closed, so it hides the rest of the file",
        fix=f"close it with {end}",
        place=start,
        feature=feature,
        detail=what,
    )
