import ast

from specgate_analyzers.checks.body import Body
from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.terms import Frame
from specgate_analyzers.core.findings import Rule, Severity
from specgate_analyzers.python.asserting_calls import is_check, is_failure, stops
from specgate_analyzers.python.syntax import Function, last_name

RULE = Rule(
    name="assertion-never-ran",
    category="shallow",
    severity="error",
    summary="The test has an assertion, but passed without reaching it.",
    documentation="""\
A loop over nothing, a false `if`, an early `return` or an inner function that nobody calls: the
assertion reads well and is never tried.

```python
def test_overdue_loans(desk):
    for loan in desk.overdue():  # empty
        assert loan.fee > 0
```

Give the test data that reaches the assertion, and make that certain: compare the whole list, or
assert its length before the loop. Use `pytest.skip` for a check that cannot run everywhere.
""",
)
RANK = 40

_SURROUNDINGS = frozenset({"sys", "os", "platform", "version_info", "hasattr"})


def in_fact(fact: DraftFact) -> Flaw | None:
    if fact.relation != "nothing":
        return None
    message = f"`all` had nothing to check in {quoted(fact.subject)}"
    return Flaw(RULE, "void", message, "use data that gives some items, and assert how many")


def in_body(body: Body) -> Flaw | None:
    for frame, node in body.nodes():
        if isinstance(node, ast.stmt | ast.expr) and _was_missed(body, frame, node):
            why, fix, severity = _cause(frame, node)
            place = frame.outline.place(node)
            return Flaw(RULE, "void", f"this assertion never ran: {why}", fix, severity, place)
    return None


def _was_missed(body: Body, frame: Frame, node: ast.stmt | ast.expr) -> bool:
    if isinstance(node, ast.Call):
        binding = frame.term(node.func).binding
        helper = walk(binding.node) if binding and binding.kind == "def" else ()
        return any(map(is_check, (node, *helper))) and frame.callee(node) is None
    if isinstance(node, ast.If):
        return any(map(is_failure, (*node.body, *node.orelse))) and node not in body.ran
    return isinstance(node, ast.Assert) and not is_failure(node) and node not in body.ran


def _cause(frame: Frame, node: ast.AST) -> tuple[str, str, Severity | None]:
    for above in frame.outline.ancestors(node):
        if above is frame.function:
            break
        if isinstance(above, ast.For | ast.AsyncFor | ast.While):
            return "its loop was empty", "use data that enters the loop, and assert how much", None
        if isinstance(above, ast.If):
            names = {last_name(each) for each in walk(frame.term(above.test).origin.node)}
            elsewhere = not _SURROUNDINGS.isdisjoint(names) or any(map(str.isupper, names))
            fix = "skip the test where it cannot run" if elsewhere else "assert the condition too"
            return "its `if` went the other way", fix, "warning" if elsewhere else None
        if isinstance(above, Function | ast.Lambda):
            return "the function around it was not run", "call or await that function", None
        if isinstance(above, ast.ExceptHandler):
            return "nothing was raised", "use `pytest.raises`", None
        if isinstance(above, ast.With | ast.Try) and not stops(above.body):
            return "an exception left its block first", "move it below the block", None
    return "the test left before it", "remove what ends the test early", None
