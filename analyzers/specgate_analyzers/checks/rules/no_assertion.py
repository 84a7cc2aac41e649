from specgate_analyzers.checks.body import Body, is_empty
from specgate_analyzers.checks.drafts import Flaw
from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import TestRecord

RULE = Rule(
    name="no-assertion",
    category="shallow",
    severity="error",
    summary="The test checks nothing, itself or through its helpers and fixtures.",
    documentation="""\
The test passes whatever the code returns, yet it raises the line coverage as a real test would.

```python
def test_late_fee():
    fee = late_fee(days=3)
    print(fee)
```

Assert the result: `assert late_fee(days=3) == 45`. If the test checks through a function that
lives outside the test code, name that function in the setting `assertion_helpers`.
""",
)
RANK = 1000


def in_body(body: Body) -> Flaw | None:
    if body.flaws:
        return None
    if body.traced.test and is_empty(body.traced.test):
        return Flaw(RULE, "void", "the test does nothing", "write it, or mark it as skipped")
    return Flaw(RULE, "void", "the test checks nothing", "assert the result or the changed state")


def unseen(test: TestRecord, problem: str) -> Finding:
    return RULE.finding(
        f"no check of this test could be seen: {problem}",
        fix="keep the test under the rootdir, and let pytest be the first to import it",
        place=Place(test.file, test.line),
        test=test.function_id,
        severity="warning",
    )
