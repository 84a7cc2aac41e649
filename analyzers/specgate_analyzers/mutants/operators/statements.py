"""A statement becomes `pass`."""

import ast
from collections.abc import Iterator

from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.python.syntax import Assignment, Located, is_none, last_name, targets

ADVICE = {
    "drop-call": "assert the effect of this call: the state after it, or the arguments it sends",
    "drop-raise": "assert with `pytest.raises` that this error is raised",
    "drop-assignment": "read this value back after the action, and assert it",
    "drop-jump": "assert that the work after this line is left out",
}


def edits(source: MutableFile, node: Located) -> Iterator[Edit]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call | ast.Await):
        yield dropped(source, node, "drop-call")
    elif isinstance(node, ast.Raise) and last_name(node.exc) != "NotImplementedError":
        yield dropped(source, node, "drop-raise")
    elif isinstance(node, ast.Break | ast.Continue) or _is_early_return(source, node):
        yield dropped(source, node, "drop-jump")
    elif isinstance(node, ast.AugAssign | ast.Delete) or overwrites(source, node):
        yield dropped(source, node, "drop-assignment")


def dropped(source: MutableFile, statement: Located, operator: str) -> Edit:
    return Edit(statement, operator, "pass", f"{source.quote(statement)} is dropped")


def overwrites(source: MutableFile, node: Located) -> bool:
    """Without a name's first assignment the code only crashes, which tests nothing."""
    if not isinstance(node, Assignment) or node.value is None:
        return False
    return all(
        isinstance(target, ast.Attribute | ast.Subscript) or target in source.rebindings
        for target in targets(node)
    )


def _is_early_return(source: MutableFile, node: Located) -> bool:
    bare = isinstance(node, ast.Return) and (node.value is None or is_none(node.value))
    if not bare or (function := source.function_of(node)) is None:
        return False
    return node.lineno < function.body[-1].lineno
