import ast

from specgate_analyzers.checks.body import Body
from specgate_analyzers.checks.claims import Flaw
from specgate_analyzers.checks.guards import loss
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.asserting_calls import is_check

RULE = Rule(
    name="swallowed-assertion",
    category="shallow",
    severity="error",
    summary="If the assertion failed, the test would still pass.",
    documentation="""\
`except Exception` and `suppress(Exception)` catch a failed assertion too. A failure in a thread, or
in a task or future whose result nobody asks for, never reaches pytest.

```python
try:
    assert late_fee(days=3) == 45
except Exception as error:
    print(error)
```

Move the assertion out of the `try`. Let a thread hand its result back, and assert it in the test.
""",
)


def flaw(cause: str, place: Place | None = None) -> Flaw:
    fix = "move the assertion to where its failure reaches the test"
    return Flaw(RULE, "void", f"this check cannot fail the test: {cause}", fix, place=place)


def find(body: Body) -> Flaw | None:
    """A check that did not hold, or was not reached, in a block that hides it."""
    for frame, node in body.nodes():
        if not isinstance(node, ast.stmt | ast.expr) or not is_check(node) or node in body.ran:
            continue
        cause = loss(body.scene, [(frame, node)], (), "assertion")
        # Within `raises` it is likelier that the expected error came first.
        if cause and "raises" not in cause.lower():
            return flaw(cause, frame.outline.place(node))
    return None
