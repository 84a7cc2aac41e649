"""What each Python file is to the tests. Every stage asks here, through `SourceTree.role`.

The only names that count are those that pytest or custom gives a meaning: `python_files`,
`conftest.py`, and a folder `tests` or `test`. All else follows from what a file holds and who
imports it.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Literal

from specgate_analyzers.python.files import ProjectFiles
from specgate_analyzers.python.imports import Imports
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    decorator_named,
    last_name,
    statement_call,
    statements,
    targets,
)

# "test": a module that `python_files` takes.
# "support": other test code, such as a conftest file or a module in a test folder.
# "helper": lies among the project's code, but offers checks or fixtures, and no project code
#     imports it. Its checks count for a test that calls them. As this is a heuristic, the file is
#     project code in all else, so that a wrong guess hides nothing from the sensor.
# "project": the code under test.
Role = Literal["test", "support", "helper", "project"]

_TEST_FOLDERS = frozenset({"tests", "test"})
_TEST_LIBRARIES = frozenset({"pytest", "unittest", "hypothesis"})
# Spares most project files the parser.
_MAY_CHECK = re.compile(
    r"(  |\t|: )assert\b|assert\w+\(|raises\(|fail\(|AssertionError|TestCase|@[\w.]*fixture"
)


def lies_among_tests(tree: ProjectFiles, file: str) -> bool:
    """Whether its path alone says that a file is test code."""
    *folders, name = file.split("/")
    in_test_folder = not _TEST_FOLDERS.isdisjoint(folders)
    return name == "conftest.py" or in_test_folder or tree.is_test_module(file)


class Roles:
    def __init__(self, tree: ProjectFiles, imports: Imports) -> None:
        self._tree, self._imports = tree, imports
        self._helpers: dict[str, bool] = {}
        self.is_test_code = cache(self._is_test_code)

    def of(self, file: str) -> Role:
        if self.is_test_code(file):
            return "test" if self._tree.is_test_module(file) else "support"
        return "helper" if self._is_helper(file) else "project"

    def _is_test_code(self, file: str) -> bool:
        tree = self._tree
        if not lies_among_tests(tree, file):
            # Such as Django's `tests.py`, which pytest takes only if it is named as an argument.
            return self._holds_tests(file) and not any(self._imports.importers(file))
        if file.partition("/")[0] in _TEST_FOLDERS or file.rpartition("/")[2] == "conftest.py":
            return True
        if not file.endswith(".py") or "def test" in tree.text_or_empty(file):
            return True
        # `shop/ab_test.py` and `exams/test/grading.py` are the project's if its code imports them.
        return self._offers_checks(file) or all(map(self._offers_checks, self._importers(file)))

    def _importers(self, file: str) -> Iterator[str]:
        return self._imports.importers(file, among=self._outside_tests)

    @cached_property
    def _outside_tests(self) -> set[str]:
        return {file for file in self._tree.python_files if not lies_among_tests(self._tree, file)}

    def _holds_tests(self, file: str) -> bool:
        if "def test" not in self._tree.text_or_empty(file):
            return False
        return any(each.name.startswith("test") and _checks(each) for each in self._functions(file))

    def _is_helper(self, file: str) -> bool:
        if file not in self._helpers:
            self._helpers[file] = True  # ends a circle of imports
            self._helpers[file] = self._offers_checks(file) and all(
                self.of(each) != "project" or _is_package_of(each, file)
                for each in self._importers(file)
            )
        return self._helpers[file]

    def _offers_checks(self, file: str) -> bool:
        """Project code asserts too, but on its way to an effect or a result."""
        if not _MAY_CHECK.search(self._tree.text_or_empty(file)):
            return False
        classes = (
            each for each in self._tree.body_or_empty(file) if isinstance(each, ast.ClassDef)
        )
        if any(last_name(base).endswith("TestCase") for each in classes for base in each.bases):
            return True
        functions = self._functions(file)
        checking = [each for each in functions if _checks(each)]
        if not _TEST_LIBRARIES.isdisjoint(self._imports.modules(file)):
            return bool(checking) or any(decorator_named(each, "fixture") for each in functions)
        return bool(checking) and 2 * sum(map(_only_checks, checking)) >= len(checking)

    def _functions(self, file: str) -> list[Function]:
        body = self._tree.body_or_empty(file)
        return [each for each in statements(body) if isinstance(each, Function)]


def _is_package_of(importer: str, file: str) -> bool:
    """A package that passes on the names of its modules does not use them."""
    folder, _, name = importer.rpartition("/")
    return name == "__init__.py" and file.startswith(folder)


def _is_check(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise):
        return last_name(statement.exc) == "AssertionError"
    if isinstance(statement, ast.With):
        return any(last_name(item.context_expr) == "raises" for item in statement.items)
    if call := statement_call(statement):
        return last_name(call).startswith("assert") or ast.unparse(call.func) == "pytest.fail"
    return isinstance(statement, ast.Assert)


def _checks(function: Function) -> bool:
    return any(map(_is_check, statements(function.body)))


def _only_checks(function: Function) -> bool:
    """Whether a function ends in a check, returns nothing and changes nothing."""
    body = list(statements(function.body))
    if function.name.startswith("__") or not _is_check(body[-1]):
        return False
    return not any(map(_has_effect, body))


def _has_effect(statement: ast.stmt) -> bool:
    if isinstance(statement, Assignment):
        return any(isinstance(each, ast.Attribute | ast.Subscript) for each in targets(statement))
    if isinstance(statement, ast.AugAssign):
        return not isinstance(statement.target, ast.Name)
    if isinstance(statement, ast.Return):
        return statement.value is not None
    if call := statement_call(statement):
        return isinstance(call.func, ast.Attribute) and not _is_check(statement)
    return isinstance(statement, ast.Global | ast.Delete)
