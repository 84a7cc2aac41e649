"""`None` takes the place of what is given back, or of what a call gave."""

import ast
from collections.abc import Iterator

from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.mutants.operators.statements import overwrites
from specgate_analyzers.python.syntax import Assignment, Located

ADVICE = {"return-value": "assert the value that is given back"}


def edits(source: MutableFile, node: Located) -> Iterator[Edit]:
    if isinstance(node, ast.Return | ast.Yield | ast.Lambda):
        value = node.body if isinstance(node, ast.Lambda) else node.value
        if value and not isinstance(value, ast.Constant):
            description = f"`None` is given back for {source.quote(value)}"
            yield Edit(value, "return-value", "None", description)
    called = node.value if isinstance(node, Assignment) else None
    if isinstance(called, ast.Call | ast.Await) and not overwrites(source, node):
        yield Edit(called, "assignment", "None")
