"""Which tests pytest's settings take, read from the project's files."""

import ast
import re
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from posixpath import normpath

from specgate_analyzers.python.pytest_settings import read_pytest_settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.suite.terms import Term, const, truth

_NARROWING = re.compile(r"(--ignore|--ignore-glob|--deselect)(?:=(.*))?|(-[km])(.+)?", re.DOTALL)


class Selection:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self.file, table = read_pytest_settings(tree.root)
        self.addopts = _words(table.get("addopts", ""))
        self.narrowing = set(_narrowing_options(iter(self.addopts)))

    def takes_class(self, name: str) -> bool:
        return _is_named(name, self._tree.collection.python_classes)

    def takes_function(self, name: str) -> bool:
        return _is_named(name, self._tree.collection.python_functions)

    def leaves_out(self, test_id: str, marks: Collection[str]) -> str:
        """The setting that keeps a test from running; empty if there is none."""
        file = test_id.partition("::")[0]
        roots = self._tree.collection.testpaths
        if roots and not any(is_under(file, root) for root in roots):
            return "testpaths"
        if not self._tree.is_test_module(file):
            return "python_files"
        for pattern in self._tree.collection.norecursedirs:
            by_name = any(fnmatch(folder, pattern) for folder in file.split("/")[:-1])
            if by_name or ("/" in pattern and is_under(file, pattern)):
                return "norecursedirs"
        refusals = (f"{o} {v}" for o, v in self.narrowing if _refuses(o, v, test_id, marks))
        return min(refusals, default="")


def _words(value: object) -> list[str]:
    if isinstance(value, list):
        return [str(each) for each in value]
    with suppress(ValueError):
        return shlex.split(str(value))
    return []


def _narrowing_options(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        if found := _NARROWING.fullmatch(word):
            yield found[1] or found[3], found[2] or found[4] or next(words, "")


def _is_named(name: str, patterns: Collection[str]) -> bool:
    return any(name.startswith(pattern) or fnmatch(name, pattern) for pattern in patterns)


def is_under(file: str, path: str) -> bool:
    pattern = normpath(path.replace("\\", "/"))
    return pattern == "." or fnmatch(file, pattern) or fnmatch(file, f"{pattern}/*")


def selects(expression: str, words: Collection[str], *, by_part: bool = False) -> bool:
    """Evaluates the expression of `-m`, or with `by_part` that of `-k`."""

    def present(found: re.Match[str]) -> str:
        if (word := found[0]) in ("and", "or", "not"):
            return word
        return str(
            any(word.lower() in each.lower() for each in words) if by_part else word in words
        )

    try:
        tree = ast.parse(re.sub(r"[^\s()]+", present, expression).strip(), mode="eval")
    except (SyntaxError, RecursionError, MemoryError):
        return True
    return truth(_term(tree.body)) is not False


def _term(node: ast.expr) -> Term:
    if isinstance(node, ast.BoolOp):
        return Term(type(node.op).__name__.lower(), map(_term, node.values))
    if isinstance(node, ast.UnaryOp):
        return Term("not", [_term(node.operand)])
    return const(node.value) if isinstance(node, ast.Constant) else Term("unknown")


def _refuses(option: str, value: str, test_id: str, marks: Collection[str]) -> bool:
    file = test_id.partition("::")[0]
    if option == "-m":
        return not selects(value, marks)
    if option == "-k":
        return not selects(value, [*re.split("/|::", test_id), *marks], by_part=True)
    if option == "--deselect":
        return test_id.startswith(value.removeprefix("./"))
    return is_under(file, value)
