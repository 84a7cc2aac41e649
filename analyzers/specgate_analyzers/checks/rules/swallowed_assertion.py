import ast

from specgate_analyzers.checks.body import Body
from specgate_analyzers.checks.drafts import Flaw
from specgate_analyzers.checks.guards import CheckContext, Failure, loss
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.asserting_calls import is_check, is_failure
from specgate_analyzers.python.syntax import last_name, statement_call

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
RANK = 10


def in_context(context: CheckContext) -> Flaw | None:
    frame, node = context.steps[-1]
    cause = loss(context, _failure_of(node))
    if not cause and isinstance(node, ast.ExceptHandler):
        # In `try: f(); assert False; except Exception:` the handler catches the alarm too.
        last = frame.outline.parent[node].body[-1]  # type: ignore[attr-defined]
        if is_failure(last):
            cause = loss(CheckContext([(frame, last)]), _failure_of(last))
    return _flaw(cause) if cause else None


def in_body(body: Body) -> Flaw | None:
    """A lost check says more than a weak one beside it, whether it held or never got so far."""
    if lost := next((each for each in body.flaws if each.rule is RULE), None):
        return lost
    for frame, node in body.nodes():
        if not isinstance(node, ast.stmt | ast.expr) or not is_check(node) or node in body.ran:
            continue
        cause = loss(CheckContext([(frame, node)]), "assertion")
        # Within `raises` it is likelier that the expected error came first.
        if cause and "raises" not in cause.lower():
            return _flaw(cause, frame.outline.place(node))
    return None


def _flaw(cause: str, place: Place | None = None) -> Flaw:
    fix = "move the assertion to where its failure reaches the test"
    return Flaw(RULE, "void", f"this check cannot fail the test: {cause}", fix, place=place)


def _failure_of(check: ast.AST) -> Failure:
    """What a check throws when it fails: pytest's own functions throw no `AssertionError`."""
    if isinstance(check, ast.If):
        check = next(filter(is_failure, (*check.body, *check.orelse)), check)
    if call := statement_call(check):
        by_pytest = last_name(getattr(call.func, "value", None)) in ("", "pytest")
    else:
        by_pytest = last_name(check) in ("raises", "warns")
    return "outcome" if by_pytest else "assertion"
