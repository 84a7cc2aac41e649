"""Which values a test made all by itself. In doubt, a value is taken to come from the project."""

import ast
import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from specgate_analyzers.checks.drafts import DraftFact
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import Binding, Outline, walk
from specgate_analyzers.checks.spelling import functions_in
from specgate_analyzers.checks.terms import Frame, TracedTerm, TracedTest
from specgate_analyzers.python.asserting_calls import is_asserting_name
from specgate_analyzers.python.imports import split_dotted
from specgate_analyzers.python.syntax import Function, decorator_named, last_name, text_of

# Nothing in these modules can reach the project, unless it is handed some of it.
_PURE_MODULES = frozenset(
    {"math", "json", "decimal", "fractions", "datetime", "re", "collections", "itertools"}
    | {"functools", "operator", "string", "copy", "types", "dataclasses", "enum", "typing"}
    | {"hashlib", "base64", "textwrap", "statistics", "http", "unittest", "mock", "pytest"}
    | {"contextlib", "hamcrest", "dirty_equals"}
)
_IMPURE_NAMES = frozenset(
    {"open", "exec", "eval", "__import__", "globals", "locals", "input", "super", "__file__"}
    | {"patch", "importorskip", "main", "client", "now", "today", "utcnow", "getcontext"}
    | {"__subclasses__", "Pytester", "TestLoader", "defaultTestLoader"}
)
_READING_FUNCTIONS = frozenset(
    {"len", "sorted", "set", "list", "tuple", "dict", "str", "repr", "print", "sum", "min", "max"}
    | {"isinstance", "type", "bool", "any", "all", "dumps", "deepcopy", "approx"}
)
_READING_METHODS = frozenset({"get", "keys", "items", "values", "count", "index", "copy"})
_BLANK_FIXTURES = ("tmp_path", "capsys")
_CARRIERS = (ast.Attribute, ast.Subscript, ast.Starred, ast.keyword, ast.Tuple, ast.List, ast.Dict)
_CONSTANT_NAME = re.compile(r"_*[A-Z][A-Z\d_]*$")


def is_own(term: TracedTerm) -> bool:
    """Whether the project cannot have had any say in this value."""
    return is_self_contained(term.frame.traced) or _made_here(term, untouched=True)


def is_own_fact(fact: DraftFact) -> bool:
    if fact.block:
        return is_own_block(fact.subject.frame, fact.block)
    if fact.relation in ("opaque", "either") or fact.of_error or fact.of_mock:
        return is_self_contained(fact.subject.frame.traced)
    sides = ((fact.subject, fact.actual), (fact.expected, fact.wanted))
    return all(not term or is_own(term) or _is_row_scalar(term, value) for term, value in sides)


def is_own_block(frame: Frame, block: list[ast.stmt]) -> bool:
    parts = (node for statement in block for node in ast.iter_child_nodes(statement))
    simple = all(isinstance(each, ast.Expr | ast.Raise) for each in block)
    return simple and all(is_own(frame.term(n)) for n in parts if isinstance(n, ast.expr))


def _is_row_scalar(term: TracedTerm, value: Value) -> bool:
    """A number or text from a parametrize row is the same after a call as before."""
    origin = term.origin
    if isinstance(origin.node, ast.BinOp):
        sides = (origin[origin.node.left], origin[origin.node.right])
        return all(is_own(side) or _is_row_scalar(side, value) for side in sides)
    if value.kind != "scalar" or origin.binding is None or origin.binding.kind != "parameter":
        return False
    rows = parametrized(origin.frame, origin.source)
    return rows is not None and origin[rows].is_constant


def is_self_contained(traced: TracedTest) -> bool:
    """Whether the whole test, with its helpers and fixtures, has nothing to do with the project."""
    if traced.self_contained is None:
        outside = any(
            callee.origin in ("project", "library") and "pytest" not in callee.module
            for callee in traced.callees.values()
        )
        traced.self_contained = bool(
            traced.test and not outside and _is_closed(traced.root, traced.test, is_test=True)
        )
    return traced.self_contained


class Fixedness(IntEnum):
    """How much a term looks like the expected side of a comparison."""

    NONE = 0
    LIKELY = 1  # a display, a constructor's result, or a variable named `expected`
    NAMED = 2  # a constant by its name, a parametrize value, or `approx(...)`
    OWN = 3  # the test made it all by itself


