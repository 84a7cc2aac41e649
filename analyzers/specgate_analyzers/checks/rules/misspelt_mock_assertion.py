import ast
import re

from specgate_analyzers.checks.body import Body
from specgate_analyzers.checks.drafts import DraftFact, Flaw
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name

RULE = Rule(
    name="misspelt-mock-assertion",
    category="shallow",
    severity="error",
    summary="What looks like a mock's assertion is none, and checks nothing.",
    documentation="""\
A mock makes up any attribute that it is asked for, so a wrong name is just one more call. A real
assertion without its parentheses is never run.

```python
mailer.send.was_called_with("anne@example.org")
mailer.send.assert_called_once
```

Call one of the real ones, such as `assert_called_once_with(...)`. A mock that is made with
`autospec` or `spec=` refuses names that it does not know.
""",
)
RANK = 20

_MEANT_AS_CHECK = re.compile(
    r"(?i)^(as+e?r+e?t|aseert|should|verify|expect)|called|awaited|(has|any)_call"
)
_FIX = "call a real assertion, such as `assert_called_once_with(...)`"


def in_fact(fact: DraftFact) -> Flaw | None:
    name = last_name(fact.subject.origin.node)
    made_up = "NonCallableMock" in fact.actual.types or _calls_mock(fact.subject.origin)
    if fact.relation == "truthy" and made_up and _MEANT_AS_CHECK.search(name):
        return Flaw(RULE, "void", f"a mock has no `{name}`: it makes one up, which is true", _FIX)
    return None


def in_body(body: Body) -> Flaw | None:
    for frame, node in body.nodes():
        match node:
            case ast.Expr(ast.Call(ast.Attribute(_, name)) as call) if _calls_mock(
                frame.term(call)
            ):
                message = f"a mock has no `{name}`: it makes one up, which checks nothing"
            case ast.Expr(ast.Attribute(_, name)) | ast.Assign([ast.Attribute(_, name)]):
                message = f"`{name}` is not called, so it checks nothing"
            case _:
                continue
        is_flag = isinstance(node, ast.Assign) and not name.startswith(("assert_", "called_"))
        if _MEANT_AS_CHECK.search(name) and not is_flag:
            return Flaw(RULE, "void", message, _FIX, place=frame.outline.place(node))
    return None


def _calls_mock(term: TracedTerm) -> bool:
    return term.callee is not None and term.callee.origin in ("stub", "mock")
