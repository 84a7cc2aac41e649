"""Finds the constants and tables that a module builds at import from nothing but itself.

A mutant in one needs no fresh import: the statements that build them are run again, and the values
that come out otherwise are rebound. That is true to an import only if no other code has read those
values by then, so every name that anything else mentions is barred.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from pytest_specgate.sensor.protocol import Rebuild
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Function, Scope

_DATA_STATEMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.For, ast.If)
_REFLECTION = frozenset({"globals", "vars", "locals", "eval", "exec", "__import__", "__file__"})


class FilesByWord:
    """Which files hold each word."""

    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree

    def elsewhere(self, name: str, file: str) -> bool:
        return bool(self._files[name] - {file})

    @cached_property
    def _files(self) -> dict[str, set[str]]:
        files: dict[str, set[str]] = defaultdict(set)
        for file in self._tree.python_files:
            for word in set(re.findall(r"\w+", self._tree.text_or_empty(file))):
                files[word].add(file)
        return files


class Tables:
    def __init__(
        self, tree: SourceTree, file: str, at_import: frozenset[int], mentions: FilesByWord
    ) -> None:
        self._file, self._source = file, tree.source(file)
        module = tree.module(file)
        functions = [node for node in ast.walk(module) if isinstance(node, Function)]
        called = {node for node in functions if _ran(node, at_import)}
        builders = [node for node in module.body if node in called and not _is_decorated(node)]
        own, others = _divide(module, builders)
        names = {name for node in own for name in _bound(node)}
        read_by_others = {name for node in others for name in _read_at_import(node)}
        self._barred = frozenset(
            name for name in names if name in read_by_others or mentions.elsewhere(name, file)
        )
        nested = {node for builder in builders for node in ast.walk(builder)}
        private = self._barred.isdisjoint(name for node in builders for name in _bound(node))
        closed = called <= nested and private and set(own).issuperset(builders)
        lines = [line for node in module.body for line in (node.lineno, node.end_lineno)]
        one_a_line = all(end != start for end, start in zip(lines[1::2], lines[2::2], strict=False))
        usable = closed and one_a_line and read_by_others.isdisjoint(_REFLECTION)
        self._spans = [self._span(node) for node in own] if usable else []

    def rebuild(self, mutant: Mutant) -> Rebuild | None:
        text = self._source.text
        if not any(start <= mutant.start <= mutant.end <= end for start, end in self._spans):
            return None
        clean = [text[start:end] for start, end in self._spans]
        mutated = [
            text[start : mutant.start] + mutant.replacement + text[mutant.end : end]
            if start <= mutant.start < end
            else text[start:end]
            for start, end in self._spans
        ]
        return Rebuild(self._file, tuple(clean), tuple(mutated), self._barred)

    def _span(self, node: ast.stmt) -> tuple[int, int]:
        last = node.end_lineno or node.lineno
        return self._source.offset(node.lineno), self._source.offset(last + 1)


def _divide(
    module: ast.Module, builders: Sequence[ast.stmt]
) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The top-level statements that need only builtins, `re` and each other; and the rest."""
    own = [
        node
        for node in module.body
        if node in builders
        or isinstance(node, _DATA_STATEMENTS)
        or ast.unparse(node) == "import re"
    ]
    while True:
        kept = set(own)
        others = [node for node in module.body if node not in kept]
        foreign = _REFLECTION.union(*map(_bound, others))
        closed = [node for node in own if foreign.isdisjoint(_mentioned(node))]
        if len(closed) == len(own):
            return own, others
        own = closed


def _ran(function: Function, lines: frozenset[int]) -> bool:
    body = range(function.body[0].lineno, (function.end_lineno or 0) + 1)
    return not lines.isdisjoint(body)


def _is_decorated(node: ast.stmt) -> bool:
    return bool(getattr(node, "decorator_list", None))


def _bound(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, Scope):
        yield node.name
        return
    for each in ast.walk(node):
        if isinstance(each, ast.alias):
            yield (each.asname or each.name).partition(".")[0]
        elif isinstance(each, Scope):
            yield each.name
        elif isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load):
            yield each.id


def _mentioned(node: ast.AST, *, in_functions: bool = True) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Import | ast.ImportFrom) and ast.unparse(node) != "import re":
        yield "__import__"
    for field, value in ast.iter_fields(node):
        typing_only = in_functions and field in ("annotation", "returns")
        later = not in_functions and field == "body" and isinstance(node, Function)
        if typing_only or later:
            continue
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield from _mentioned(child, in_functions=in_functions)


def _read_at_import(node: ast.stmt) -> set[str]:
    return set(_mentioned(node, in_functions=False)) - {"__import__"}