def fixedness(term: TracedTerm) -> Fixedness:
    if isinstance(term.node, ast.Constant) or is_own(term):
        return Fixedness.OWN
    origin = term.origin
    name, binding = last_name(origin.node), origin.binding
    from_a_row = binding and binding.kind == "parameter" and parametrized(origin.frame, name)
    if from_a_row or _CONSTANT_NAME.match(name) or name in ("approx", "snapshot", "call"):
        return Fixedness.NAMED
    is_display = isinstance(term.node, ast.List | ast.Tuple | ast.Dict | ast.Set | ast.JoinedStr)
    if is_display or name[:1].isupper() or re.search("expect|want", " ".join(term.aliases)):
        return Fixedness.LIKELY
    return Fixedness.NONE


def is_fixed(term: TracedTerm) -> bool:
    """Whether this is surely an expected value, and no result of the project's."""
    return fixedness(term) >= Fixedness.NAMED


def is_computed(term: TracedTerm) -> bool:
    """Whether an expected value was itself fetched from the project."""
    if is_fixed(term):
        return False
    callees = [each.origin.callee for each in term.lineage]
    made = isinstance(term.origin.node, ast.Call) and last_name(term.origin.node)[:1].isupper()
    called = any(callee and callee.origin == "project" for callee in callees)
    read = isinstance(term.origin.node, ast.Attribute | ast.Subscript) and term.origin is not term
    return not made and (called or read)


def is_imported_from_project(term: TracedTerm) -> bool:
    """Whether this is a module of the code under test, or a function or class of one."""
    binding, tree = term.lineage[-1].origin.binding, term.frame.traced.code.tree
    if binding is None or binding.kind != "import" or functions_in(term.expanded):
        return False
    dotted = ".".join((binding.module, *term.path))
    for _ in range(3):  # a module, its function or class, and a method
        if file := tree.imports.resolve(dotted, term.outline.file):
            return tree.role(file) == "project"
        dotted = split_dotted(dotted)[0]
    return False


def parametrized(frame: Frame, name: str) -> ast.expr | None:
    """The rows that a parameter's value comes from."""
    function = frame.function
    owners = (function, frame.outline.parent.get(function)) if function else ()
    for decorator in (d for owner in owners for d in getattr(owner, "decorator_list", ())):
        match decorator:
            case ast.Call(_, [names, rows, *_], options) if last_name(decorator) == "parametrize":
                texts = (each.value for each in walk(names) if isinstance(each, ast.Constant))
                indirect = any(option.arg == "indirect" for option in options)
                if name in re.split(r"[\s,]+", ",".join(map(str, texts))) and not indirect:
                    return rows
    return None


@lru_cache(maxsize=8)
def replaced_names(test: ast.AST) -> set[str]:
    """The functions that a test patches or assigns a lambda over."""
    names = set()
    for node in walk(test):
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            names.add(last_name(node.targets[0]))
        elif isinstance(node, ast.Call) and last_name(node) in ("setattr", "patch", "object"):
            wraps = any(each.arg == "wraps" for each in node.keywords)
            texts = filter(None, map(text_of, node.args))
            names.update(text.rpartition(".")[2] for text in texts if not wraps)
    return names


def fixture_decorator(function: Function | None) -> ast.expr | None:
    return decorator_named(function, "fixture") if function else None


def _made_here(term: TracedTerm, untouched: bool) -> bool:
    """With `untouched`, no other code may have got hold of the value since."""
    key = "untouched" if untouched else "made here"
    if key not in term.memo:
        term.memo[key] = False  # a definition that leads back to itself proves nothing
        names = (_name_made_here(name, untouched) for name in term.names())
        elsewhere = term.callee is not None and term.callee.origin == "project"
        term.memo[key] = not elsewhere and all(names) and _is_pure(term.node)
    return term.memo[key]


def _is_pure(node: ast.AST) -> bool:
    return not any(
        isinstance(each, ast.Yield | ast.YieldFrom | ast.Import | ast.ImportFrom)
        or (isinstance(each, ast.Name | ast.Attribute) and last_name(each) in _IMPURE_NAMES)
        for each in walk(node)
    )


def _name_made_here(name: TracedTerm, untouched: bool) -> bool:
    assert isinstance(name.node, ast.Name)
    bindings = name.outline.bindings_of(name.node)
    if untouched and bindings:
        binding = name.binding
        if binding is None or not _binding_made_here(name, binding, untouched):
            return False
        return binding.kind == "import" or _is_unchanged(name, binding)
    return all(_binding_made_here(name, each, untouched) for each in bindings)


def _binding_made_here(name: TracedTerm, binding: Binding, untouched: bool) -> bool:
    home = name.frame.home_of(binding)
    if binding.kind == "import":
        parts = binding.module.split(".")
        shadowed = home.traced.code.tree.imports.is_own(binding.module)
        return parts[0] in _PURE_MODULES and not shadowed and _IMPURE_NAMES.isdisjoint(parts)
    if isinstance(binding.node, Function | ast.ClassDef):
        return _is_closed(home, binding.node)
    if isinstance(binding.node, ast.arg):
        return _parameter_made_here(home, binding.node.arg, binding, untouched)
    if binding.kind == "entered" and untouched:
        return False
    if binding.source is None:
        return not untouched
    return _made_here(home.term(binding.source), untouched)


