"""Which of the project's files an import means, found without running it.

`sys.path` is not known here. So a dotted name may start in any folder that is no package, and of
several files that fit, the one nearest to the importer is meant.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache, cached_property
from posixpath import commonpath

from specgate_analyzers.python.files import ProjectFiles
from specgate_analyzers.python.syntax import Assignment, last_name, statements, targets, text_of

_IMPORT_TEXT = re.compile(
    r"""^[ \t]*(?: from\ \S+\ import\ \([^)]{0,9999}
                | (?:from|import)\ (?:.*\\\r?\n)*.*
                | pytest_plugins[^=\n]*=[^\])]{0,9999} )""",
    re.MULTILINE | re.VERBOSE,
)


def imported_names(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that a statement binds, with the dotted name that it then stands for.

    `from ..shop import cart as c` gives `("c", "..shop.cart")`, and a star `("*", "..shop.*")`.
    """
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            module = f"{node.module}." if node.module else ""
            yield alias.asname or alias.name, "." * node.level + module + alias.name
        elif alias.asname:
            yield alias.asname, alias.name
        else:
            package = alias.name.partition(".")[0]
            yield package, package


def split_dotted(dotted: str) -> tuple[str, str]:
    """`shop.cart` gives `("shop", "cart")`, and `..cart` gives `("..", "cart")`."""
    name = dotted.rpartition(".")[2]
    owner = dotted.removesuffix(name)
    return (owner[:-1] if owner.strip(".") else owner), name


def absolute(dotted: str, importer: str) -> str:
    """A relative name, such as `..cart`, counted from the root. Other names stay as they are."""
    name = dotted.lstrip(".")
    if name == dotted:
        return dotted
    package = importer.split("/")[: len(name) - len(dotted)]
    return ".".join([*package, name]).strip(".")


class Imports:
    def __init__(self, tree: ProjectFiles) -> None:
        self._tree = tree
        self.names = cache(self._names)
        self.modules = cache(self._modules)
        self.files = cache(self._files)

    def resolve(self, dotted: str, importer: str) -> str | None:
        """The file of a module, such as `shop.cart` or `..cart`; None for a library's."""
        if dotted.startswith("."):
            path = absolute(dotted, importer).replace(".", "/")
            forms = (f"{path}/__init__.py".lstrip("/"), f"{path}.py")
            return next((file for file in forms if file in self.known), None)
        files = [file for file in self._by_name.get(dotted, ()) if file != importer]
        if dotted.partition(".")[0] in sys.stdlib_module_names:
            # Only a file at the top or beside the importer hides the standard library.
            folder = importer.split("/")[:-1]
            files = [f for f in files if _parts(f)[: -dotted.count(".") - 1] in ([], folder)]
        return max(files, key=lambda f: (len(commonpath([f, importer])), -len(f)), default=None)

    def is_own(self, dotted: str) -> bool:
        """Whether a dotted name starts with one of the project's modules or packages."""
        return dotted.startswith(".") or dotted.partition(".")[0] in self._top_names

    def importers(self, file: str, among: Container[str] | None = None) -> Iterator[str]:
        """The files that import this one. Only those whose imports hold its name are parsed."""
        for each in self._by_imported_word.get("".join(_parts(file)[-1:]), ()):
            if (among is None or each in among) and file in self.files(each):
                yield each

    def _names(self, file: str) -> dict[str, str]:
        """What each imported name of a file stands for, as `imported_names` gives it."""
        found: dict[str, str] = {}
        for node in statements(self._tree.body_or_empty(file)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                found.update(imported_names(node))
        return found

    def _modules(self, file: str) -> frozenset[str]:
        """The dotted names that a file may load as modules, by import or by `pytest_plugins`."""
        found: set[str] = set()
        for node in statements(self._tree.body_or_empty(file)):
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                found.update(dotted for _, dotted in imported_names(node))
            elif isinstance(node, Assignment) and last_name(targets(node)[0]) == "pytest_plugins":
                found.update(filter(None, map(text_of, ast.walk(node))))
        for dotted in list(found):
            while dotted.strip(".") and (dotted := split_dotted(dotted)[0]):
                found.add(dotted)
        return frozenset(found)

    def _files(self, file: str) -> frozenset[str]:
        """The project's files that a file imports itself, with their packages."""
        found = (self.resolve(dotted, file) for dotted in self.modules(file))
        return frozenset(each for each in found if each and each != file)

    @cached_property
    def known(self) -> frozenset[str]:
        """The project's Python files."""
        return frozenset(self._tree.python_files)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in self._tree.python_files:
            parts = _parts(file)
            for start in range(len(parts)):
                # A top folder such as `src` is often put on the path despite an `__init__.py`.
                if start <= 1 or "/".join([*parts[:start], "__init__.py"]) not in self.known:
                    found[".".join(parts[start:])].append(file)
        return found

    @cached_property
    def _by_imported_word(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in self._tree.python_files:
            imports = " ".join(_IMPORT_TEXT.findall(self._tree.text_or_empty(file)))
            for word in set(re.findall(r"\w+", imports)):
                found[word].append(file)
        return found

    @cached_property
    def _top_names(self) -> frozenset[str]:
        return frozenset(name.partition(".")[0] for name in self._by_name)


def _parts(file: str) -> list[str]:
    """The parts of a file's dotted name, counted from the root."""
    parts = file.removesuffix(".py").split("/")
    return parts[:-1] if parts[-1] == "__init__" else parts
