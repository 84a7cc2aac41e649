import ast

from specgate_analyzers.checks.body import Body
from specgate_analyzers.checks.drafts import Flaw
from specgate_analyzers.checks.guards import CheckContext, demands_error
from specgate_analyzers.checks.ownership import is_own_block
from specgate_analyzers.checks.spelling import callee_of
from specgate_analyzers.checks.terms import Frame
from specgate_analyzers.checks.trace import Located
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.asserting_calls import stops
from specgate_analyzers.python.syntax import Function

RULE = Rule(
    name="optional-exception",
    category="shallow",
    severity="error",
    summary="The test allows an exception, and passes just the same without it.",
    documentation="""\
If the code stops raising, the `except` block is skipped along with its assertions.

```python
try:
    desk.lend("Atlas")
except NotLendable as error:
    assert error.title == "Atlas"
```

Demand the exception: `with pytest.raises(NotLendable) as caught:`, then assert on `caught.value`.
""",
)
RANK = 110


def in_context(context: CheckContext) -> Flaw | None:
    for frame, node in context.steps:
        for above in frame.outline.ancestors(node):
            if isinstance(above, Function) or not frame.outline.is_test_code:
                break
            if isinstance(above, ast.ExceptHandler) and _may_be_skipped(frame, above):
                return _flaw(frame.outline.place(above))
    return None


def in_body(body: Body) -> Flaw | None:
    if body.flaws:
        return None
    for frame, node in body.nodes():
        if not isinstance(node, Located) or frame.outline.function_of(node) is not frame.function:
            continue
        handles = isinstance(node, ast.ExceptHandler) and not stops(node.body)
        if handles or callee_of(node) == "suppress":
            return _flaw(frame.outline.place(node))
    return None


def _flaw(place: Place) -> Flaw:
    message = "the test passes just the same when nothing is raised"
    return Flaw(RULE, "weak", message, "use `with pytest.raises(...)`", place=place)


def _may_be_skipped(frame: Frame, handler: ast.ExceptHandler) -> bool:
    """Not so if the test raises the exception itself, to have one at hand."""
    block: list[ast.stmt] = frame.outline.parent[handler].body  # type: ignore[attr-defined]
    raises_itself = isinstance(block[-1], ast.Raise) or is_own_block(frame, block)
    return not raises_itself and not demands_error(frame.outline, handler)
