"""The statements that an edit lies in."""

import ast

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import line_of, split_lines
from specgate_analyzers.mutants.model import Splice
from specgate_analyzers.python.sources import SourceTree, UnreadableSource


def statement_lines(tree: SourceTree, splice: Splice) -> tuple[int, int]:
    """The first and last line of what must run for the edit to matter."""
    text = tree.text(splice.file)
    first, last = line_of(text, splice.start), line_of(text, splice.end)
    if not splice.file.endswith(".py"):
        return first, last
    return _extent(tree, splice.file, first)[0], _extent(tree, splice.file, last)[1]


def statement_at(tree: SourceTree, file: str, line: int) -> Place:
    """The simple statement, or the head of a block, that a line belongs to."""
    try:
        first, last = _extent(tree, file, line)
        lines = split_lines(tree.text(file))[first - 1 : last]
    except UnreadableSource:
        return Place(file, line)
    return Place(file, first, "\n".join(lines).strip())


def _extent(tree: SourceTree, file: str, line: int) -> tuple[int, int]:
    extent = line, line
    for node in ast.walk(tree.module(file)):  # outer statements come first
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
            body = getattr(node, "body", None)
            last = max(node.lineno, body[0].lineno - 1) if body else node.end_lineno or line
            extent = (node.lineno, last) if line <= last else (line, line)
    return extent
