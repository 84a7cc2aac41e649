"""Rewrites one node with libcst, which keeps its formatting.

Only that node's code is parsed and printed again, so a mutant costs the same in any size of file.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import libcst as cst

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.mutants.mutable_file import FORMATTED, Edit, MutableFile
from specgate_analyzers.python.syntax import Located

# Takes any libcst node, and yields (operator's name, changed node) for those that it knows.
Rewrite = Callable[[Any], Iterable[tuple[str, cst.CSTNode]]]
_STAND_IN = "hidden_part_{}_"


def rewritten(source: MutableFile, node: Located, rewrite: Rewrite) -> list[Edit]:
    if not source.is_placed(node):
        return []
    code = source.code(node)
    hidden = {_STAND_IN.format(at): source.code(part) for at, part in enumerate(_hidden(node))}
    for name, part in hidden.items():
        code = code.replace(part, name, 1)
    try:
        changes = list(_changes(code, isinstance(node, ast.expr), rewrite))
    except InputError:
        raise
    except Exception as error:  # libcst's errors have no common base
        raise source.unreadable(node, f"libcst cannot read {source.quote(node)}") from error
    edits = []
    for operator, changed in changes:
        for name, part in hidden.items():
            changed = changed.replace(name, part)
        edits.append(Edit(node, operator, changed))
    return edits


def _hidden(node: ast.AST) -> Iterator[ast.expr]:
    """The parts that libcst gets to see only as a name."""
    for part in ast.iter_child_nodes(node):
        # Else each link of a long chain would parse all the links before it.
        is_chain = isinstance(node, ast.BinOp) and part is node.left and isinstance(part, ast.BinOp)
        is_template = isinstance(part, FORMATTED) and not isinstance(part, ast.JoinedStr)
        if isinstance(part, ast.expr) and (is_chain or is_template):
            yield part
        else:
            yield from _hidden(part)


def _changes(code: str, is_expression: bool, rewrite: Rewrite) -> Iterator[tuple[str, str]]:
    module = _parse(f"({code})" if is_expression else code)
    root: Any = module.body[0]
    if isinstance(root, cst.SimpleStatementLine):
        root = root.body[0]
    if is_expression:
        root = root.value.with_changes(lpar=root.value.lpar[1:], rpar=root.value.rpar[:-1])
    for operator, changed in _variants(root, rewrite):
        yield operator, module.code_for_node(changed).rstrip("\r\n")


@lru_cache(maxsize=256)
def _parse(code: str) -> cst.Module:
    return cst.parse_module(code)


def _variants(node: Any, rewrite: Rewrite) -> Iterator[tuple[str, cst.CSTNode]]:
    """The rewrites of a node, and of those parts of it that `ast` has no node for."""
    yield from rewrite(node)
    if isinstance(node, cst.Comparison):
        for at, part in enumerate(node.comparisons):
            for operator, changed in _variants(part, rewrite):
                parts = (*node.comparisons[:at], changed, *node.comparisons[at + 1 :])
                yield operator, node.with_changes(comparisons=parts)
    for field in _inner_fields(node):
        for operator, changed in _variants(getattr(node, field), rewrite):
            yield operator, node.with_changes(**{field: changed})


def _inner_fields(node: cst.CSTNode) -> tuple[str, ...]:
    if isinstance(node, cst.ComparisonTarget):
        return ("operator",)
    if isinstance(node, cst.ConcatenatedString):
        return ("left", "right")
    if isinstance(node, cst.Attribute):
        return ("attr",)
    if isinstance(node, cst.BooleanOperation) and isinstance(node.left, cst.BooleanOperation):
        chained = type(node.left.operator) is type(node.operator) and not node.left.lpar
        return ("left",) if chained else ()
    return ()
