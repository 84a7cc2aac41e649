import ast
import re

from specgate_analyzers.checks.body import remarks_say
from specgate_analyzers.checks.drafts import UNKNOWN, DraftFact, Flaw, quoted
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.spelling import arguments_of, callee_of
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.asserting_calls import meaning_of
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
there. Where converting may be the behaviour, the finding is a warning.
""",
)
RANK = 160

_GENERAL = frozenset(
    {"int", "float", "str", "bytes", "bool", "list", "tuple", "dict", "set", "frozenset", "Decimal"}
    | {"datetime", "date", "timedelta", "Callable", "Iterable", "Iterator", "Sequence", "Mapping"}
    | {"Number", "Exception", "BaseException", "Path", "UUID", "ndarray", "DataFrame"}
)
_ABOUT_TYPES = re.compile(r"\b(instance|class|casts?)\b|types?\b|\b(conver|coerc|iter(at|abl))")
_COMMON_BASES = {"object", "Generic", "ABC", "tuple", "dict", "BaseModel", "Model", "AltersData"}


def in_fact(fact: DraftFact) -> Flaw | None:
    if fact.relation != "type":
        return in_fact(typed) if (typed := _as_type_check(fact)) else None
    classes = fact.wanted.options
    general = any(each.types[:1] and each.types[0] in _GENERAL for each in classes)
    if _tells_classes_apart(fact) or (not general and _is_chosen(fact, classes[0])):
        return None
    said = remarks_say(fact.subject.frame.traced, _ABOUT_TYPES)
    sure = general and not said and not _is_converted(fact)
    message = f"any value of the right type passes for {quoted(fact.subject)}"
    fix = "assert the value, or its fields"
    return Flaw(RULE, "weak", message, fix, None if sure else "warning")


def _as_type_check(fact: DraftFact) -> DraftFact | None:
    """`type(x).__name__ == "int"`, `not isinstance(x, str)` and `is_dataclass(x)`."""
    subject, node = fact.subject, fact.subject.origin.node
    instance, name = None, ""
    if fact.relation == "equals" and last_name(node) == "__name__" and subject.holder:
        instance, name = subject.holder.instance, str(fact.wanted.scalar)
    elif fact.relation == "truthy":
        instance, name = subject.argument_of("is_dataclass"), "dataclass"
    elif fact.relation == "falsy" and isinstance(node, ast.Call) and len(node.args) == 2:
        name = last_name(node.args[1])
        instance = subject.argument_of("isinstance") if name in _GENERAL else None
    if instance is None:
        return None
    return DraftFact("type", instance, UNKNOWN, fact.expected, Value("class", types=(name,)))


def _tells_classes_apart(fact: DraftFact) -> bool:
    """The same function must give one class for this input and another for that."""
    binding = fact.expected.origin.binding if fact.expected else None
    computed = fact.expected and isinstance(fact.expected.origin.node, ast.Call)
    if computed or (binding and binding.kind in ("parameter", "part")):
        return True
    subject = fact.subject
    wanted = {
        subject[node.args[1]].source
        for node in walk(subject.frame.function or subject.node)
        if isinstance(node, ast.Call)
        and meaning_of(last_name(node)) == meaning_of("isinstance")
        and len(node.args) > 1
        if subject[node.args[0]].path == subject.path
    }
    return len(wanted) > 1 and subject.origin.callee is not None


def _is_converted(fact: DraftFact) -> bool:
    """Whether the class was asked for in the call, or the function goes by its input's class."""
    call = fact.subject.origin
    given = map(last_name, arguments_of(call.node)) if isinstance(call.node, ast.Call) else ()
    if fact.wanted.types and fact.wanted.types[0] in given:
        return True
    found = call.called("project")
    nodes = walk(found[1]) if found else ()
    refuses = any(isinstance(each, ast.Raise) for each in nodes)
    return not refuses and "isinstance" in map(callee_of, nodes)


def _is_chosen(fact: DraftFact, wanted: Value) -> bool:
    subject = fact.subject
    if subject.is_of_error or "BaseException" in wanted.types:
        return True
    name = wanted.types[0] if wanted.types else ""
    if last_name(subject.origin.node) == name:
        return False  # straight from the constructor
    results = _results(subject.origin)
    made = {each for result in results if (each := last_name(result.node))[:1].isupper()}
    has_family = len(set(wanted.types) - _COMMON_BASES) > 1
    looked_up = any(map(_is_of_a_looked_up_class, results))
    return len(made) > 1 or (has_family and made != {name}) or looked_up


def _results(call: TracedTerm) -> list[TracedTerm]:
    """What the called function may return."""
    if (found := call.called("project", "test")) is None:
        return []
    frame, results = call.frame.traced.frame(*found), []
    for node in walk(found[1]):
        match node:
            case ast.Return(ast.IfExp(_, first, second)):
                results += [frame.term(first), frame.term(second)]
            case ast.Return(ast.expr() as value):
                results.append(frame.term(value))
    return results


def _is_of_a_looked_up_class(result: TracedTerm) -> bool:
    """`HANDLERS[kind]()`, or a class that was put in a variable first."""
    match result.node:
        case ast.Call(ast.Name() as name):
            return any(each.kind == "value" for each in result.outline.bindings_of(name))
        case ast.Call(ast.Subscript() | ast.Call()):
            return True
    return False
