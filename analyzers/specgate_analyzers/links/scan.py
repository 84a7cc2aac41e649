"""The tests that pytest would collect, found without running anything."""

import ast
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

from specgate_analyzers.links.reach import Reach
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
_Located = tuple[str, ast.ClassDef]  # a class and its file


@dataclass(frozen=True)
class StaticTest:
    id: str  # the node ID without a parametrize row; it starts with the module that collects it
    file: str  # where the function is written: another module, if it is inherited from there
    line: int  # of its first decorator, else of its `def`
    node: Function
    classes: tuple[ast.ClassDef, ...] = ()  # those in its node ID, the outermost first
    bases: tuple[_Located, ...] = ()  # the project's classes that those inherit from
    conditional: bool = False  # defined under `if` or `try`, so it may not exist

    @property
    def module(self) -> str:
        return self.id.partition("::")[0]


def modules_named_as_tests(tree: SourceTree) -> list[str]:
    """Every file that is named like a test module, whether pytest comes to it or not."""
    return [file for file in tree.test_code if tree.is_test_module(file)]


def scan_tests(tree: SourceTree) -> tuple[StaticTest, ...]:
    """Every test of a plain `pytest` run. A module that cannot be parsed gives none."""
    reach = Reach(tree)
    modules = (file for file in modules_named_as_tests(tree) if not reach.obstacle(file))
    return tuple(test for file in modules for test in tests_in(tree, file))


def tests_in(tree: SourceTree, file: str) -> tuple[StaticTest, ...]:
    return tuple(_Scan(tree, file).tests())


def first_line(node: Definition) -> int:
    return min(each.lineno for each in (node, *node.decorator_list))


def body_of(tree: SourceTree, file: str) -> list[ast.stmt]:
    try:
        return tree.module(file).body
    except UnreadableSource:
        return []


def definitions(
    body: Sequence[ast.stmt], nested: bool = False
) -> Iterator[tuple[Definition, bool]]:
    """The functions and classes of one scope, and whether each stands under `if` or the like."""
    for node in body:
        if isinstance(node, Definition):
            yield node, nested
        elif isinstance(node, ast.If | ast.Try | ast.With):
            for part in ("body", "orelse"):
                yield from definitions(getattr(node, part, ()), nested=True)


class _Scan:
    def __init__(self, tree: SourceTree, module: str) -> None:
        self._tree, self._module = tree, module
        self._classes: dict[str, dict[str, ast.ClassDef]] = {}

    def tests(self) -> Iterator[StaticTest]:
        body = body_of(self._tree, self._module)
        if _test_flag(body) is not False:
            yield from self._members([(self._module, body)], (), (), conditional=False)

    def _members(
        self,
        scopes: Sequence[tuple[str, Sequence[ast.stmt]]],
        classes: tuple[ast.ClassDef, ...],
        bases: tuple[_Located, ...],
        conditional: bool,
    ) -> Iterator[StaticTest]:
        """`scopes` are a class's bodies, its own last; a later definition hides an earlier one."""
        members = {
            node.name: (file, node, nested)
            for file, body in scopes
            for node, nested in definitions(body)
        }
        for file, node, nested in members.values():
            if isinstance(node, ast.ClassDef):
                if node not in classes:
                    yield from self._class(file, node, classes, bases, conditional or nested)
            elif _fits(node.name, self._tree.collection.python_functions) and not _is_fixture(node):
                test_id = "::".join([self._module, *(each.name for each in classes), node.name])
                line = first_line(node)
                yield StaticTest(test_id, file, line, node, classes, bases, conditional or nested)

    def _class(
        self,
        file: str,
        node: ast.ClassDef,
        outer: tuple[ast.ClassDef, ...],
        outer_bases: tuple[_Located, ...],
        conditional: bool,
    ) -> Iterator[StaticTest]:
        lineage = self._lineage(file, node)
        nodes = [each for _, each in lineage]
        members = {d.name: d for each in reversed(nodes) for d, _ in definitions(each.body)}
        flag = next((f for each in nodes if (f := _test_flag(each.body)) is not None), None)
        is_case = any(ast.unparse(b).endswith("TestCase") for each in nodes for b in each.bases)
        named = _fits(node.name, self._tree.collection.python_classes) or flag
        abstract = any(_is_decorated(each, "abstractmethod") for each in members.values())
        constructed = (
            "__init__" in members or "__new__" in members or _is_decorated(node, "dataclass")
        )
        if flag is not False and not abstract and (is_case or (named and not constructed)):
            scopes = [(home, each.body) for home, each in reversed(lineage)]
            bases = (*outer_bases, *lineage[1:])
            yield from self._members(scopes, (*outer, node), bases, conditional)

    def _lineage(self, file: str, node: ast.ClassDef) -> list[_Located]:
        """The class, then those of its ancestors that the project defines."""
        lineage = [(file, node)]
        for home, each in lineage:
            parents = (self._find_class(home, ast.unparse(base)) for base in each.bases)
            lineage += [parent for parent in parents if parent and parent not in lineage]
        return lineage

    def _find_class(self, file: str, dotted: str) -> _Located | None:
        qualifier, _, name = dotted.partition("[")[0].rpartition(".")
        if not qualifier and name in self._classes_of(file):
            return file, self._classes_of(file)[name]
        for module, original in _imports(body_of(self._tree, file), qualifier, name):
            home = self._file_of(module, file)
            if home and original in self._classes_of(home):
                return home, self._classes_of(home)[original]
        return None

    def _classes_of(self, file: str) -> dict[str, ast.ClassDef]:
        if file not in self._classes:
            found = (node for node, _ in definitions(body_of(self._tree, file)))
            self._classes[file] = {n.name: n for n in found if isinstance(n, ast.ClassDef)}
        return self._classes[file]

    def _file_of(self, module: str, importer: str) -> str | None:
        """A module's file, looked for from the importer's folder up to the root."""
        path, folder = module.strip(".").replace(".", "/"), importer
        while folder:
            folder = posixpath.dirname(folder)
            for name in (f"{path}.py", posixpath.join(path, "__init__.py")):
                if (self._tree.root / folder / name).is_file():
                    return posixpath.join(folder, name)
        return None


def _imports(body: Sequence[ast.stmt], qualifier: str, name: str) -> Iterator[tuple[str, str]]:
    """Where `name` or `qualifier.name` may come from: a module, and its name there."""
    for node in body:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            source, local = getattr(node, "module", None) or "", alias.asname or alias.name
            if qualifier and local == qualifier:
                yield f"{source}.{alias.name}", name
            elif not qualifier and local in (name, "*"):
                yield source, name if local == "*" else alias.name


def _fits(name: str, patterns: Sequence[str]) -> bool:
    return any(name.startswith(each) or fnmatch(name, each) for each in patterns)


def _is_fixture(node: Function) -> bool:
    return _is_decorated(node, "fixture") or _is_decorated(node, "property")


def _is_decorated(node: Definition, name: str) -> bool:
    called = (each.func if isinstance(each, ast.Call) else each for each in node.decorator_list)
    return any(getattr(each, "attr", getattr(each, "id", "")) == name for each in called)


def _test_flag(body: Sequence[ast.stmt]) -> bool | None:
    """The value of `__test__` in this scope."""
    for node in body:
        match node:
            case ast.Assign([ast.Name("__test__")], ast.Constant(value)):
                return bool(value)
    return None