def _parameter_made_here(home: Frame, name: str, binding: Binding, untouched: bool) -> bool:
    if binding.scope.node is not home.function:
        return True  # of a lambda, which is judged with the expression that holds it
    if argument := home.argument(name):
        return _made_here(argument, untouched)
    given_by_pytest = home.function is home.traced.test or fixture_decorator(home.function)
    if name == "self" or not given_by_pytest:
        return False
    if rows := parametrized(home, name):
        return _made_here(home.traced.frame(home.outline, None).term(rows), untouched)
    found = home.traced.fixture(name)
    if found is None and not untouched:
        return name in _BLANK_FIXTURES
    if found is None or (untouched and _is_shared(home.traced, found[0], name)):
        return False
    outline, fixture = found
    frame = home.traced.frame(outline, fixture)
    if not untouched:
        return _is_closed(frame, fixture, is_test=True)
    last = fixture.body[-1]
    returned = last.value if isinstance(last, ast.Return) and len(fixture.body) <= 2 else None
    return returned is not None and _made_here(frame.term(returned), untouched)


def _is_closed(frame: Frame, definition: Function | ast.ClassDef, is_test: bool = False) -> bool:
    """Whether a function or class uses nothing but its arguments and other things of the test's."""
    known = frame.traced.closed
    if definition not in known:
        known[definition] = True  # recursion alone brings nothing in
        known[definition] = all(_closed_parts(frame, definition, is_test))
    return known[definition]


def _closed_parts(
    frame: Frame, definition: Function | ast.ClassDef, is_test: bool
) -> Iterator[bool]:
    outline = frame.outline
    if is_test and isinstance(definition, Function):
        scope = outline.scopes[definition]
        for name in (each.arg for each in definition.args.args if each.arg != "self"):
            yield _parameter_made_here(frame, name, scope.bindings[name][0], untouched=False)
    parts = definition.body if is_test else [definition]
    for node in (each for part in parts for each in walk(part)):
        if isinstance(node, ast.Import | ast.ImportFrom) or last_name(node) in _IMPURE_NAMES:
            yield False
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            if is_test and node.id == "self":
                yield is_asserting_name(last_name(outline.parent[node]))
            for binding in outline.bindings_of(node):
                if definition not in outline.ancestors(binding.node):
                    yield _binding_made_here(frame.term(node), binding, untouched=not is_test)
                    yield binding.kind in ("import", "def") or _is_unchanged(
                        frame.term(node), binding
                    )


def _is_unchanged(name: TracedTerm, binding: Binding) -> bool:
    made_anew = isinstance(name.origin.node, ast.JoinedStr | ast.Compare)
    return name.literal.kind == "scalar" or made_anew or not _escapes(name, binding)


def _is_shared(traced: TracedTest, outline: Outline, fixture: str) -> bool:
    """Whether another fixture may have handed this one's value to the project."""
    return any(
        fixture_decorator(each.function_of(use))
        for each in {outline, traced.outline}
        for use in each.uses.get(fixture, ())
    )


def _escapes(name: TracedTerm, binding: Binding) -> bool:
    """Whether any use of a variable could change its value or let other code do so."""
    outline = name.outline
    scope, table = binding.scope.node, binding.source
    if scope is outline.module and _CONSTANT_NAME.match(last_name(name.node)) and table:
        # What other tests do with a table of constants does not make it the project's.
        filled = any(isinstance(each, ast.Constant) for each in walk(table))
        if filled and name[table].is_constant and outline is name.frame.traced.outline:
            scope = name.frame.traced.test or scope
    uses = outline.uses_within(last_name(name.node), scope)
    return not all(_only_reads(outline, use) for use in uses)


def _only_reads(outline: Outline, use: ast.Name) -> bool:
    node: ast.AST = use
    while isinstance(above := outline.parent[node], _CARRIERS):
        if isinstance(above, ast.Subscript) and above.slice is node:
            return True
        if not isinstance(getattr(above, "ctx", ast.Load()), ast.Load):
            return False
        node = above
    if isinstance(above, ast.Call):
        if above.func is node:
            return node is use or last_name(node) in _READING_METHODS
        return last_name(above) in _READING_FUNCTIONS or is_asserting_name(last_name(above))
    return isinstance(above, ast.Compare | ast.Assert | ast.UnaryOp | ast.FormattedValue | ast.If)
