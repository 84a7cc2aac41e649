"""The tests pass although the code is wrong."""

from dataclasses import replace

from specgate_analyzers.core.findings import Finding, Rule, Severity
from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Aim, MutantResult

RULE = Rule(
    name="surviving-mutant",
    category="sensor",
    severity="error",
    summary="The sensor planted a fault, and the tests still passed.",
    documentation="""\
A test that passes on wrong code proves nothing about that code. The sensor makes one small change
in a temp copy, and runs the tests on it.

```python
# WHEN a booking is cancelled THEN the system SHALL charge a fee of 15
def test_cancelling():
    assert cancel(booking).fee == CANCELLATION_FEE  # passes with CANCELLATION_FEE = 16 too
```

Write down the value that the spec gives, and choose data on which wrong code goes wrong: a record
that the filter must leave out, or the first value past a limit.

```python
def test_cancelling():
    assert cancel(booking).fee == 15
```

It is an error, and the criterion is `weak`, when its own tests miss a change to its outcome or its
trigger, or notice none of its mutants. Any other survivor is a warning in the `light` tier, unless
the criterion is critical, and an error in the `full` tier, unless `min_score` is met.

If the change cannot alter behaviour, put `# pragma: no mutate` on its line, or waive the mutant.
""",
)

_FIXES = {
    "condition": "test both sides of this condition, and assert what differs between them",
    "comparison": "test both sides of this comparison, and assert what differs between them",
    "negation": "test both sides of this condition, and assert what differs between them",
    "boundary": "assert the result for a value right on this limit, and for the next one past it",
    "logic": "add a case in which only one of these conditions holds, and assert its result",
    "arithmetic": "assert the exact result, for inputs other than 0 and 1",
    "number": "assert a result that depends on this number; for a limit, test right on it",
    "string": "assert this text in full, or the result that depends on it",
    "order": "start from items that are out of order, and assert the whole order",
    "return-value": "assert the value that is given back",
    "drop-call": "assert the effect of this call: the state after it, or the arguments it sends",
    "drop-raise": "assert with `pytest.raises` that this error is raised",
    "drop-assignment": "read this value back after the action, and assert it",
    "drop-jump": "assert that the work after this line is left out",
    "outcome-value": "assert {target} as a literal, on what the code gives: not on a mock, "
    "and not against the code's own constant",
    "outcome-field": "assert the value of {target} as a literal, on what the code gives",
    "outcome-effect": "read {target} back after the action, and assert how it has changed",
    "outcome-exception": "assert this very exception with `pytest.raises`, around the real call",
    "trigger-argument": "pass {target} with data on which it makes a difference, such as a record "
    "that it must leave out, and assert that difference",
    "trigger-filter": "give the test an item that this filter must leave out, "
    "and assert that it is not in the result",
    "trigger-guard": "use input that meets this condition and has no other reason for the result, "
    "and assert what depends on it",
    "trigger-limit": "add a case with the value nearest to the limit that is still {target}, "
    "and assert the same result",
}
_ANY_FIX = "assert a result that this change alters"


def missed_by_own_tests(
    result: MutantResult, aim: Aim, judgement: Judgement, place: Place
) -> Finding:
    missed = f"its tests still pass when {result.mutant.description}"
    if aim.role == "outcome" or result.mutant.operator == "trigger-limit":
        verb = "says" if result.mutant.operator == "trigger-limit" else "names"
        message = f"the spec {verb} {aim.target}, but {missed}"
    else:
        message = f"{missed}, which breaks the criterion"
    fix = _FIXES[result.mutant.operator].format(target=aim.target)
    return _of_criterion(message, fix, result, judgement, place)


def missed_on_critical(result: MutantResult, judgement: Judgement, place: Place) -> Finding:
    message = f"no test fails when {result.mutant.description}, and the criterion is critical"
    return _of_criterion(message, _fix(result), result, judgement, place)


def none_noticed(result: MutantResult, judgement: Judgement, place: Place) -> Finding:
    message = (
        "no assertion of its tests noticed any planted fault, "
        f"not even when {result.mutant.description}"
    )
    finding = _of_criterion(message, _fix(result), result, judgement, place)
    return replace(finding, detail="none-noticed")


def missed_by_all(
    result: MutantResult, judgement: Judgement | None, place: Place, severity: Severity
) -> Finding:
    description = result.mutant.description
    if result.status == "unreached":
        message = f"no test runs this line, so none fails when {description}"
        fix = "add a test that runs this line and asserts its result, or delete the line"
    else:
        message, fix = f"no test fails when {description}", _fix(result)
    criterion = judgement.criterion if judgement else None
    return RULE.finding(
        message,
        fix=fix,
        place=place,
        criterion=criterion,
        mutant=result.mutant.id,
        severity=severity,
    )


def _fix(result: MutantResult) -> str:
    fix = _FIXES.get(result.mutant.operator, _ANY_FIX)
    return _ANY_FIX if "{target}" in fix else fix


def _of_criterion(
    message: str, fix: str, result: MutantResult, judgement: Judgement, place: Place
) -> Finding:
    evidence = judgement.evidence[:1]
    return RULE.finding(
        message,
        fix=fix,
        place=place,
        related=(judgement.criterion.place, *(each.place for each in evidence)),
        criterion=judgement.criterion,
        test=evidence[0].test if evidence else None,
        mutant=result.mutant.id,
    )
