from collections.abc import Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import NodeId, TestRecord
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="criterion-uncovered",
    category="coverage",
    severity="error",
    summary="No test that is linked to the criterion passed.",
    documentation="""\
Nothing would turn red if this behaviour broke. The code may well run in some other test, but a line
that runs shows nothing until an assertion is tied to the criterion.

A linked test gives no evidence if it was skipped, is marked `xfail`, or passed only after a rerun.
A test that is linked to a whole group counts only for the members whose values it asserts.

```python
@pytest.mark.skip(reason="slow")
@pytest.mark.spec("2.1")
def test_refund():
    assert refund(order).cents == 1200
```

Link a test that passes, with `@pytest.mark.spec("2.1")`. `pytest-specgate link` suggests tests that
exist, and `pytest-specgate scaffold` starts new ones. If the spec is ahead of the code, list the
criterion in the setting `deferred`.
""",
)

_WHY = {
    "skipped": ("was skipped", "make the test run"),
    "xfailed": ("is expected to fail", "mend the code and remove the xfail mark"),
    "xpassed": ("passed, but is marked xfail and so cannot fail", "remove the xfail mark"),
    "flaky": ("passed only after a rerun", "make the test pass at the first try"),
}


def report(
    criterion: Criterion, outcome: Outcome, linked: Sequence[TestRecord], grouped: bool
) -> Finding:
    """`linked` are the tests that gave no evidence; `grouped` says its group has tests."""
    marker = f'@pytest.mark.spec("{criterion.key}")'
    related: tuple[Place, ...] = ()
    if linked:
        test = linked[0]
        why, fix = _WHY[test.outcome]
        name = NodeId.parse(test.id).in_file or test.id
        message = f"{name} {why}" + (f" ({test.reason})" if test.reason else "")
        related = (Place(test.file, test.line),)
    elif grouped:
        values = ", ".join(value.wording for value in outcome.identifying_values)
        message = (
            f"no test of its group asserts {values}"
            if values
            else "it names no value by which to pick its test among those of its group"
        )
        fix = f"mark the test that checks it with {marker}"
    else:
        message = "no test is linked to it"
        fix = (
            f"mark its test with {marker}; `pytest-specgate link` finds one, `scaffold` starts one"
        )
    return RULE.finding(
        message,
        fix=fix,
        place=criterion.place,
        related=related,
        criterion=criterion,
        test=linked[0].id if linked else None,
    )
