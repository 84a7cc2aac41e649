"""What the probes in a running test write down. All of it is plain tuples, for `marshal`."""

import ast
from typing import Any, Literal, NamedTuple

from specgate_analyzers.checks.model import Value

Located = ast.expr | ast.stmt | ast.excepthandler
Phase = Literal["setup", "call", "teardown"]
# "test" is the project's test code, "project" the rest of it, "standard" Python's own library.
# A "stub" is a mock that returns what it was told to; a "mock" may run other code.
Origin = Literal["test", "project", "standard", "library", "stub", "mock"]
# The fields of a Value, in order.
RawValue = tuple[Any, ...]
RawCallee = tuple[Origin, str, str, str, int]
# The project's frames, innermost first, as file and line.
Stack = tuple[tuple[str, int], ...]

# The last entry of a stack that does not lead back to the test.
IN_THREAD = ("<thread>", 0)
IN_FUTURE = ("<future>", 0)
IN_LOOP = ("<event loop>", 0)  # in a plain callback


class Callee(NamedTuple):
    origin: Origin
    module: str
    name: str  # qualified
    file: str  # within the project, else empty
    line: int


class Call(NamedTuple):
    """The first time that a test reached a call."""

    key: str
    callee: RawCallee
    phase: Phase
    stack: Stack


class RawCheck(NamedTuple):
    """A check that held."""

    key: str
    callee: RawCallee | None  # of a checking function, such as assertEqual
    phase: Phase
    stack: Stack
    operands: tuple[tuple[str, RawValue], ...]  # by the key of their node
    same_object: bool  # two of the operands were one object
    calls_before: int  # how many of the trace's calls had been reached


class Trace(NamedTuple):
    probed: bool  # whether the test function itself carried probes
    calls: tuple[tuple[Any, ...], ...]
    checks: tuple[tuple[Any, ...], ...]


def node_key(node: Located) -> str:
    """Names a node within its file. A site's key is the file, a `|` and this."""
    return f"{node.lineno}:{node.col_offset}:{node.end_lineno}:{node.end_col_offset}"


def value_from(raw: RawValue) -> Value:
    kind, scalar, types, items, *rest = raw
    return Value(kind, scalar, types, tuple([(k, value_from(v)) for k, v in items]), *rest)
