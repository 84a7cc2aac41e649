"""The tests of a new or reworded criterion do not need the change that brings it."""

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.judgement.model import Judgement

RULE = Rule(
    name="passes-without-change",
    category="sensor",
    severity="warning",
    summary="The tests of a new or reworded criterion also pass on the code of the base.",
    documentation="""\
With `--spec-base`, the sensor takes the change's Python code back, and runs the tests of each
criterion that the change adds or rewords. If they still pass, they do not test what is new.

```python
# New: WHEN a member books THEN the system SHALL take 10% off
def test_member_price():
    assert price(nights=0, member=True) == 0  # the old code gave that too
```

Choose a case in which the old code and the new differ.

```python
def test_member_price():
    assert price(nights=2, member=True) == 180
```

If the criterion only writes down what the code did already, there is nothing to mend.
""",
)


def passes_without_change(judgement: Judgement) -> Finding:
    return RULE.finding(
        "it is new or reworded, but its tests also pass with the change's code taken back",
        fix="add a case that fails on the old code, unless the code met this criterion already",
        place=judgement.criterion.place,
        related=tuple(each.place for each in judgement.evidence[:1]),
        criterion=judgement.criterion,
    )
