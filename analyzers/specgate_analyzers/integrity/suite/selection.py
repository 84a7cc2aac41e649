"""Which tests pytest's settings take, read from the project's files."""

import ast
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from posixpath import normpath

from specgate_analyzers.integrity.suite.terms import Term, const, truth

_DEFAULTS = {
    "python_files": "test_*.py *_test.py",
    "python_classes": "Test",
    "python_functions": "test",
    "norecursedirs": "*.egg .* _darcs build CVS dist node_modules venv {arch}",
}
_NARROWING = re.compile(r"(--ignore|--ignore-glob|--deselect)(?:=(.*))?|(-[km])(.+)?", re.DOTALL)


class Selection:
    def __init__(self, file: str, settings: Mapping[str, object]) -> None:
        self.file = file  # that holds the settings
        self._settings = {**_DEFAULTS, **settings}
        self._options = list(self._narrowing_options())

    def words(self, name: str) -> list[str]:
        value = self._settings.get(name, "")
        if isinstance(value, list):
            return [str(each) for each in value]
        with suppress(ValueError):
            return shlex.split(str(value))
        return []

    def names_a_test(self, setting: str, name: str) -> bool:
        return any(name.startswith(word) or fnmatch(name, word) for word in self.words(setting))

    def leaves_out(self, test_id: str, marks: Collection[str]) -> str:
        """The setting that keeps a test from running; empty if there is none."""
        file = test_id.partition("::")[0]
        *folders, name = file.split("/")
        roots = self.words("testpaths")
        if roots and not any(is_under(file, root) for root in roots):
            return "testpaths"
        patterns = self.words("python_files")
        if not any(fnmatch(f"/{file}", f"*/{p}") if "/" in p else fnmatch(name, p) for p in patterns):
            return "python_files"
        for pattern in self.words("norecursedirs"):
            if any(fnmatch(f, pattern) for f in folders) or ("/" in pattern and is_under(file, pattern)):
                return "norecursedirs"
        refusals = (f"{o} {v}" for o, v in self._options if _refuses(o, v, test_id, marks))
        return next(refusals, "")

    def _narrowing_options(self) -> Iterator[tuple[str, str]]:
        words = iter(self.words("addopts"))
        for word in words:
            if found := _NARROWING.fullmatch(word):
                yield found[1] or found[3], found[2] or found[4] or next(words, "")


def is_under(file: str, path: str) -> bool:
    pattern = normpath(path.replace("\\", "/"))
    return pattern == "." or fnmatch(file, pattern) or fnmatch(file, f"{pattern}/*")


def selects(expression: str, words: Collection[str], *, by_part: bool = False) -> bool:
    """Evaluates the expression of `-m`, or with `by_part` that of `-k`."""

    def present(found: re.Match[str]) -> str:
        if (word := found[0]) in ("and", "or", "not"):
            return word
        return str(any(word.lower() in each.lower() for each in words) if by_part else word in words)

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
