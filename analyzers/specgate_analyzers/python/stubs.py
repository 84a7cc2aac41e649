"""Finds functions without a body, less those that are empty by design."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import split_lines
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.python.syntax import Function, last_name

_HINT = re.compile(r"(?m)(?:^[ \t]+|:[ \t]*)(?:(?:pass|\.\.\.)[ \t]*(?:#|\r?$)|raise NotImpl)")
_BY_DESIGN = re.compile(
    r"(?i)abstract|overload|override|hook|dispatch|group|callback|signal|event|listen|register"
)
_HOOK_NAME = re.compile(
    r"__\w+__$|_*(?:on|before|after|pytest|visit|hook)_|(?:.*_)?(?:hook|no_?op|do_nothing)"
)
_INTERFACES = frozenset({"Protocol", "Interface"})


@dataclass(frozen=True)
class Stub:
    name: str
    place: Place
    body: str
    line: int  # of the body's one statement

    @property
    def empty(self) -> bool:
        return not self.body.startswith("raise")


def find_stubs(tree: SourceTree) -> list[Stub]:
    classes = _Classes(tree)
    stubs = []
    for file in tree.project_code:
        with suppress(UnreadableSource):
            if not _HINT.search(tree.text(file)):
                continue
            for function, owner in _functions(tree.module(file), None):
                statement = placeholder(function)
                if statement and not _is_by_design(function, owner, classes):
                    name = f"{owner.name}.{function.name}" if owner else function.name
                    header = split_lines(tree.text(file))[function.lineno - 1]
                    place = Place(file, function.lineno, header.strip())
                    body = ast.unparse(statement).partition("(")[0]
                    stubs.append(Stub(name, place, body, statement.lineno))
    return stubs


def _functions(
    node: ast.AST, owner: ast.ClassDef | None
) -> Iterator[tuple[Function, ast.ClassDef | None]]:
    """Functions and methods. One nested in a function is a local default, and is left out."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield child, owner
        elif isinstance(child, ast.stmt):
            yield from _functions(child, child if isinstance(child, ast.ClassDef) else owner)


def placeholder(function: Function) -> ast.stmt | None:
    match function.body[1:] if ast.get_docstring(function) is not None else function.body:
        case [ast.Pass() as statement]:
            return statement
        case [ast.Expr(ast.Constant(value)) as statement] if value is Ellipsis:
            return statement
        case [ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))) as statement]:
            return statement if name == "NotImplementedError" else None
    return None


def _name(node: ast.expr) -> str:
    """Of a decorator or a base, which may be generic."""
    return last_name(node.value if isinstance(node, ast.Subscript) else node)


def _is_by_design(function: Function, owner: ast.ClassDef | None, classes: "_Classes") -> bool:
    if _HOOK_NAME.match(function.name):
        return True
    if any(_BY_DESIGN.search(_name(each)) for each in function.decorator_list):
        return True
    if owner is None:
        return False
    return (
        not _INTERFACES.isdisjoint(map(_name, owner.bases))
        or bool(re.match(r"_?(Null|No[Oo]p|Dummy|Silent)", owner.name))
        or classes.is_overridden(owner.name, function.name)
    )


class _Classes:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree

    def is_overridden(self, owner: str, method: str) -> bool:
        """A base's empty method that a subclass fills in is a hook."""
        waiting, seen = [owner], {owner}
        while waiting:
            for child in self._subclasses.get(waiting.pop(), ()):
                own = (each for each in child.body if isinstance(each, Function))
                if any(each.name == method and not placeholder(each) for each in own):
                    return True
                if child.name not in seen:
                    seen.add(child.name)
                    waiting.append(child.name)
        return False

    @cached_property
    def _subclasses(self) -> dict[str, list[ast.ClassDef]]:
        found = defaultdict(list)
        for file in self._tree.project_code:
            with suppress(UnreadableSource):
                for node in self._tree.module(file).body:
                    if isinstance(node, ast.ClassDef):
                        for base in node.bases:
                            found[_name(base)].append(node)
        return found
