"""Names, and the functions and classes of test code that they can stand for."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from specgate_analyzers.suite.terms import Term, ref

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class Site(NamedTuple):
    """A statement or expression in a file."""

    file: str
    node: ast.stmt | ast.expr


@dataclass(frozen=True)
class Skip:
    """Something that keeps a test from running, or from failing."""

    kind: Literal["skipped", "xfailed"]
    condition: Term
    site: Site = field(compare=False)


@dataclass(eq=False)
class Scope:
    file: str
    parent: Scope | None = None
    of_class: bool = False
    names: dict[str, Term] = field(default_factory=dict)
    sites: dict[str, Site] = field(default_factory=dict)  # where each name was last assigned
    shadowed: list[Function] = field(default_factory=list)  # by a later one of the same name
    skips: list[Skip] = field(default_factory=list)  # a module's own
    faked: set[str] = field(default_factory=set)  # the functions that a module replaces on import

    def owner(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.parent
        return scope

    def look_up(self, name: str) -> Term:
        owner = self.owner(name)
        return owner.names[name] if owner else ref(name)


class Module(Term):
    def __init__(self, scope: Scope, dotted: str) -> None:
        super().__init__("ref", value=dotted.rpartition(".")[2], origin=dotted)
        self.scope = scope


class Function(Term):
    def __init__(
        self,
        node: FunctionNode | ast.Lambda,
        scope: Scope,
        decorators: Sequence[tuple[Term, Site]] = (),
        receiver: Term | None = None,
    ) -> None:
        super().__init__("function", value=getattr(node, "name", "lambda"))
        self.node, self.scope, self.decorators, self.receiver = node, scope, decorators, receiver
        self.test_flag: bool | None = None  # its `__test__`
        self.guards: tuple[Term, ...] = ()  # it is defined only if these hold

    def decorator(self, *names: str) -> Term | None:
        return next((term for term, _ in self.decorators if term.name in names), None)

    def bound_to(self, receiver: Term) -> Function:
        if self.decorator("staticmethod"):
            return self
        return Function(self.node, self.scope, self.decorators, receiver)

    @property
    def site(self) -> Site:
        return Site(self.scope.file, self.node)

    @property
    def is_lazy(self) -> bool:
        """Whether a call alone runs none of it, as with a coroutine or a generator."""
        return isinstance(self.node, ast.AsyncFunctionDef) or _yields(self.node)

    @property
    def parameters(self) -> list[str]:
        """Those that a caller must give."""
        given = self.node.args
        positional = [*given.posonlyargs, *given.args]
        required = positional[: len(positional) - len(given.defaults)]
        if self.receiver is not None:
            required = required[1:]
        named = zip(given.kwonlyargs, given.kw_defaults, strict=True)
        return [each.arg for each in required] + [each.arg for each, value in named if not value]


@lru_cache(maxsize=4096)
def _yields(node: ast.AST) -> bool:
    own = (n for n in ast.iter_child_nodes(node) if not isinstance(n, FunctionNode | ast.Lambda))
    return isinstance(node, ast.Yield | ast.YieldFrom) or any(map(_yields, own))


class Class(Term):
    def __init__(
        self,
        node: ast.ClassDef,
        scope: Scope,
        bases: Sequence[Term],
        decorators: Sequence[tuple[Term, Site]],
    ) -> None:
        super().__init__("class", bases, node.name)
        self.node, self.scope, self.decorators = node, scope, decorators
        plain = (base.args[0] if base.op == "item" else base for base in bases)  # of `Base[T]`
        found = [each for base in plain if isinstance(base, Class) for each in base.lineage()]
        # A base that several others share comes after all of them.
        from_the_end = {id(each): each for each in reversed(found)}
        self._lineage: list[Class] = [self, *reversed(from_the_end.values())]

    def lineage(self) -> list[Class]:
        """This class and those of its bases that are test code, in Python's order of lookup."""
        return self._lineage

    def members(self) -> dict[str, Term]:
        found: dict[str, Term] = {}
        for each in reversed(self.lineage()):
            found |= each.scope.names
        return found


class Instance(Term):
    """An object of a class of the test code. `fields` holds the attributes that we follow."""

    def __init__(self, of: Class, identity: Term, fields: dict[str, Term]) -> None:
        super().__init__(identity.op, identity.args, identity.value)
        self.of, self.fields = of, fields
