from collections.abc import Sequence

from specgate_analyzers.core.errors import did_you_mean
from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import function_id
from specgate_analyzers.specs.model import Feature

RULE = Rule(
    name="unknown-criterion",
    category="link",
    severity="error",
    summary="A `spec` marker names no criterion.",
    documentation="""\
The test claims something that no spec asks for: the ID is mistyped, or its criterion is gone.

```python
@pytest.mark.spec("PAY-40")  # the spec has PAY-04
def test_refund(): ...
```

Use an ID that `pytest-specgate list` shows, or remove the marker. Outside markers, a word that only
looks like an ID is ignored.
""",
)


def unknown_criterion(name: str, place: Place, test: str, features: Sequence[Feature]) -> Finding:
    known = [
        f"{feature.name}:{each}" if ":" in name else each
        for feature in features
        for each in (
            *(
                name
                for criterion in feature.criteria
                for name in (criterion.id, *criterion.aliases)
            ),
            *(group.id for group in feature.groups),
        )
    ]
    return RULE.finding(
        f"the marker names {name!r}, which is no criterion.{did_you_mean(name, known)}",
        fix="use an ID that `pytest-specgate list` shows, or remove the marker",
        place=place,
        test=function_id(test),
        detail=name,
    )
