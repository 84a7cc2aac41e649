import ast

from specgate_analyzers.checks.body import Body
from specgate_analyzers.checks.drafts import DraftFact, Flaw
from specgate_analyzers.checks.guards import CheckContext, loss
from specgate_analyzers.checks.terms import Frame, TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.asserting_calls import is_check
from specgate_analyzers.python.syntax import last_name, statement_call

RULE = Rule(
    name="unasserted-comparison",
    category="shallow",
    severity="error",
    summary="A comparison is made, and its answer thrown away.",
    documentation="""\
A comparison fails nothing unless it is asserted. pytest ignores what a test returns, and
a context manager such as `pytest.raises` or `assertLogs` does nothing without `with`.

```python
def test_late_fee():
    late_fee(days=3) == 45
```

Put `assert` in front of it. A helper that returns a bool needs an `assert` at each call, or in it.
""",
)
RANK = 30

_PREDICATES = frozenset(
    {"isinstance", "all", "any", "isclose", "allclose", "array_equal", "startswith", "endswith"}
    | {"approx", "equals"}
)


def in_fact(fact: DraftFact) -> Flaw | None:
    if fact.relation != "unentered":
        return None
    message = f"`{last_name(fact.subject.node)}` checks nothing on its own"
    return Flaw(RULE, "void", message, "use it in a `with` statement")


def in_body(body: Body) -> Flaw | None:
    for frame, node in body.nodes():
        if not isinstance(node, ast.stmt) or statement_call(node) in body.ran:
            continue
        # Inside `raises`, the comparison is the action that must fail.
        if (found := _dropped(frame, node)) and not loss(CheckContext([(frame, node)]), "error"):
            return Flaw(RULE, "void", *found, place=frame.outline.place(node))
    return None


def _dropped(frame: Frame, statement: ast.stmt) -> tuple[str, str] | None:
    outline, fix = frame.outline, "put `assert` in front of it"
    match statement:
        case ast.Expr(value) if not is_check(value) and _is_comparison(frame.term(value)):
            return "the answer of this comparison is thrown away", fix
        case ast.Return(ast.expr() as value) if outline.function_of(statement) is frame.traced.test:
            if _is_comparison(frame.term(value)):
                return "pytest ignores what a test returns", "write `assert` in place of `return`"
        case ast.Assign([ast.Name(name)], ast.Compare()) if frame.function:
            if not outline.uses_within(name, frame.function):
                return f"`{name}` holds a comparison that is never asserted", f"add `assert {name}`"
    return None


def _is_comparison(term: TracedTerm) -> bool:
    match term.origin.node:
        case ast.Tuple([first, *_]) | ast.BoolOp(_, [first, *_]) | ast.UnaryOp(ast.Not(), first):
            return _is_comparison(term.origin[first])
        case ast.Call() as call:
            result = term.origin.result
            asks = last_name(call) in _PREDICATES or last_name(call).startswith(("is_", "has_"))
            return asks or (result is not None and _is_comparison(result))
    return isinstance(term.origin.node, ast.Compare)
