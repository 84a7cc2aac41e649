import ast

from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import (
    fixedness,
    is_imported_from_project,
    replaced_names,
)
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name

RULE = Rule(
    name="stub-value",
    category="shallow",
    severity="error",
    summary="The test asserts what its own stub was told to return.",
    documentation="""\
With the function under test replaced, the test proves that mocks work.

```python
with patch("library.late_fee", return_value=45):
    assert library.late_fee(days=3) == 45
```

Stub only what the code under test depends on, call the real code, and assert what it makes of the
stub's answer.
""",
)
RANK = 60

_FIX = "call the real code, and stub only what it depends on"


def in_fact(fact: DraftFact) -> Flaw | None:
    subject = fact.subject
    if fact.of_mock:
        once = fact.relation != "call-count" or fact.wanted.number == 1
        if once and _test_calls(subject):
            return Flaw(RULE, "void", f"the test calls {quoted(subject)} itself", _FIX)
        return None
    if fact.block:
        calls = [subject[s.value] for s in fact.block if isinstance(s, ast.Expr | ast.Assign)]
        if len(calls) == len(fact.block) and all(_is_stubbed(each.origin) for each in calls):
            return Flaw(RULE, "void", "the exception comes from the test's own stub", _FIX)
        return None
    if not _comes_from_stub(subject):
        return None
    if fact.expected and not fixedness(fact.expected) and not _comes_from_stub(fact.expected):
        return None
    return Flaw(RULE, "void", f"{quoted(subject)} is what the test's own stub returns", _FIX)


def _sets_return_value(function: ast.AST) -> bool:
    return any(
        getattr(node, "arg", "") == "return_value"
        or (last_name(node) == "return_value" and isinstance(getattr(node, "ctx", None), ast.Store))
        for node in walk(function)
    )


def _comes_from_stub(term: TracedTerm) -> bool:
    if last_name(term.origin.node) == "return_value":
        return _sets_return_value(term.frame.function or term.node)
    for index, each in enumerate(term.lineage):
        if _is_stubbed(each.origin):
            # The project may have changed an object that the stub handed out.
            callees = term.frame.traced.callees.values()
            return index == 0 or not any(c.origin == "project" and c.line for c in callees)
        if each.origin.callee and each.origin.callee.origin != "standard":
            break
    return False


def _is_stubbed(call: TracedTerm) -> bool:
    callee = call.callee
    if callee is None or callee.origin != "test":
        return callee is not None and callee.origin == "stub"
    # A function of the test's answers to a name which the test patched, or which is the project's.
    name, traced = last_name(call.node), call.frame.traced
    function: ast.expr = call.node.func  # type: ignore[attr-defined]
    patched = (
        isinstance(function, ast.Attribute) and traced.test and name in replaced_names(traced.test)
    )
    if not patched and not is_imported_from_project(call[function]):
        return False
    return not any(c.origin == "project" and c.name.endswith(name) for c in traced.callees.values())


def _test_calls(mock: TracedTerm) -> bool:
    """Whether the test, and not the project, made the call that it then asserts."""
    function = mock.frame.function
    if function is None:
        return False
    for node in walk(function):
        callee = mock.frame.callee(node) if isinstance(node, ast.Call) else None
        if callee and callee.origin == "stub" and isinstance(node, ast.Call):
            same = mock[node.func].source == mock.source
            direct = mock.outline.function_of(node) is function
            if same and direct and not isinstance(mock.outline.parent[node], ast.Attribute):
                return True
    return False
