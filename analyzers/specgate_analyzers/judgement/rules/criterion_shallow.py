from collections.abc import Iterator, Sequence

from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.judgement.comparison import OutcomeComparison
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="criterion-shallow",
    category="shallow",
    severity="error",
    summary="The criterion's tests pass, but no assertion that ran checks a value.",
    documentation="""\
These tests would pass with almost any code, so the criterion only looks tested. A warning beside
this error says what is wrong with each test.

```python
# WHEN a coupon is applied THEN the system SHALL take its value off the total
@pytest.mark.spec("1.3")
def test_coupon(cart):
    assert cart.apply("SPRING") is not None
```

Assert the result that the criterion describes: `assert cart.total == 1800`.

A success code (status 2xx, exit code 0) is enough only where the criterion asks for nothing else.
Likewise a bare call is enough where the criterion says only that nothing is raised, and a call
count where it says how often. A test that could not be analysed gives no evidence.
""",
)

Checked = Sequence[tuple[TestRecord, TestChecks]]


def report(
    criterion: Criterion, outcome: Outcome, tests: Checked, comparison: OutcomeComparison
) -> Finding:
    # Everything that is missing is named now, so that mending one gap does not reveal the next.
    missing = [gap.expected.wording for gap in comparison.shortfalls if not gap.doubtful]
    if comparison.unchecked_state:
        missing.append(f'"{outcome.kept}"')
    values = ", ".join(missing)
    fix = f"assert {values}" if values else "assert the result that the criterion describes"
    test, checks = next((each for each in tests if each[1].findings), tests[0])
    place, subject = Place(test.file, test.line), test.id
    if comparison.only_success:
        place, subject = comparison.evidence[0].place, comparison.evidence[0].test
        message = "the test asserts only that the action succeeded, not what it did"
        fix = f"assert {values or 'the rest of the result'} as well"
    elif checks.problem:
        message = f"its test could not be analysed: {checks.problem}"
        fix = "link a test that is a plain Python function or method"
    elif checks.findings:
        cause = checks.findings[0]
        place, message = cause.place, cause.message
        fix = f"{cause.fix}; the spec says {values}" if values else cause.fix
    else:
        place = checks.checks[0].place if checks.checks else place
        message = "no assertion of its tests checks a value"
    return RULE.finding(
        message, fix=fix, place=place, related=(criterion.place,), criterion=criterion, test=subject
    )


def unread(criterion: Criterion, tests: Checked) -> Iterator[Finding]:
    """Names the tests that could not be analysed, where others give the evidence."""
    for test, checks in tests:
        if checks.problem:
            yield RULE.finding(
                f"{test.function_id} could not be analysed, and is no evidence: {checks.problem}",
                fix="remove the link, or write the test as a plain Python function or method",
                place=Place(test.file, test.line),
                criterion=criterion,
                test=test.function_id,
                detail=test.function_id,
                severity="warning",
            )
