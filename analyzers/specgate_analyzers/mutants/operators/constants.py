"""A number grows by one, and a boolean becomes its opposite."""

import ast
from collections.abc import Iterator

from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.python.syntax import Located

ADVICE = {"number": "assert a result that depends on this number; for a limit, test right on it"}
_LARGEST_NUMBER = 10**300  # Python refuses to print integers of any length


def edits(source: MutableFile, node: Located) -> Iterator[Edit]:
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, bool):
        yield Edit(node, "boolean", str(not value))
    elif isinstance(value, int | float) and value + 1 != value and value < _LARGEST_NUMBER:
        yield Edit(node, "number", repr(value + 1))
