"""Where each name of a Python file is bound and used, and where its probes stand."""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import Literal

from specgate_analyzers.checks.trace import Callee, Located, node_key
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import FixtureRecord
from specgate_analyzers.python.imports import imported_names
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.python.syntax import Function, first_line, statements

_SCOPES = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef),
    *(ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp),
)
_SITES = frozenset({ast.Call, ast.Assert, ast.If, ast.Match, ast.ExceptHandler})
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_line_of = attrgetter("lineno")


@dataclass(frozen=True, eq=False)
class Binding:
    """One place where a name gets its value. "part" is an element or a piece of the source."""

    kind: Literal["value", "part", "entered", "caught", "import", "def", "parameter", "other"]
    node: ast.AST
    scope: Namespace
    source: ast.expr | None = None
    module: str = ""  # the dotted name that an import gives it


@dataclass(eq=False)
class Namespace:
    node: ast.AST
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))


@lru_cache(maxsize=4096)
def walk(node: ast.AST) -> tuple[ast.AST, ...]:
    """`ast.walk`, for trees that never change and are looked through again and again."""
    return (node,) if type(node) in (ast.Name, ast.Constant) else tuple(ast.walk(node))


class Outline:
    def __init__(self, tree: SourceTree, file: str) -> None:
        self.file = file
        self.is_test_code = tree.is_test_code(file)
        self.source = source = tree.source(file)
        self.module, self.lines, self.parent = source.module, source.lines, source.parents
        self.span, self.ancestors = source.span, source.ancestors
        self.function_of, self.statement_of = source.function_of, source.statement_of
        self.sites: dict[str, Located] = {}
        self.functions: dict[int, Function] = {}  # by first line
        self.uses: dict[str, list[ast.Name]] = defaultdict(list)
        self.scopes: dict[ast.AST, Namespace] = {self.module: Namespace(self.module)}
        self._shared: set[str] = set()  # declared global or nonlocal somewhere
        self._index()
        for uses in self.uses.values():
            uses.sort(key=_line_of)

    def place(self, node: Located) -> Place:
        """A compound statement is shown by its heading."""
        start, end = self.span(node)
        if isinstance(node, ast.If | ast.While):
            end = self.span(node.test)[1]
        elif isinstance(node, ast.Match):
            end = self.span(node.subject)[1]
        elif isinstance(node, ast.stmt | ast.ExceptHandler) and hasattr(node, "body"):
            end = self.source.offset(node.lineno + 1)
        text = self.source.text[start:end].rstrip().replace("\r\n", "\n")
        return Place(self.file, node.lineno, text)

    def block_of(self, statement: ast.AST) -> list[ast.stmt]:
        owner = self.parent[statement]
        blocks = (getattr(owner, name, ()) for name in ("body", "orelse", "finalbody"))
        return next((b for b in blocks if isinstance(b, list) and statement in b), [])

    def uses_within(self, name: str, scope: ast.AST) -> list[ast.Name]:
        uses = self.uses.get(name, [])
        if not isinstance(scope, Located):
            return uses
        first = bisect_left(uses, scope.lineno, key=_line_of)
        return uses[first : bisect_right(uses, scope.end_lineno or 0, key=_line_of)]

    def bindings_of(self, name: ast.Name) -> list[Binding]:
        """Every binding of the variable that `name` reads; none for a builtin."""
        below: ast.AST = name
        innermost = True
        for above in self.ancestors(name):
            scope = self.scopes.get(above)
            # Decorators and defaults are evaluated outside; methods cannot see their class.
            outside = isinstance(above, Function | ast.ClassDef) and not isinstance(below, ast.stmt)
            if scope and not outside:
                hidden = isinstance(above, ast.ClassDef) and not innermost
                if name.id in scope.bindings and not hidden:
                    return scope.bindings[name.id]
                innermost = False
            below = above
        return self.scopes[self.module].bindings.get("*", [])

    def binding_of(self, name: ast.Name) -> Binding | None:
        """The one binding whose value `name` must read, where the code leaves no doubt."""
        bindings = self.bindings_of(name)
        if name.id in self._shared or not bindings:
            return None
        if len(bindings) == 1:
            return bindings[0]
        around = list(self.ancestors(name))
        if next(each for each in around if each in self.scopes) is not bindings[0].scope.node:
            return None
        start = self.span(name)[0]
        earlier = [each for each in bindings if self._done_at(each) <= start]
        loops = [each for each in around if isinstance(each, _LOOPS)]
        if not earlier:
            return None
        last = max(earlier, key=self._done_at)
        rebound = any(
            loop in self.ancestors(each.node) and loop not in self.ancestors(last.node)
            for loop in loops
            for each in bindings
        )
        return last if not rebound and self._always_precedes(last, around) else None

    def _done_at(self, binding: Binding) -> int:
        node = binding.source if binding.kind == "value" and binding.source else binding.node
        if binding.kind in ("part", "other") and isinstance(self.statement_of(node), ast.Assign):
            node = self.statement_of(node)
        if not isinstance(node, Located):
            return 0
        start, end = self.span(node)
        return start if binding.kind in ("caught", "def") else end

    def _always_precedes(self, binding: Binding, around: list[ast.AST]) -> bool:
        if binding.kind == "parameter" or binding.node in around:
            return True
        statement: ast.AST = self.statement_of(binding.node)
        while (
            isinstance(self.parent[statement], ast.With | ast.AsyncWith) and statement not in around
        ):
            statement = self.parent[statement]
        if isinstance(statement, _LOOPS):
            return statement in around
        return any(each in around for each in self.block_of(statement))

    @cached_property
    def statement_at(self) -> dict[int, ast.stmt]:
        """By line, the innermost."""
        found: dict[int, ast.stmt] = {}
        # An outer one comes before those that it holds.
        for statement in statements(self.module.body):
            for line in range(statement.lineno, (statement.end_lineno or 0) + 1):
                found[line] = statement
        return found

    def _index(self) -> None:
        inside = dict(self.scopes)  # for each node, the scope of the nodes that it holds
        for node, parent in self.parent.items():
            scope = inside[parent]
            if type(node) is ast.Name:
                self._note_name(node, scope)
            elif type(node) is not ast.Constant:
                self._note(node, scope)
                if isinstance(node, _SCOPES):
                    scope = self.scopes[node] = Namespace(node)
                inside[node] = scope

    def _note(self, node: ast.AST, scope: Namespace) -> None:
        if type(node) in _SITES:
            self.sites[node_key(node)] = node  # type: ignore[arg-type,assignment]
        if isinstance(node, ast.expr):
            return
        if isinstance(node, Function):
            self.functions[first_line(node)] = node
        if isinstance(node, ast.withitem):
            self.sites[node_key(node.context_expr)] = node.context_expr
        if isinstance(node, ast.Global | ast.Nonlocal):
            self._shared.update(node.names)
        for name, binding in _declared(node, scope):
            scope.bindings[name].append(binding)

    def _note_name(self, name: ast.Name, scope: Namespace) -> None:
        if isinstance(name.ctx, ast.Load):
            self.uses[name.id].append(name)
            return
        owner = self.parent[name]
        if isinstance(owner, ast.AnnAssign) and owner.value is None:
            return
        scope.bindings[name.id].append(self._assigned(name, owner, scope))

    def _assigned(self, name: ast.Name, owner: ast.AST, scope: Namespace) -> Binding:
        if isinstance(owner, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            return Binding("value", name, scope, owner.value)
        if isinstance(owner, ast.withitem):
            return Binding("entered", name, scope, owner.context_expr)
        whole = next(e for e in self.ancestors(name) if not isinstance(e, ast.expr))
        if isinstance(whole, ast.For | ast.AsyncFor | ast.comprehension):
            return Binding("part", name, scope, whole.iter)
        if not isinstance(whole, ast.Assign):
            return Binding("other", name, scope)
        if isinstance(owner, ast.Tuple) and isinstance(whole.value, ast.Tuple):
            starred = any(isinstance(e, ast.Starred) for e in (*owner.elts, *whole.value.elts))
            if owner in whole.targets and len(owner.elts) == len(whole.value.elts) and not starred:
                return Binding("value", name, scope, whole.value.elts[owner.elts.index(name)])
        return Binding("part", name, scope, whole.value)


class Code:
    """The project's files, each outlined once."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self.outline: Callable[[str], Outline] = cache(lambda file: Outline(tree, file))
        self._unreadable = {""}

    def readable(self, file: str) -> Outline | None:
        try:
            return None if file in self._unreadable else self.outline(file)
        except UnreadableSource:
            self._unreadable.add(file)
            return None

    def function(self, callee: Callee | FixtureRecord | None) -> tuple[Outline, Function] | None:
        outline = self.readable(callee.file) if callee and callee.line else None
        function = outline.functions.get(callee.line) if outline and callee else None
        return (outline, function) if outline and function else None


def _declared(node: ast.AST, scope: Namespace) -> Iterator[tuple[str, Binding]]:
    """The names that a node binds by other means than assignment."""
    if isinstance(node, Function | ast.ClassDef):
        yield node.name, Binding("def", node, scope)
    elif isinstance(node, ast.arg):
        yield node.arg, Binding("parameter", node, scope)
    elif isinstance(node, ast.Import | ast.ImportFrom):
        for name, dotted in imported_names(node):
            yield name, Binding("import", node, scope, module=dotted)
    elif isinstance(node, ast.ExceptHandler) and node.name:
        yield node.name, Binding("caught", node, scope)
    elif isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
        yield node.name, Binding("other", node, scope)
