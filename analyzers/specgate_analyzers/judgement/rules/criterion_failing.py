from collections.abc import Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import NodeId, TestRecord
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="criterion-failing",
    category="coverage",
    severity="error",
    summary="A test that is linked to the criterion failed.",
    documentation="""\
The code does not do what the criterion asks, or the test is wrong. Other linked tests that passed
do not make up for it.

```python
@pytest.mark.spec("1.2")
def test_locked_account():
    assert sign_in("ada", "wrong").status == 423  # the code answers 401
```

Mend the code, or the test if it misreads the spec. No waiver, baseline or severity lifts this
finding.
""",
)


def report(criterion: Criterion, failed: Sequence[TestRecord]) -> Finding:
    first = failed[0]
    name = NodeId.parse(first.id).in_file or first.id
    others = f" (and {len(failed) - 1} more)" if len(failed) > 1 else ""
    return RULE.finding(
        f"{name} failed{others}" + (f": {first.reason}" if first.reason else ""),
        fix="mend the code, or the test if it misreads the spec",
        place=Place(first.file, first.line),
        related=(criterion.place,),
        criterion=criterion,
        test=first.id,
    )
