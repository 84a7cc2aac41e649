"""The code in scope: its statements by line, and its definitions by name."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Generic, TypeVar

from specgate_analyzers.mutants.model import Lines, Survey
from specgate_analyzers.mutants.mutable_file import MutableFile
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    Scope,
    is_constructor,
    last_name,
    targets,
)

Node = TypeVar("Node", bound=ast.AST, covariant=True)
_MOST_NAMESAKES = 12


@dataclass(frozen=True)
class InFile(Generic[Node]):
    """A node with the file that holds it."""

    source: MutableFile
    node: Node

    @property
    def function(self) -> "InFile[Function] | None":
        function = self.source.function_of(self.node)
        return InFile(self.source, function) if function else None

    @property
    def function_name(self) -> str:
        function = self.source.function_of(self.node)
        return function.name if function else ""


Statement = InFile[ast.stmt]


class Codebase:
    def __init__(
        self, tree: SourceTree, files: Sequence[str], survey: Survey, changed: Lines
    ) -> None:
        self.tree, self.survey, self.changed = tree, survey, changed
        self.files = dict.fromkeys(files)
        self.source = cache(lambda file: MutableFile(tree, file))
        self._statements = cache(self._statements_by_line)

    def statements(self, lines: Lines) -> Iterator[InFile[ast.stmt]]:
        """The statements that ran, less the mere definitions that an import runs."""
        for file in filter(self.files.__contains__, lines):
            by_line = self._statements(file)
            for line in lines[file]:
                yield from by_line.get(line, ())

    def in_file(self, file: str) -> Iterator[Statement]:
        return (site for sites in self._statements(file).values() for site in sites)

    def _statements_by_line(self, file: str) -> dict[int, list[InFile[ast.stmt]]]:
        source, by_line = self.source(file), defaultdict(list)
        for node in source.nodes:
            if isinstance(node, ast.stmt) and node not in source.inert:
                defines = isinstance(node, Assignment) and source.function_of(node) is None
                if not (defines or isinstance(node, Scope | ast.Import | ast.ImportFrom)):
                    first, last = source.extent(node)
                    for line in range(first, last + 1):
                        by_line[line].append(InFile(source, node))
        return by_line

    @cached_property
    def ever_run(self) -> set[Statement]:
        runs = (self.survey.at_import, *self.survey.by_test.values())
        return {site for lines in runs for site in self.statements(lines)}

    @cached_property
    def fields(self) -> list[InFile[Assignment]]:
        """The attributes that classes declare, with or without a value."""
        return [
            InFile(self.source(file), field)
            for definitions in self._definitions.values()
            for file, node in definitions
            if isinstance(node, ast.ClassDef)
            for field in node.body
            if isinstance(field, Assignment)
        ]

    @cached_property
    def _definitions(self) -> dict[str, list[tuple[str, ast.stmt]]]:
        found: dict[str, list[tuple[str, ast.stmt]]] = defaultdict(list)
        for file in self.files:
            pending = list(self.tree.module(file).body)
            for node in pending:
                if isinstance(node, Scope):
                    found[node.name].append((file, node))
                elif isinstance(node, Assignment) and node.value:
                    for target in targets(node):
                        found[last_name(target)].append((file, node))
                if isinstance(node, ast.ClassDef | ast.If | ast.Try):
                    pending.extend((*node.body, *getattr(node, "orelse", ())))
        found.pop("", None)
        return found

    def named(self, name: str, seen_from: Iterable[str]) -> list[InFile[ast.stmt]]:
        """The functions, classes, constants and class attributes of this name.

        Of several, those in the files that use the name, or in the modules that these import.
        """
        found = self._definitions.get(name, [])
        if len(found) > 1:
            imports = self.tree.imports
            near = {each for file in seen_from for each in (file, *imports.files(file))}
            found = [(file, node) for file, node in found if file in near] or found
        return [InFile(self.source(file), node) for file, node in found[:_MOST_NAMESAKES]]

    def callees(self, call: ast.Call, files: Sequence[str]) -> Iterator[InFile[Function]]:
        """The project's functions that a call may run, going by its name."""
        if not self._is_library_call(call, files):
            yield from self.callables(last_name(call), files)

    def callables(self, name: str, files: Sequence[str]) -> Iterator[InFile[Function]]:
        for site in self.named(name, files):
            if isinstance(site.node, Function):
                yield InFile(site.source, site.node)
            elif isinstance(site.node, ast.ClassDef):
                for method in site.node.body:
                    if isinstance(method, Function) and is_constructor(method.name):
                        yield InFile(site.source, method)

    def _is_library_call(self, call: ast.Call, files: Iterable[str]) -> bool:
        """`subprocess.run()` is no call of the project's own `run`."""
        root = call.func
        while isinstance(root, ast.Attribute):
            root = root.value
        if not isinstance(root, ast.Name):
            return False
        imports = self.tree.imports
        meanings = (imports.names(file).get(root.id) for file in files)
        return any(dotted and not imports.is_own(dotted) for dotted in meanings)

    def definitions(self, source: MutableFile, node: ast.expr | None) -> list[InFile[ast.stmt]]:
        """What a name or an attribute may stand for."""
        here = [source.name]
        if isinstance(node, ast.Attribute):
            found = self.named(node.attr, here)
            return [site for site in found if last_name(node.value) == _owner(site)] or found
        if not isinstance(node, ast.Name):
            return []
        names = self.tree.imports.names(source.name)
        imported = names.get(node.id, "").rpartition(".")[2]
        found = self.named(imported or node.id, here)
        in_class = isinstance(source.parents[source.statement_of(node)], ast.ClassDef)
        return [
            site
            for site in found
            if (imported or site.source is source or "*" in names)
            and (in_class or not isinstance(_parent(site), ast.ClassDef))
        ]

    def lineage(self, site: InFile[ast.stmt]) -> list[InFile[ast.ClassDef]]:
        """A class and those of its bases that the project defines."""
        found, pending = [], [site]
        for each in pending:
            if isinstance(each.node, ast.ClassDef):
                found.append(InFile(each.source, each.node))
                bases = (b for base in each.node.bases for b in self.definitions(each.source, base))
                pending.extend([base for base in bases if base not in pending])
        return found


def _parent(site: InFile[ast.stmt]) -> ast.AST:
    return site.source.parents[site.node]


def _owner(site: InFile[ast.stmt]) -> str:
    parent = _parent(site)
    module = site.source.name.rpartition("/")[2].removesuffix(".py")
    return parent.name if isinstance(parent, ast.ClassDef) else module


def position(site: InFile[ast.stmt]) -> tuple[str, int, int]:
    return site.source.name, site.node.lineno, site.node.col_offset
