import ast

from specgate_analyzers.assertions.claims import Claim, Flaw, quoted
from specgate_analyzers.assertions.ownership import is_own_claim
from specgate_analyzers.findings import Rule

RULE = Rule(
    name="no-project-code",
    category="shallow",
    severity="error",
    summary="The checked value comes from the test and Python alone, never from the project.",
    documentation="""\
The test works the result out itself, so it would pass with the project's code deleted.

```python
def test_late_fee():
    days, rate = 3, 15
    assert days * rate == 45
```

Call the project and assert what it gives: `assert late_fee(days=3) == 45`.
""",
)


def flaw(claim: Claim) -> Flaw | None:
    fix = "call the project's code and assert what it gives"
    if claim.block and isinstance(claim.block[-1], ast.Raise) and _is_plain(claim.block):
        return Flaw(RULE, "void", "the test raises the expected exception itself", fix)
    if not is_own_claim(claim):
        return None
    what = "the exception" if claim.of_error else quoted(claim.subject)
    return Flaw(RULE, "void", f"{what} does not depend on the project's code", fix)


def _is_plain(block: list[ast.stmt]) -> bool:
    """`f(); raise ValueError` passes whether or not `f` raises."""
    return len(block) > 1 and all(isinstance(each, ast.Expr | ast.Assign) for each in block[:-1])
