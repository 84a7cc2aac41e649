from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.judgement.assertions import Asserted
from specgate_analyzers.judgement.model import Evidence
from specgate_analyzers.judgement.shortfalls import Shortfall
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.stated import STATED
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="outcome-unasserted",
    category="outcome",
    severity="error",
    summary="No linked test asserts a value, field or unchanged state that the spec gives.",
    documentation="""\
The tests check something, but this part of the result could be wrong and they would still pass.

```python
# WHEN the seat is taken THEN the system SHALL raise `SeatTaken` and leave the bookings unchanged
@pytest.mark.spec("2.1")
def test_taken_seat(hall):
    with pytest.raises(SeatTaken):
        hall.book("A1", "bob")
```

Assert the missing part, here `assert hall.bookings == {"A1": "ada"}` after the block. A value that
stands only in a test's input, an assertion's message or a skipped row is not asserted. A named
field needs its value: the key's presence is not enough.

It is a warning where a right test may look like this, as when it asserts a few words of a long
message, or reads an object that it got before the action. The error code of a Reject rule must be
asserted by some test of the feature, even when the rule itself does not gate.

If the value is no part of the result, list it under `ignore` in the setting `values`.
""",
)


def report(criterion: Criterion, gap: Shortfall, cited: Evidence) -> Finding:
    expected = gap.expected
    if expected.kind == "field":
        says, lacks = f"the spec names {expected.wording}", "and no test asserts its value"
        fix = f"compare `{expected.field}` with the exact value that it should hold"
    else:
        says, lacks = f"the spec says {expected.wording}", "and no test asserts it"
        fix = f"assert {expected.wording}"
    if expected.cue == STATED:
        says = f"the settings require {expected.wording}"
    if expected.negated:
        fix = f"assert that {expected.wording.removeprefix('not ')} is absent"
    message = f"{says}, but {gap.remark}" if gap.remark else f"{says}, {lacks}"
    if gap.doubtful and not expected.certain:
        fix += ", if it is part of the result"
    return RULE.finding(
        message,
        fix=fix,
        place=gap.near.check.place if gap.near else cited.place,
        related=(criterion.place,),
        criterion=criterion,
        test=gap.near.test if gap.near else cited.test,
        detail=expected.wording,
        severity="warning" if gap.doubtful else None,
    )


def report_state(criterion: Criterion, kept: str, cited: Evidence) -> Finding:
    return RULE.finding(
        f'the spec says "{kept}", and no test reads that state after the action',
        fix="after the action, assert the state that must not change",
        place=cited.place,
        related=(criterion.place,),
        criterion=criterion,
        test=cited.test,
        detail="unchanged",
    )


def report_early_read(criterion: Criterion, kept: str, read: Asserted) -> Finding:
    return RULE.finding(
        f'the spec says "{kept}", and the test reads an object that it got before the action',
        fix="load it again after the action: this one may be a copy, which cannot change",
        place=read.check.place,
        related=(criterion.place,),
        criterion=criterion,
        test=read.test,
        detail="read before the action",
        severity="warning",
    )


def report_error_code(criterion: Criterion, code: Expected) -> Finding:
    return RULE.finding(
        f"no test of this feature asserts the error code {code.wording}",
        fix=f"test this rejection, assert {code.wording}, and link the test to {criterion.id}",
        place=criterion.place,
        criterion=criterion,
        detail="error code",
        severity="error",
    )
