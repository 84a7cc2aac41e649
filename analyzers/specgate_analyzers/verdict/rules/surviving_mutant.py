"""The tests pass although the code is wrong."""

from dataclasses import replace
from textwrap import shorten

from specgate_analyzers.core.findings import Finding, Rule, Severity
from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Challenge, Judgement
from specgate_analyzers.mutants.model import Aim, MutantResult
from specgate_analyzers.mutants.operators import advice_for

RULE = Rule(
    name="surviving-mutant",
    category="sensor",
    severity="error",
    summary="The sensor planted a fault, and the tests still passed.",
    documentation="""\
A test that passes on wrong code says nothing of that code. The sensor makes one small change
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

It is an error, and the criterion is `weak`, when its own tests miss a fault that undoes what it
states, or notice nothing even when the code they call is emptied. Any other survivor is a warning
in the `light` tier, unless the criterion is critical, and an error in the `full` tier, unless
`min_score` is met.

If the change cannot alter behaviour, rule it `harmless` in `faults.toml`, or put
`# pragma: no mutate` on its line.
""",
)

_MOST_NAMES = 2
_LONGEST_QUOTE = 80
_INPUTS_WIDTH = 100


def missed_by_own_tests(
    result: MutantResult, aim: Aim, judgement: Judgement, place: Place
) -> Finding:
    missed = f"its tests still pass when {result.mutant.description}{_cause(result, aim)}"
    is_name = aim.target.startswith("`") or result.mutant.operator == "outcome-value"
    message = f"the spec {'names' if is_name else 'says'} {aim.target}, but {missed}"
    return _of_criterion(message, aim.advice or _fix(result), result.mutant.id, judgement, place)


def maybe_missed(result: MutantResult, aim: Aim, judgement: Judgement, place: Place) -> Finding:
    """Nothing was seen to change, so the fault may be harmless."""
    missed = f"its tests still pass when {result.mutant.description}{_cause(result, aim)}"
    message = f"{missed}; that may break {aim.target}"
    return replace(
        _of_criterion(message, aim.advice, result.mutant.id, judgement, place), severity="warning"
    )


def missed_written_fault(challenge: Challenge, place: Place, judgement: Judgement) -> Finding:
    message = f"its tests still pass when {challenge.why.rstrip('.')} (fault {challenge.name})"
    promise = f'"{challenge.breaks}"' if len(challenge.breaks) <= _LONGEST_QUOTE else "the result"
    fix = f"assert {promise}, with input on which this fault makes a difference"
    if challenge.note:
        message += f": {challenge.note}"
        fix = f"add or link a test that runs this code, and assert {promise}"
    return _of_criterion(message, fix, challenge.mutant, judgement, place)


def missed_on_critical(result: MutantResult, judgement: Judgement, place: Place) -> Finding:
    message = f"no test fails when {result.mutant.description}, and the criterion is critical"
    return _of_criterion(message, _fix(result), result.mutant.id, judgement, place)


def none_noticed(result: MutantResult, aim: Aim, judgement: Judgement, place: Place) -> Finding:
    message = f"its tests noticed no planted fault, not even when {result.mutant.description}"
    finding = _of_criterion(message, aim.advice, result.mutant.id, judgement, place)
    return replace(finding, detail="none-noticed")


def missed_by_all(
    result: MutantResult, judgement: Judgement | None, place: Place, severity: Severity
) -> Finding:
    description = result.mutant.description
    if result.status == "unreached":
        message = f"no test runs this line, so none fails when {description}"
        fix = "add a test that runs this line and asserts its result, or delete the line"
    elif result.mutant.scope == "suite":
        message, fix = f"no test fails when {description}", _fix(result)
    else:
        message, fix = f"no test that runs this line fails when {description}", _fix(result)
    criterion = judgement.criterion if judgement else None
    return RULE.finding(
        message,
        fix=fix,
        place=place,
        criterion=criterion,
        mutant=result.mutant.id,
        severity=severity,
    )


def _cause(result: MutantResult, aim: Aim) -> str:
    """Which of three things is wrong with the tests, where the sensor saw it."""
    observation = result.observation_for(aim.criterion)
    if result.status == "unreached" or (observation and not observation.reached):
        return ": they never run this code"
    if observation is None:
        return ""
    names = list(dict.fromkeys(f"`{each.name}`" for each in observation.differences))
    if len(names) == 1:
        return f": {names[0]} changes, and no assertion reads it"
    if names:
        return f": {' and '.join(names[:_MOST_NAMES])} change, and no assertion reads them"
    inputs = (
        f" ({shorten(observation.inputs, _INPUTS_WIDTH, placeholder=' …')})"
        if observation.inputs
        else ""
    )
    return f": their inputs never tell the two apart{inputs}"


def _fix(result: MutantResult) -> str:
    return advice_for(result.mutant.operator)


def _of_criterion(
    message: str, fix: str, mutant: str | None, judgement: Judgement, place: Place
) -> Finding:
    evidence = judgement.evidence[:1]
    return RULE.finding(
        message,
        fix=fix,
        place=place,
        related=(judgement.criterion.place, *(each.place for each in evidence)),
        criterion=judgement.criterion,
        test=evidence[0].test if evidence else None,
        mutant=mutant,
    )
