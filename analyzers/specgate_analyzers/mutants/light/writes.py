"""Which statements write: to a database or a file, or to an object that outlives the call."""

import ast
import re
from enum import IntEnum
from functools import lru_cache

from specgate_analyzers.mutants.light.codebase import Codebase, InFile, Statement
from specgate_analyzers.mutants.light.names import stems, stems_in
from specgate_analyzers.mutants.light.queries import literal_text
from specgate_analyzers.mutants.mutable_file import MutableFile
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    header,
    is_constructor,
    last_name,
    statement_call,
    statements,
    targets,
    text_of,
)

_STORING = frozenset(
    {"commit", "save", "asave", "delete", "adelete", "bulk_create", "bulk_update", "executemany"}
    | {"write", "write_text", "write_bytes", "writelines", "writerow", "writerows", "dump"}
    | {"unlink", "to_csv", "insert_one", "insert_many", "update_one", "delete_one", "put_item"}
)
# These store only if a session, a manager or a query receives them.
_ON_A_DATABASE = frozenset(
    {"add", "add_all", "merge", "create", "acreate", "update", "get_or_create", "update_or_create"}
)
_DATABASE = re.compile(r"(?i)_*(?:\w*session|db|objects|query|filter\w*)")
_CHANGING_SQL = re.compile(r"(?i)\s*(?:insert|update|delete|replace)\b")
_CHANGING_METHODS = frozenset(
    {"append", "add", "extend", "insert", "update", "remove", "discard", "pop", "clear"}
)
_MAKERS = frozenset({"list", "dict", "set", "defaultdict", "Counter", "connect"})
_NOTES = "log audit event metric stats trace cache history journal"
_DEEPEST_CALL = 3
_STREAMS = frozenset({"stdout", "stderr", "wfile"})


class Write(IntEnum):
    NONE = 0
    MEMORY = 1
    STORE = 2


class Writes:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._functions: dict[tuple[InFile[Function], int], Write] = {}

    def of(self, site: Statement, depth: int = _DEEPEST_CALL) -> Write:
        """The most lasting write of a statement's own nodes, and of the functions they call."""
        found = Write.MEMORY if changed_name(site) is not None else Write.NONE
        for node in header(site.node):
            if not isinstance(node, ast.Call) or not site.source.is_mutable(node):
                continue
            if self._stores(site.source, node):
                return Write.STORE
            # `rows.append()` on a new list is no call of the project's own `append`.
            if depth and not (isinstance(node.func, ast.Attribute) and _is_local(site, node.func)):
                callees = self._code.callees(node, [site.source.name])
                found = max([found, *(self.of_function(each, depth - 1) for each in callees)])
        return found

    def of_function(self, function: InFile[Function], depth: int = _DEEPEST_CALL) -> Write:
        if is_constructor(function.node.name):
            return Write.NONE
        if (function, depth) not in self._functions:
            inside = (InFile(function.source, each) for each in statements(function.node.body))
            # A commit alone, as after a schema is made, stores nothing of its own.
            own = (self.of(site, depth) for site in inside if not is_commit(site.node))
            self._functions[function, depth] = max(own, default=Write.NONE)
        return self._functions[function, depth]

    def _stores(self, source: MutableFile, call: ast.Call) -> bool:
        if not isinstance(call.func, ast.Attribute):
            return False
        name, receiver = call.func.attr, last_name(call.func.value)
        if name in _STORING:
            return receiver not in _STREAMS
        if name in _ON_A_DATABASE:
            return bool(_DATABASE.fullmatch(receiver))
        if not (name.startswith("exec") and call.args):
            return False
        parts = list(ast.walk(call.args[0]))
        for definition in self._code.definitions(source, call.args[0]):
            parts += ast.walk(definition.node)
        return any(_CHANGING_SQL.match(literal_text(part) or last_name(part)) for part in parts)


@lru_cache(maxsize=1)
def writes_of(code: Codebase) -> Writes:
    return Writes(code)


def is_commit(statement: ast.stmt) -> bool:
    return last_name(statement_call(statement)) == "commit"


def takes_notes(site: Statement) -> bool:
    """Whether it writes to a log, a cache or the like, which is seldom what a criterion means."""
    call = statement_call(site.node)
    words = stems_in(ast.walk(call.func) if call else header(site.node))
    return bool((words | stems(site.function_name)) & stems(_NOTES))


def is_droppable(statement: ast.stmt) -> bool:
    """Whether the code goes on without it, as it does not without a local variable."""
    if isinstance(statement, Assignment):
        return all(isinstance(each, ast.Attribute | ast.Subscript) for each in targets(statement))
    return isinstance(statement, ast.AugAssign | ast.Delete) or bool(statement_call(statement))


def changed_name(site: Statement) -> str | None:
    """The field or collection that a statement changes, unless its function has just made it."""
    node, call = site.node, statement_call(site.node)
    target: ast.expr
    if call and isinstance(call.func, ast.Attribute) and call.func.attr in _CHANGING_METHODS:
        return None if _is_local(site, call.func) else last_name(call.func.value)
    if isinstance(node, ast.Assign | ast.Delete):
        target = node.targets[0]
    elif isinstance(node, ast.AugAssign):
        target = node.target
    else:
        return None
    if not isinstance(target, ast.Attribute | ast.Subscript) or _is_local(site, target):
        return None
    if isinstance(target, ast.Attribute):
        return target.attr
    return text_of(target.slice) or last_name(target.value)


def _is_local(site: Statement, part: ast.expr) -> bool:
    if is_constructor(site.function_name):
        return True
    while isinstance(part, ast.Attribute | ast.Subscript | ast.Call):
        part = part.func if isinstance(part, ast.Call) else part.value
    function = site.source.function_of(site.node)
    made = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp
    return any(
        site.source.function_of(each) is function
        and (isinstance(each.value, made) or last_name(each.value) in _MAKERS)
        for each in site.source.assignments.get(last_name(part), ())
    )
