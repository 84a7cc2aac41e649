"""Tells a failure that a test's check raised from a mere crash of the code."""

import ast
import traceback
from collections.abc import Iterator

import pytest

from specgate_analyzers.mutants.model import How
from specgate_analyzers.python.sources import SourceTree, UnreadableSource


def how_it_failed(error: BaseException, tree: SourceTree) -> How:
    if isinstance(error, pytest.fail.Exception) or type(error).__name__ == "DocTestFailure":
        return "assertion"
    parts = getattr(error, "exceptions", None) or getattr(error, "failures", None)
    if isinstance(parts, list | tuple) and all(isinstance(part, BaseException) for part in parts):
        checked = any(how_it_failed(part, tree) == "assertion" for part in parts)
        return "assertion" if checked else "crash"
    frames = list(_project_frames(error, tree))
    # The test itself tripped over the result, or asked for an error and got another.
    if frames and tree.is_test_code(frames[-1][0]):
        return "assertion"
    in_tests = ((file, line) for file, line in frames if tree.is_test_code(file))
    return "assertion" if any(_expects_an_error(tree, *at) for at in in_tests) else "crash"


def failed_at(error: BaseException, tree: SourceTree) -> tuple[str, int] | None:
    in_tests = [at for at in _project_frames(error, tree) if tree.is_test_code(at[0])]
    return in_tests[-1] if in_tests else None


def failed_to_import(error: BaseException, tree: SourceTree) -> bool:
    """Whether a module of the project failed as it loaded, which a test's body can set off."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        is_module = frame.f_code.co_name == "<module>"
        is_script = frame.f_globals.get("__name__") == "__main__"
        if is_module and not is_script and frame.f_code.co_filename.startswith(str(tree.root)):
            return True
    return False


def _project_frames(error: BaseException, tree: SourceTree) -> Iterator[tuple[str, int]]:
    prefix = str(tree.root)
    for frame, line in traceback.walk_tb(error.__traceback__):
        if (path := frame.f_code.co_filename).startswith(prefix):
            yield path[len(prefix) + 1 :].replace("\\", "/"), line or 0


def _expects_an_error(tree: SourceTree, file: str, line: int) -> bool:
    try:
        if "aises" not in tree.text(file):
            return False
        node: ast.AST | None = tree.module(file)
    except UnreadableSource:
        return False
    while node:
        calls = [item.context_expr for item in getattr(node, "items", ())] or [node]
        names = (ast.unparse(call.func) for call in calls if isinstance(call, ast.Call))
        if any("raises" in name.rpartition(".")[2].lower() for name in names):
            return True
        node = next((child for child in ast.iter_child_nodes(node) if _spans(child, line)), None)
    return False


def _spans(node: ast.AST, line: int) -> bool:
    return bool(getattr(node, "lineno", line + 1) <= line <= getattr(node, "end_lineno", 0))
