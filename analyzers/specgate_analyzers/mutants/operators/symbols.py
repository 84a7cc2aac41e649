"""One symbol of a comparison, a calculation or an `and` becomes another."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.python.syntax import Located

ADVICE = {
    "boundary": "assert the result for a value right on this limit, and for the next one past it",
    "comparison": "test both sides of this comparison, and assert what differs between them",
    "logic": "add a case in which only one of these conditions holds, and assert its result",
    "arithmetic": "assert the exact result, for inputs other than 0 and 1",
}
_SWAPS = {
    "boundary": {"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
    "comparison": {"==": "!=", "!=": "==", "in": "not in", "not in": "in"}
    | {"is": "is not", "is not": "is"},
    "logic": {"and": "or", "or": "and"},
    "arithmetic": {"+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "//", "**": "*"}
    | {"<<": ">>", ">>": "<<", "&": "|", "|": "&", "^": "&"}
    | {"+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "//=": "*=", "&=": "|=", "|=": "&="},
}
# Between two operands there is nothing but their symbol, brackets, space and comments.
_SYMBOL = re.compile(r"(?:[\s()\\]|#[^\r\n]*)*(not\s+in|is\s+not\b|[^\s()\\#]+)")


def edits(source: MutableFile, node: Located) -> Iterator[Edit]:
    for left, right in pairwise(_operands(node)):
        if edit := swapped(source, node, left, right):
            yield edit


def swapped(source: MutableFile, node: Located, left: ast.expr, right: ast.expr) -> Edit | None:
    """The node with another symbol between two of its operands."""
    if not source.is_placed(node):
        return None
    symbol = _SYMBOL.match(source.text, source.span(left)[1], source.span(right)[0])
    if symbol is None:
        return None
    start, end = source.span(node)
    for operator, table in _SWAPS.items():
        if other := table.get(" ".join(symbol[1].split())):
            before, after = source.text[start : symbol.start(1)], source.text[symbol.end(1) : end]
            return Edit(node, operator, before + other + after)
    return None


def _operands(node: Located) -> list[ast.expr]:
    if isinstance(node, ast.Compare):
        return [node.left, *node.comparators]
    if isinstance(node, ast.BoolOp):
        return node.values
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    if isinstance(node, ast.AugAssign):
        return [node.target, node.value]
    return []
