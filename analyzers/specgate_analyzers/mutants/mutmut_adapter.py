"""mutmut's catalogue of operators. No other module imports mutmut."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

import libcst as cst

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.mutants.rewriting import rewritten
from specgate_analyzers.python.syntax import Located, last_name

_Row = tuple[type, str, Callable[[Any], Iterable[cst.CSTNode]]]
_EXPRESSIONS = (ast.Constant, ast.JoinedStr, ast.Call, ast.Lambda, ast.IfExp)
_OPERATIONS = (ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare)
_STATEMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Break, ast.Continue, ast.Match)
# mutmut leaves these calls alone too: any change to their arguments is a crash.
_PLAIN_CALLS = frozenset({"len", "isinstance", "cast"})


def mutmut_edits(source: MutableFile, node: Located) -> Iterator[Edit]:
    if isinstance(node, ast.Call) and last_name(node) in _PLAIN_CALLS:
        return
    if isinstance(node, _EXPRESSIONS + _OPERATIONS + _STATEMENTS) or last_name(node) == "deepcopy":
        yield from rewritten(source, node, _rewrite)


def _rewrite(node: cst.CSTNode) -> Iterator[tuple[str, cst.CSTNode]]:
    for kind, name, operator in _catalogue():
        if isinstance(node, kind):
            try:
                yield from [(name, changed) for changed in operator(node)]
            except cst.CSTValidationError:
                continue  # the change would not be Python, as `-x` for `return-x`


@cache
def _catalogue() -> tuple[_Row, ...]:
    """A row is (node type, function) in mutmut 3.7, and has a name between them in 3.10."""
    try:
        from mutmut.mutation.mutators import mutation_operators

        rows = tuple((row[0], _name(row[-1]), row[-1]) for row in mutation_operators)
        if not all(isinstance(kind, type) and callable(operator) for kind, _, operator in rows):
            raise TypeError("its table of operators has an unknown shape")
    except (ImportError, AttributeError, LookupError, TypeError) as error:
        raise InputError(
            f"the operators of mutmut {version('mutmut')} cannot be used ({error}). "
            "Install 'mutmut>=3.7,<3.11', or pass --spec-operators=specgate"
        ) from error
    return rows


def _name(operator: Callable[..., object]) -> str:
    return "mutmut-" + operator.__name__.removeprefix("operator_").replace("_", "-")
