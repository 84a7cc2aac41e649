import ast
import re

from specgate_analyzers.checks.body import acts_between, remarks_say
from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.checks.ownership import is_own_fact
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import Function, last_name, statement_call

RULE = Rule(
    name="own-input",
    category="shallow",
    severity="error",
    summary="The test asserts a value that it put there itself.",
    documentation="""\
The assertion reads the test's own data back, so it says nothing of what the code did with it.

```python
request = {"title": "Persuasion", "days": 14}
desk.lend(request)
assert request["days"] == 14
```

Assert what came out: the return value, or the state that the call changed. To show that an argument
is left alone, compare the whole of it, or say so in the test's docstring.
""",
)
RANK = 80

_ABOUT_LEAVING_ALONE = re.compile(
    r"mutat|modif|unchanged|untouched|intact|\bcop(y|ie)|preserv|\bleav|\bkeep"
    r"|\bnot (change|alter|touch)|isolat|restor|roll"
)
_RECORDS = ("dict", "SimpleNamespace", "Mock", "MagicMock")
_FIX = "assert the result of the call, or the state that it changed"


def in_fact(fact: DraftFact) -> Flaw | None:
    subject = fact.subject
    if is_own_fact(fact):
        steps = (each.origin.node for each in subject.lineage)
        made = (last_name(each) for each in steps if isinstance(each, ast.Call | ast.BinOp))
        is_data = all(name in (*_RECORDS, "len", "get") for name in made)
        if not is_data or fact.relation == "raises":
            return None
        return Flaw(RULE, "void", f"{quoted(subject)} is the test's own data", _FIX)
    if fact.relation != "equals" or fact.expected is None or subject.origin.holder is None:
        return None
    if _was_just_set(subject.origin, fact.expected):
        return Flaw(RULE, "void", f"the test has just set {quoted(subject)} to this value", _FIX)
    initial = _initial_value(subject.origin)
    unchanged = initial and _alike(initial, fact.expected)
    if unchanged and not remarks_say(subject.frame.traced, _ABOUT_LEAVING_ALONE):
        message = f"{quoted(subject)} is the test's own input, as it was before the call"
        return Flaw(RULE, "weak", message, _FIX, "warning")
    return None


def _alike(first: TracedTerm, second: TracedTerm) -> bool:
    return first.origin is second.origin or first.origin.source == second.origin.source


def _initial_value(part: TracedTerm) -> TracedTerm | None:
    """What the test wrote for this key or attribute when it built the object."""
    holder = part.holder
    if holder is None or not isinstance(holder.node, ast.Name) or holder.binding is None:
        return None
    scope = holder.binding.scope.node
    for use in holder.outline.uses_within(holder.node.id, scope):
        around = (e for e in holder.outline.ancestors(use) if isinstance(e, Function | ast.Lambda))
        written = isinstance(getattr(holder.outline.parent[use], "ctx", None), ast.Store)
        if written or next(around, None) is not scope:
            return None  # a callback or the test itself may change it
    made, key = holder.origin, part.path[-1:]
    if isinstance(made.node, ast.Dict):
        pairs = zip(made.node.keys, made.node.values, strict=True)
        return next((made[v] for k, v in pairs if k and (made[k].literal.scalar,) == key), None)
    if isinstance(made.node, ast.Call) and last_name(made.node) in _RECORDS:
        return next((made[k.value] for k in made.node.keywords if (k.arg,) == key), None)
    return None


def _was_just_set(read: TracedTerm, expected: TracedTerm) -> bool:
    frame, outline = read.frame, read.outline
    if not isinstance(read.node, ast.Attribute) or frame.function is None:
        return False
    statement = outline.statement_of(read.node)
    block = outline.block_of(statement)
    for earlier in reversed(block[: block.index(statement)][-5:]):
        if (value := _value_set(read, earlier)) is not None:
            return _alike(read[value], expected) and not acts_between(frame, earlier, read.node)
    return False


def _value_set(read: TracedTerm, statement: ast.stmt) -> ast.expr | None:
    if isinstance(statement, ast.Assign):
        target = statement.targets[0]
        # A setter is the project's code, and reading back is the way to try it.
        plain = read[target].source == read.source and read.frame.callee(target) is None
        return statement.value if plain else None
    call = statement_call(statement)
    if call and isinstance(call.func, ast.Attribute) and call.func.attr == "setattr" and call.args:
        *where, value = call.args
        named = ".".join(str(read[each].literal.scalar or read[each].source) for each in where)
        return value if named == read.source else None
    return None
