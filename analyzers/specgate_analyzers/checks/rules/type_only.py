import ast
import re

from specgate_analyzers.checks.body import remarks_say
from specgate_analyzers.checks.claims import UNKNOWN, Claim, Flaw, quoted
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.terms import Term
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name

RULE = Rule(
    name="type-only",
    category="shallow",
    severity="error",
    summary="The test checks only the type of the result.",
    documentation="""\
A wrong number is still a number.

```python
assert isinstance(late_fee(days=3), int)
```

Assert the value. Where choosing the class is the behaviour, as in a factory, the check is exact and
no finding: the function can return several classes, or the test expects one class here and another
there.
""",
)
RANK = 160

_GENERAL = frozenset(
    {"int", "float", "str", "bytes", "bool", "list", "tuple", "dict", "set", "frozenset", "Decimal"}
    | {"datetime", "date", "timedelta", "Callable", "Iterable", "Iterator", "Sequence", "Mapping"}
    | {"Number", "Exception", "BaseException", "Path", "UUID", "ndarray", "DataFrame"}
)
_ABOUT_TYPES = re.compile(r"\b(types?|instance|class|casts?)\b|\b(conver|coerc|iter(at|abl))")
_TYPE_CHECKS = ("isinstance", "assertIsInstance", "is_instance")


def in_claim(claim: Claim) -> Flaw | None:
    if claim.relation != "type":
        return in_claim(typed) if (typed := _in_disguise(claim)) else None
    classes = claim.wanted.options
    general = any(each.types[:1] and each.types[0] in _GENERAL for each in classes)
    if _tells_classes_apart(claim) or (not general and _is_chosen(claim, classes[0])):
        return None
    sure = general and not remarks_say(claim.subject.frame.scene, _ABOUT_TYPES)
    message = f"any value of the right type passes for {quoted(claim.subject)}"
    return Flaw(
        RULE, "weak", message, "assert the value, or its fields", None if sure else "warning"
    )


def _in_disguise(claim: Claim) -> Claim | None:
    """`type(x).__name__ == "int"`, `not isinstance(x, str)` and `is_dataclass(x)`."""
    subject, node = claim.subject, claim.subject.origin.node
    instance, name = None, ""
    if claim.relation == "equals" and last_name(node) == "__name__" and subject.holder:
        instance, name = subject.holder.instance, str(claim.wanted.scalar)
    elif claim.relation == "truthy":
        instance, name = subject.argument_of("is_dataclass"), "dataclass"
    elif claim.relation == "falsy" and isinstance(node, ast.Call) and len(node.args) == 2:
        name = last_name(node.args[1])
        instance = subject.argument_of("isinstance") if name in _GENERAL else None
    if instance is None:
        return None
    return Claim("type", instance, UNKNOWN, claim.expected, Value("class", types=(name,)))


def _tells_classes_apart(claim: Claim) -> bool:
    """The same function must give one class for this input and another for that."""
    binding = claim.expected.origin.binding if claim.expected else None
    computed = claim.expected and isinstance(claim.expected.origin.node, ast.Call)
    if computed or (binding and binding.kind in ("parameter", "part")):
        return True
    subject = claim.subject
    wanted = {
        subject[node.args[1]].source
        for node in walk(subject.frame.function or subject.node)
        if isinstance(node, ast.Call) and last_name(node) in _TYPE_CHECKS and len(node.args) > 1
        if subject[node.args[0]].path == subject.path
    }
    return len(wanted) > 1 and subject.origin.callee is not None


def _is_chosen(claim: Claim, wanted: Value) -> bool:
    subject = claim.subject
    if subject.is_of_error or "BaseException" in wanted.types:
        return True
    name = wanted.types[0] if wanted.types else ""
    if last_name(subject.origin.node) == name:
        return False  # straight from the constructor
    makers = _classes_made_by(subject.origin)
    has_family = len([each for each in wanted.types if each not in _COMMON_BASES]) > 1
    return len(makers) > 1 or (has_family and makers != {name}) or _looks_up(subject.origin)


_COMMON_BASES = ("object", "Generic", "ABC", "tuple", "dict", "BaseModel", "Model", "AltersData")


def _classes_made_by(call: Term) -> set[str]:
    found = call.frame.scene.code.function(call.callee)
    returns = [n.value for n in walk(found[1]) if isinstance(n, ast.Return)] if found else []
    choices = [
        c for r in returns for c in ((r.body, r.orelse) if isinstance(r, ast.IfExp) else (r,))
    ]
    return {name for each in choices if (name := last_name(each))[:1].isupper()}


def _looks_up(call: Term) -> bool:
    """`return HANDLERS[kind]()`, or a class that was put in a variable first."""
    found = call.frame.scene.code.function(call.callee)
    if found is None:
        return False
    outline, function = found
    for node in walk(function):
        made = (
            node.value.func
            if isinstance(node, ast.Return) and isinstance(node.value, ast.Call)
            else None
        )
        binding = outline.bindings_of(made)[:1] if isinstance(made, ast.Name) else []
        if isinstance(made, ast.Subscript | ast.Call) or any(
            each.kind == "value" for each in binding
        ):
            return True
    return False
