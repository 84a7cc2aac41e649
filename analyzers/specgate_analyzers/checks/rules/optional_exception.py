import ast

from specgate_analyzers.checks.body import Body
from specgate_analyzers.checks.claims import Flaw
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.asserting_calls import stops
from specgate_analyzers.python.syntax import last_name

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


def flaw(place: Place) -> Flaw:
    message = "the test passes just the same when nothing is raised"
    return Flaw(RULE, "weak", message, "use `with pytest.raises(...)`", place=place)


def find(body: Body) -> Flaw | None:
    for frame, node in body.nodes():
        if frame.outline.function_of(node) is not frame.function:
            continue
        handles = isinstance(node, ast.ExceptHandler) and not stops(node.body)
        if handles or (isinstance(node, ast.Call) and last_name(node) == "suppress"):
            return flaw(frame.outline.place(node))  # type: ignore[arg-type]
    return None
