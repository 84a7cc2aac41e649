from collections.abc import Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="named-test-missing",
    category="link",
    severity="warning",
    summary="The spec names a test for a criterion, but no single test has that name.",
    documentation="""\
The spec reads as if the criterion were tested, but the test was renamed, was never written, or has
namesakes in other files. The rule is silent where the criterion has another link.

```markdown
- test_refund_is_capped · covers: M2
```

Write the test's present name into the spec, as `tests/test_refunds.py::test_cap` if need be.
""",
)


def named_test_missing(criterion: Criterion, names: Sequence[str]) -> Finding:
    listed = ", ".join(f"`{name}`" for name in names)
    return RULE.finding(
        f"the spec names {listed} for it, but no test has that name, or tests of several files do",
        fix="write the test's node ID into the spec, or mark the test",
        place=criterion.place,
        criterion=criterion,
    )
