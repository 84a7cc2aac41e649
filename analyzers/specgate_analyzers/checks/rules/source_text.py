import ast
from collections.abc import Iterator
from fnmatch import fnmatch
from posixpath import basename

from specgate_analyzers.checks.drafts import DraftFact, Flaw, quoted
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import is_imported_from_project, parametrized
from specgate_analyzers.checks.spelling import callee_of
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name, statements, text_of

RULE = Rule(
    name="source-text",
    category="shallow",
    severity="error",
    summary="The test checks the project's source text, or a checksum of it, and runs none of it.",
    documentation="""\
The right words can stand in a comment, or in a branch that never runs. A checksum fails on every
edit, and passes for code that was wrong from the start.

```python
assert "return 45" in inspect.getsource(late_fee)
assert sha256(Path(library.__file__).read_bytes()).hexdigest() == AUDITED
```

Call the code and assert what it does. A test that forbids some text, as a linter would, gets only a
warning. Neither kind is evidence for a criterion.
""",
)
RANK = 45

_OF_OBJECTS = ("getsource", "getsourcelines", "get_instructions", "getfile", "getsourcefile")
_READERS = ("open", "read_text", "read_bytes")
_COMPILED = ("co_consts", "co_code", "co_names")
_RUNNERS = ("subprocess", "runpy", "importlib")


def in_fact(fact: DraftFact) -> Flaw | None:
    traced = fact.subject.frame.traced
    may_read = not traced.called_names.isdisjoint((*_OF_OBJECTS, *_READERS))
    if not may_read and last_name(fact.subject.origin.node) not in _COMPILED:
        return None
    inputs = list(_inputs(fact.subject, set()))
    if any(map(_runs_code, inputs)) or not any(map(_reads_source, inputs)):
        return None
    message = f"{quoted(fact.subject)} comes from the project's source text, not from running it"
    forbids = fact.relation in ("lacks", "falsy", "opaque") or fact.wanted.is_empty
    fix = "call the code and assert what it does"
    return Flaw(RULE, "void", message, fix, "warning" if forbids else None)


def _inputs(term: TracedTerm, seen: set[TracedTerm]) -> Iterator[TracedTerm]:
    """Each expression that a value is made from, through variables, helpers and fixtures."""
    for part in (term[node] for node in walk(term.node) if isinstance(node, ast.expr)):
        if part not in seen:
            seen.add(part)
            yield part
            for source in _sources(part):
                yield from _inputs(source, seen)


def _sources(term: TracedTerm) -> Iterator[TracedTerm]:
    binding, traced = term.binding, term.frame.traced
    if direct := term.definition or term.result:
        yield direct
    elif binding and binding.source:
        yield term.frame.home_of(binding).term(binding.source)
    elif binding and binding.kind == "parameter":
        if rows := parametrized(term.frame, term.source):
            yield term[rows]
        elif fixture := traced.fixture(term.source):
            returns = (each for each in statements(fixture[1].body) if type(each) is ast.Return)
            yield from (traced.frame(*fixture).term(each.value) for each in returns if each.value)


def _runs_code(term: TracedTerm) -> bool:
    """Source that goes into the project, a library or an interpreter is a test's input."""
    callee = term.callee
    if callee is None:
        return False
    if callee.origin == "standard":
        return callee.module.startswith(_RUNNERS) or callee.name in ("eval", "exec")
    if callee.origin == "test":
        return term.result is None
    return callee.module != "" or callee.origin == "project"


def _reads_source(term: TracedTerm) -> bool:
    name = last_name(term.node)
    if name in _COMPILED or callee_of(term.node) in _OF_OBJECTS[:3]:
        return any(map(is_imported_from_project, _inputs(term, set())))
    if callee_of(term.node) not in _READERS:
        return False
    path = list(_inputs(term, set()))
    names = {last_name(each.node) for each in path}
    if any("tmp" in each or "temp" in each.lower() for each in names):
        return False  # a file that the project wrote
    if not names.isdisjoint(("__file__", *_OF_OBJECTS)) and names.isdisjoint(
        ("parent", "parents", "dirname", "with_name")
    ):
        return any(map(is_imported_from_project, path))
    texts = filter(None, (text_of(each.node) for each in path))
    patterns = [basename(each) for each in texts if each.endswith(".py")]
    files = term.frame.traced.code.tree.project_code
    return any(fnmatch(basename(file), each) for each in patterns for file in files)
