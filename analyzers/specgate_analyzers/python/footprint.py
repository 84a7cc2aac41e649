"""The part of a project that some tests rest on. Where in doubt, it takes too much.

Their own files, and those in which they ran a function, count whole. An application often imports
all of its modules, so one that is merely imported counts only for the top-level statements that
define a name in use, or that define none. A file that is no Python counts if a string names it.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cache, cached_property
from posixpath import basename, splitext

from specgate_analyzers.python.imports import imported_names
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Assignment, Scope, first_line, targets, text_of

# With these, code runs that no import of the tests leads to, and that the sensor may not see.
_RUNS_UNSEEN = frozenset(
    {"subprocess", "multiprocessing", "ProcessPoolExecutor", "pexpect", "pytester", "django"}
    | {"script_runner", "alembic"}
)
# With these too, unless the sensor has seen what runs.
_IMPORTS_BY_NAME = frozenset({"import_module", "__import__", "runpy", "pkgutil", "entry_points"})
_FOLDERS_BY_CONVENTION = frozenset({"templates"})
# Our own reports, and what tests write rather than read.
_NO_DATA = ("*validation*.md", "*faults.toml", "*.db", "*.sqlite*", "*.log", ".coverage*")
# Specs and docs lie in folders that are named with the words of the code, such as `export`.
_DOCUMENTS = (".md", ".rst")
_PATH = re.compile(r"[\w./-]+")


@dataclass(frozen=True)
class Footprint:
    whole: frozenset[str]  # Python files
    excerpts: tuple[tuple[str, str], ...]  # (file, statement), of those that are merely imported
    data: frozenset[str]


@dataclass(frozen=True, eq=False)
class _Statement:
    text: str
    defines: frozenset[str]
    uses: frozenset[str]
    paths: frozenset[str]  # in its strings


@dataclass
class _Search:
    """What has been found so far, and what has yet to be read."""

    whole: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)
    kept: set[_Statement] = field(default_factory=set)
    by_name: dict[str, list[tuple[str, _Statement]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    unread_files: list[tuple[str, bool]] = field(default_factory=list)  # and whether it is whole
    unread: list[tuple[str, _Statement]] = field(default_factory=list)


class Footprints:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._statements = cache(self._read_statements)
        self._paths_in = cache(self._read_paths)

    def of(
        self, tests: Sequence[str], ran: Sequence[str] | None, faults: Sequence[str]
    ) -> Footprint:
        """`ran` is None if nobody saw what the tests run. The files `faults` name others."""
        start = {*tests, *self._conftests(tests), *(ran or ())}
        edited = {path for file in faults for path in self._paths_in(file)}
        start.update(file for path in edited for file in self._python_named(path))
        search = self._search(start, all_whole=ran is None)
        unseen = _RUNS_UNSEEN if ran is not None else _RUNS_UNSEEN | _IMPORTS_BY_NAME
        found_no_code = all(map(self._tree.is_test_code, search.whole))
        if tests and (found_no_code or search.names & unseen):
            search = self._search({*start, *self._tree.project_code}, all_whole=True)
        excerpts = (
            (file, statement.text)
            for file in sorted(search.imported - search.whole)
            for statement in self._statements(file)
            if statement in search.kept
        )
        data = self._data(search.paths | edited, tests)
        return Footprint(frozenset(search.whole), tuple(excerpts), frozenset(data))

    def _conftests(self, tests: Sequence[str]) -> Iterator[str]:
        for file in self._by_basename.get("conftest.py", ()):
            if any(test.startswith(file.removesuffix("conftest.py")) for test in tests):
                yield file

    def _search(self, start: Iterable[str], *, all_whole: bool) -> _Search:
        search = _Search(unread_files=[(file, True) for file in start])
        while search.unread_files or search.unread:
            if search.unread_files:
                file, whole = search.unread_files.pop()
                self._add_file(search, file, whole or all_whole or self._tree.is_test_code(file))
            else:
                self._add_statement(search, *search.unread.pop())
        return search

    def _add_file(self, search: _Search, file: str, whole: bool) -> None:
        if file in self._tree.ignored or file in (search.whole if whole else search.imported):
            return
        search.imported.add(file)
        if whole:
            search.whole.add(file)
        search.unread_files += ((each, False) for each in self._tree.imports.files(file))
        for statement in self._statements(file):
            if whole or not statement.defines or statement.defines & search.names:
                search.unread.append((file, statement))
            else:
                for name in statement.defines:
                    search.by_name[name].append((file, statement))

    def _add_statement(self, search: _Search, file: str, statement: _Statement) -> None:
        if statement in search.kept:
            return
        search.kept.add(statement)
        search.names |= statement.uses
        for name in statement.uses:
            search.unread += search.by_name.pop(name, ())
        search.paths |= statement.paths
        for path in statement.paths:
            search.unread_files += ((each, True) for each in self._python_named(path))
            # As in `patch("shop.cart.total")`.
            parts = path.split(".")
            for end in range(2, len(parts) + 1):
                if parts[0] and (module := self._tree.imports.resolve(".".join(parts[:end]), file)):
                    search.unread_files.append((module, False))

    def _data(self, paths: Set[str], tests: Sequence[str]) -> set[str]:
        """Those that are named, also by one another, and those whose name may be put together."""
        found = {file for file in self._data_files if _lies_by_a_test(file, tests)}
        suffixes = {path for path in paths if path.startswith(".")}
        folders = _FOLDERS_BY_CONVENTION | {basename(path.rstrip("/")) for path in paths}
        for file in self._data_files:
            by_suffix = splitext(file)[1] in suffixes
            by_folder = not folders.isdisjoint(file.split("/")[:-1])
            if file.endswith(_DOCUMENTS):
                fits = by_suffix and by_folder
            else:
                fits = by_suffix or (by_folder and basename(file) not in self._named_in_python)
            if fits and "/" in file:  # reports and other output land at the top
                found.add(file)
        unread = [*paths, *(path for file in found for path in self._paths_in(file))]
        while unread:
            for file in self._named(unread.pop()):
                if file in self._data_files and file not in found:
                    found.add(file)
                    unread += self._paths_in(file)
        return found

    def _named(self, path: str) -> list[str]:
        files = self._by_basename.get(basename(path), [])
        return [file for file in files if f"/{file}".endswith(f"/{path}")] or files

    def _python_named(self, path: str) -> list[str]:
        return self._named(path) if path.endswith(".py") else []

    @cached_property
    def _files(self) -> list[str]:
        """What git ignores differs between two checkouts of one commit."""
        return [file for file in self._tree.files if file not in self._tree.ignored]

    @cached_property
    def _by_basename(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in self._files:
            files[basename(file)].append(file)
        return files

    @cached_property
    def _data_files(self) -> frozenset[str]:
        others = (file for file in self._files if not file.endswith(".py"))
        return frozenset(f for f in others if not any(fnmatch(basename(f), p) for p in _NO_DATA))

    @cached_property
    def _named_in_python(self) -> frozenset[str]:
        python_files = (file for file in self._files if file.endswith(".py"))
        paths = (path for file in python_files for path in self._paths_in(file))
        return frozenset(map(basename, paths))

    def _read_paths(self, file: str) -> frozenset[str]:
        words = set(_PATH.findall(self._tree.text_or_empty(file)))
        return frozenset(word for word in words if "." in word)

    def _read_statements(self, file: str) -> list[_Statement]:
        statements = []
        for node in self._tree.body_or_empty(file):
            if isinstance(node, ast.Expr) and text_of(node.value) is not None:
                continue  # a docstring
            first = first_line(node) if isinstance(node, Scope) else node.lineno
            text = "".join(self._tree.source(file).lines[first - 1 : node.end_lineno])
            names, paths = _mentions(node)
            statements.append(_Statement(text.replace("\r\n", "\n"), _defined(node), names, paths))
        return statements


def _defined(node: ast.stmt) -> frozenset[str]:
    """Nothing, if the statement may do more than define names."""
    if isinstance(node, Scope):
        return frozenset([node.name])
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = frozenset(name for name, _ in imported_names(node))
        return frozenset() if "*" in names else names
    if isinstance(node, Assignment):
        bound = [target.id for target in targets(node) if isinstance(target, ast.Name)]
        return frozenset(bound) if len(bound) == len(targets(node)) else frozenset()
    return frozenset()


def _mentions(statement: ast.stmt) -> tuple[frozenset[str], frozenset[str]]:
    """The names that a statement uses, and what may be paths or dotted names in its strings."""
    names: set[str] = set()
    paths: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            names.add(node.attr)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.update(node.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            names.update((node.module or "").split("."))
        elif (text := text_of(node)) and " " not in text:
            paths.update(_PATH.findall(text))
            names.update(re.findall(r"\w+", text))
    return frozenset(names), frozenset(paths)


def _lies_by_a_test(file: str, tests: Sequence[str]) -> bool:
    """Snapshots and cassettes are named after their test module, and no string names them."""
    parts = {splitext(part)[0] for part in file.split("/")}
    return any(splitext(basename(test))[0] in parts for test in tests)
