from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.judgement.assertions import Asserted
from specgate_analyzers.judgement.shortfalls import shown
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="outcome-mismatch",
    category="outcome",
    severity="error",
    summary="The test asserts another value than the spec gives.",
    documentation="""\
The test passes, so the code agrees with it, and both disagree with the spec. This is what a test
looks like when it was written from the code's output.

```python
# WHEN the password is wrong THEN the system SHALL respond 401
@pytest.mark.spec("1.2")
def test_wrong_password(client):
    assert client.sign_in("ada", "guess").status == 403
```

Decide which is right. Then change the code and the test, or change the spec.
""",
)


def report(criterion: Criterion, expected: Expected, conflicting: Asserted) -> Finding:
    if expected.negated:
        fix = "make the code leave it out and assert that, or change the spec"
    else:
        fix = f"make the code give {expected.wording} and assert it, or change the spec"
    return RULE.finding(
        f"the spec says {expected.wording}, the test asserts {shown(conflicting)}",
        fix=fix,
        place=conflicting.check.place_in_test,
        related=(criterion.place,),
        criterion=criterion,
        test=conflicting.test,
        detail=expected.wording,
    )
