import ast
import re

from specgate_analyzers.checks.body import Body, remarks_say
from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.asserting_calls import stops
from specgate_analyzers.python.syntax import last_name, statement_call

RULE = Rule(
    name="no-exception-only",
    category="shallow",
    severity="warning",
    summary="The test shows only that nothing is raised.",
    documentation="""\
Code that does the wrong thing quietly, or nothing at all, passes.

```python
try:
    desk.renew("Persuasion")
except Exception:
    pytest.fail("could not renew")
```

Assert what the call returned or changed. Where not raising is the whole behaviour, as for a
validator with good input, link the test to a criterion that says so, or silence the finding. A test
without checks gets this warning in place of `no-assertion` if its docstring or a comment says that
nothing must be raised.
""",
)
RANK = 120

_ABOUT_NOT_RAISING = re.compile(
    r"(\bnot?|n.?t|never|without) (\w+ ){0,2}(rais|error|exception|fail|throw|warn|hang|break)"
    r"|\b(smoke|accept|allow|valid|succe|toler|crash|ignor|raise|legal|possible|regression|support)"
    r"|\b(pass(es)?|ok|works?|no.?op|can|hashable)\b"
)
_QUIET_BLOCKS = re.compile(r"(?i)not_?raise|nullcontext|no_?warn|simplefilter|filterwarnings")
_MESSAGE = "the test shows only that nothing is raised"
_FIX = "assert what the call returned or changed"


def in_fact(fact: DraftFact) -> Flaw | None:
    subject = fact.subject
    exact = fact.relation == "equals" and fact.wanted.kind == "scalar"
    if (fact.relation in ("truthy", "falsy") or exact) and _is_flag(subject):
        return Flaw(RULE, "weak", f"{quoted(subject)} says only whether something was raised", _FIX)
    if exact and fact.wanted.is_none and _is_procedure(subject.origin):
        return Flaw(RULE, "weak", f"{quoted(subject)} is None whatever the function does", _FIX)
    return None


def in_body(body: Body) -> Flaw | None:
    if body.flaws:
        return None
    for frame, node in body.nodes():
        if isinstance(node, ast.ExceptHandler) and stops(node.body):
            return Flaw(RULE, "weak", _MESSAGE, _FIX, place=frame.outline.place(node))
    calls = [frame.term(node) for frame, node in body.nodes() if isinstance(node, ast.Call)]
    quiet = any(_QUIET_BLOCKS.search(last_name(call.node)) for call in calls)
    if (
        calls and (quiet or remarks_say(body.traced, _ABOUT_NOT_RAISING))
    ) or _has_nothing_to_look_at(body):
        return Flaw(RULE, "weak", _MESSAGE, _FIX)
    return None


def _is_procedure(call: TracedTerm) -> bool:
    """Whether a function of the project does something and has no way to return a value."""
    found = call.called("project")
    if found is None or found[1].decorator_list:
        return False
    nodes = list(walk(found[1]))
    gives = any(isinstance(n, ast.Return | ast.Yield | ast.YieldFrom) and n.value for n in nodes)
    return not gives and any(isinstance(n, ast.Call | ast.Assign | ast.AugAssign) for n in nodes)


def _has_nothing_to_look_at(body: Body) -> bool:
    """Whether the test ends on a step that has no result or effect to look at."""
    root, test = body.traced.root, body.traced.test
    last = test.body[-1] if test else None
    while isinstance(last, ast.For):
        last = last.body[-1]
    if isinstance(last, ast.ClassDef | ast.Import | ast.ImportFrom):
        return True
    call = statement_call(last) if last else None
    callee = root.callee(call) if call else None
    if test and (last_name(call) == "hash" or _lists_accepted_inputs(test.body)):
        return True
    if call is None or callee is None or callee.origin not in ("project", "test"):
        return False
    found = body.traced.code.function(callee)
    if found is None or "classmethod" in map(last_name, found[1].decorator_list):
        return True  # a constructor, or a callable object such as a validator
    nodes = walk(found[1])
    return _is_procedure(root.term(call)) and any(isinstance(node, ast.Raise) for node in nodes)


def _lists_accepted_inputs(block: list[ast.stmt]) -> bool:
    """Nothing but one function, called again and again."""
    names = {last_name(statement_call(each)) for each in block}
    return len(block) > 2 and len(names) == 1 and "" not in names


def _is_flag(term: TracedTerm) -> bool:
    """A variable that is set to one constant or another, depending on how a `try` ends."""
    bindings = term.outline.bindings_of(term.node) if isinstance(term.node, ast.Name) else []
    in_try = False
    for binding in bindings:
        caught = binding.source and term[binding.source].is_of_error
        if not isinstance(binding.source, ast.Constant) and not caught:
            return False
        owner = term.outline.parent[term.outline.statement_of(binding.node)]
        in_try |= isinstance(owner, ast.Try | ast.ExceptHandler)
    return in_try and len(bindings) > 1
