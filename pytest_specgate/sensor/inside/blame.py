"""Tells a failure that a test's check raised from a mere crash of the code."""

import ast
import traceback
from collections.abc import Iterator
from typing import NamedTuple

import pytest

from specgate_analyzers.mutants.model import How
from specgate_analyzers.python.sources import SourceTree, UnreadableSource


class _Frame(NamedTuple):
    file: str
    line: int
    first_line: int  # of its function


def how_it_failed(error: BaseException, tree: SourceTree) -> How:
    if isinstance(error, pytest.fail.Exception) or type(error).__name__ == "DocTestFailure":
        return "assertion"
    parts = getattr(error, "exceptions", None) or getattr(error, "failures", None)
    if isinstance(parts, list | tuple) and all(isinstance(part, BaseException) for part in parts):
        checked = any(how_it_failed(part, tree) == "assertion" for part in parts)
        return "assertion" if checked else "crash"
    frames = list(_project_frames(error, tree))
    # The test itself tripped over the result, or asked for an error and got another.
    if frames and tree.is_test_code(frames[-1].file):
        return "assertion"
    in_tests = (frame for frame in frames if tree.is_test_code(frame.file))
    return "assertion" if any(_expects_an_error(tree, frame) for frame in in_tests) else "crash"


def failed_at(error: BaseException, tree: SourceTree) -> tuple[str, int] | None:
    in_tests = [frame for frame in _project_frames(error, tree) if tree.is_test_code(frame.file)]
    return (in_tests[-1].file, in_tests[-1].line) if in_tests else None


def failed_to_import(error: BaseException, tree: SourceTree) -> bool:
    """Whether a module of the project failed as it loaded, which a test's body can set off."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        is_module = frame.f_code.co_name == "<module>"
        is_script = frame.f_globals.get("__name__") == "__main__"
        if is_module and not is_script and frame.f_code.co_filename.startswith(str(tree.root)):
            return True
    return False


def _project_frames(error: BaseException, tree: SourceTree) -> Iterator[_Frame]:
    prefix = str(tree.root)
    for frame, line in traceback.walk_tb(error.__traceback__):
        if (path := frame.f_code.co_filename).startswith(prefix):
            file = path[len(prefix) + 1 :].replace("\\", "/")
            yield _Frame(file, line or 0, frame.f_code.co_firstlineno)


def _expects_an_error(tree: SourceTree, frame: _Frame) -> bool:
    file, line, first_line = frame
    try:
        # Each forked process would parse the file anew.
        if not any("aises" in each for each in tree.text(file).split("\n")[first_line - 1 : line]):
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
