"""The code in scope: its statements by line, its definitions by name, and who runs what."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Generic, TypeVar

from specgate_analyzers.core.records import function_id
from specgate_analyzers.mutants.model import Lines, Survey
from specgate_analyzers.mutants.source_file import SourceFile
from specgate_analyzers.mutants.syntax import Assignment, Scope, last_name, targets
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

Node = TypeVar("Node", bound=ast.AST, covariant=True)
_MOST_NAMESAKES = 12


@dataclass(frozen=True)
class Site(Generic[Node]):
    source: SourceFile
    node: Node


class Codebase:
    def __init__(
        self, tree: SourceTree, files: Sequence[str], survey: Survey, changed: Lines
    ) -> None:
        self.tree, self.survey, self.changed = tree, survey, changed
        self.files = dict.fromkeys(files)
        self.source = cache(lambda file: SourceFile(tree, file))
        self._statements = cache(self._statements_by_line)
        self._near = cache(self._near_files)
        self._aliases = cache(self._import_aliases)
        self._libraries = cache(self._library_names)

    def statements(self, lines: Lines) -> Iterator[Site[ast.stmt]]:
        """The statements that ran, less the mere definitions that an import runs."""
        for file in filter(self.files.__contains__, lines):
            by_line = self._statements(file)
            for line in lines[file]:
                yield from by_line.get(line, ())

    def _statements_by_line(self, file: str) -> dict[int, list[Site[ast.stmt]]]:
        source, by_line = self.source(file), defaultdict(list)
        for node in source.nodes:
            if isinstance(node, ast.stmt) and node not in source.inert:
                defines = isinstance(node, Assignment) and source.function_of(node) is None
                if not (defines or isinstance(node, Scope | ast.Import | ast.ImportFrom)):
                    first, last = source.extent(node)
                    for line in range(first, last + 1):
                        by_line[line].append(Site(source, node))
        return by_line

    @cached_property
    def runners(self) -> Counter[Site[ast.stmt]]:
        """How many test functions run each statement."""
        by_function: dict[str, set[Site[ast.stmt]]] = defaultdict(set)
        for test, lines in self.survey.by_test.items():
            by_function[function_id(test)].update(self.statements(lines))
        return Counter(site for sites in by_function.values() for site in sites)

    @cached_property
    def test_count(self) -> int:
        return len(set(map(function_id, self.survey.by_test)))

    @cached_property
    def ever_run(self) -> set[Site[ast.stmt]]:
        return {*self.runners, *self.statements(self.survey.at_import)}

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

    def named(self, name: str, seen_from: Iterable[str]) -> list[Site[ast.stmt]]:
        """The functions, classes, constants and class attributes of this name.

        Of several, those in the files that use the name, or in the modules that these import.
        """
        found = self._definitions.get(name, [])
        if len(found) > 1:
            near = set().union(*map(self._near, seen_from))
            found = [(file, node) for file, node in found if file in near] or found
        return [Site(self.source(file), node) for file, node in found[:_MOST_NAMESAKES]]

    def is_library_call(self, call: ast.Call, files: Iterable[str]) -> bool:
        """`subprocess.run()` is no call of the project's own `run`."""
        root = call.func
        while isinstance(root, ast.Attribute):
            root = root.value
        return isinstance(root, ast.Name) and any(root.id in self._libraries(f) for f in files)

    def definitions(self, source: SourceFile, node: ast.expr | None) -> list[Site[ast.stmt]]:
        """What a name or an attribute may stand for."""
        here = [source.name]
        if isinstance(node, ast.Attribute):
            found = self.named(node.attr, here)
            return [site for site in found if last_name(node.value) == _owner(site)] or found
        if not isinstance(node, ast.Name):
            return []
        imported = self._aliases(source.name).get(node.id)
        found = self.named(imported or node.id, here)
        in_class = isinstance(source.parents[source.statement_of(node)], ast.ClassDef)
        return [
            site
            for site in found
            if (imported or site.source is source or "*" in self._aliases(source.name))
            and (in_class or not isinstance(_parent(site), ast.ClassDef))
        ]

    def lineage(self, site: Site[ast.stmt]) -> list[Site[ast.ClassDef]]:
        """A class and those of its bases that the project defines."""
        found, pending = [], [site]
        for each in pending:
            if isinstance(each.node, ast.ClassDef):
                found.append(Site(each.source, each.node))
                bases = (b for base in each.node.bases for b in self.definitions(each.source, base))
                pending.extend([base for base in bases if base not in pending])
        return found

    def _import_aliases(self, file: str) -> dict[str, str]:
        imports = (node for node in self.source(file).nodes if isinstance(node, ast.ImportFrom))
        return {alias.asname or alias.name: alias.name for node in imports for alias in node.names}

    def _near_files(self, file: str) -> set[str]:
        near = {file}
        for node in self._imports(file):
            package = getattr(node, "module", None) or ""
            for module in (package, *(f"{package}.{alias.name}" for alias in node.names)):
                near.update(self._modules.get(module.strip("."), ()))
        return near

    def _library_names(self, file: str) -> set[str]:
        return {
            alias.asname or alias.name.partition(".")[0]
            for node in self._imports(file)
            for alias in node.names
            if not getattr(node, "level", 0)
            and getattr(node, "module", alias.name).partition(".")[0] not in self._own_names
        }

    def _imports(self, file: str) -> list[ast.Import | ast.ImportFrom]:
        try:
            nodes = ast.walk(self.tree.module(file))
        except UnreadableSource:  # a doctest
            return []
        return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]

    @cached_property
    def _own_names(self) -> set[str]:
        """What an import of the project's code, or of its tests' helpers, may start with."""
        files = (*self.tree.project_code, *self.tree.test_code)
        return {part for file in files for part in file.removesuffix(".py").split("/")}

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The files that a dotted name may mean, whichever folder it counts from."""
        found = defaultdict(list)
        for file in self.files:
            parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
            for at in range(len(parts)):
                found[".".join(parts[at:])].append(file)
        return found


def _parent(site: Site[ast.stmt]) -> ast.AST:
    return site.source.parents[site.node]


def _owner(site: Site[ast.stmt]) -> str:
    parent = _parent(site)
    module = site.source.name.rpartition("/")[2].removesuffix(".py")
    return parent.name if isinstance(parent, ast.ClassDef) else module


def position(site: Site[ast.stmt]) -> tuple[str, int, int]:
    return site.source.name, site.node.lineno, site.node.col_offset
