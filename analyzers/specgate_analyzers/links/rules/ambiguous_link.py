from collections.abc import Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.links.catalog import Target

RULE = Rule(
    name="ambiguous-link",
    category="link",
    severity="warning",
    summary="A test names an ID or title that several criteria share, so it links to none.",
    documentation="""\
Features that each start at `FR-001` share their IDs. A guess could credit the wrong criterion, so
the name is not counted.

```python
\"\"\"Tests for specs/002-refunds.\"\"\"

@pytest.mark.spec("002-refunds:FR-001")
def test_refund(): ...
```

Either line settles it: name the feature in the file's docstring or path, or write `feature:ID`.
""",
)

_SHOWN = 2


def ambiguous_links(uses: Sequence[tuple[str, Place, Sequence[Target]]]) -> Finding:
    """One finding for all: a suite with this habit has it in hundreds of places."""
    ordered = sorted(uses, key=lambda use: (use[1], use[0]))
    name, place, targets = ordered[0]
    keys = [
        f"{each.feature}:{each.members[0] if len(each.members) == 1 else name}" for each in targets
    ]
    meanings = " or ".join(keys[:_SHOWN]) + (" or others" if len(keys) > _SHOWN else "")
    files = len({use[1].file for use in ordered})
    where = f" in {files} files" if files > 1 else ""
    others = f"; {len(ordered)} such names{where} link nothing" if len(ordered) > 1 else ""
    return RULE.finding(
        f"`{name}` may mean {meanings}{others or ', so it links nothing'}",
        fix=f"name the feature in the file's docstring or path, write `{keys[0]}`, or run "
        "`pytest-specgate link`",
        place=place,
        related=tuple(dict.fromkeys(use[1] for use in ordered[1:] if use[1] != place))[:_SHOWN],
    )
