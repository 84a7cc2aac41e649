"""The statements that write rows, by table, less those that were rolled back.

The database is never queried. A library's statements are read from the arguments of the function
that sends them, and sqlite3 reports its own.
"""

import gc
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

_WRITE = re.compile(
    r"""\s*(?:WITH\b.*?\b)?
    (?:(?:INSERT|REPLACE|MERGE)\b[\w\s]*?\bINTO | UPDATE(?:\s+OR\s+\w+)? | DELETE\s+FROM
       | TRUNCATE(?:\s+TABLE)?)
    \s+([\w."`\[\]]+)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_CONTROL = re.compile(
    r"\s*(COMMIT|END|ROLLBACK\s+TO|ROLLBACK|RELEASE|SAVEPOINT)\b(?:\s+SAVEPOINT)?\s*([^\s;]*)",
    re.IGNORECASE,
)
_MOST_WRITES = 2_000

Arguments = Mapping[str, Any]
Sent = tuple[object, object, object]  # the connection, the SQL and its parameters


def _sqlalchemy(given: Arguments) -> Sent:
    connection = getattr(given["context"], "root_connection", None)
    return connection, given["statement"], given.get("parameters")


def _django(given: Arguments) -> Sent:
    return given["self"].db, given["sql"], given.get("params", given.get("param_list"))


def _psycopg(given: Arguments) -> Sent:
    return given["self"].connection, given["query"], given.get("params", given.get("params_seq"))


def _asyncpg(given: Arguments) -> Sent:
    return given["self"], given.get("query", given.get("command")), given["args"]


def _psycopg_command(given: Arguments) -> Sent:
    return given["self"], given["command"], None


def _fixed(sql: str) -> Callable[[Arguments], Sent]:
    return lambda given: (given["self"], sql, None)


# By library and function. Where two libraries see one table, the earlier one speaks for it.
SENDERS: dict[tuple[str, str], Callable[[Arguments], Sent]] = {
    ("sqlalchemy", "do_execute"): _sqlalchemy,
    ("sqlalchemy", "do_executemany"): _sqlalchemy,
    ("sqlalchemy", "do_execute_no_params"): _sqlalchemy,
    ("sqlalchemy", "_commit_impl"): _fixed("COMMIT"),
    ("sqlalchemy", "_rollback_impl"): _fixed("ROLLBACK"),
    ("django", "_execute"): _django,
    ("django", "_executemany"): _django,
    ("django", "_commit"): _fixed("COMMIT"),
    ("django", "_rollback"): _fixed("ROLLBACK"),
    ("psycopg", "_execute_gen"): _psycopg,
    ("psycopg", "_executemany_gen_pipeline"): _psycopg,
    ("psycopg", "_executemany_gen_no_pipeline"): _psycopg,
    ("psycopg", "_exec_command"): _psycopg_command,
    **{
        ("asyncpg", function): _asyncpg
        for function in ("execute", "executemany", "fetch", "fetchrow", "fetchval", "fetchmany")
    },
}
_LIBRARIES = (*dict.fromkeys(library for library, _ in SENDERS), "sqlite3")


@dataclass
class _Write:
    library: str
    table: str
    text: str
    ending: str = ""


class RowLog:
    def __init__(self, describe: Callable[[object], str]) -> None:
        self._describe = describe
        self._writes: list[_Write] = []
        # For each connection: its writes since the last commit, and the savepoints among them.
        self._pending: dict[tuple[str, int], list[_Write | str]] = defaultdict(list)
        self.complete = True

    def note(self, library: str, connection: int, sql: object, parameters: object = None) -> None:
        if type(sql) is bytes:
            sql = sql.decode("utf-8", "replace")
        if type(sql) is not str:
            self.complete = False  # composed SQL, which only its library can spell out
            return
        pending = self._pending[library, connection]
        if control := _CONTROL.match(sql):
            _end_writes(pending, " ".join(control[1].upper().split()), control[2])
        elif found := _WRITE.match(sql):
            if len(self._writes) == _MOST_WRITES:
                self.complete = False
                return
            text = " ".join(sql.split())
            if parameters is not None:
                text += f" {self._describe(parameters)}"
            write = _Write(library, re.sub(r'["`\[\]]', "", found[1]), text)
            self._writes.append(write)
            pending.append(write)

    def tables(self) -> dict[str, str]:
        speaker: dict[str, str] = {}
        for write in sorted(self._writes, key=lambda each: _LIBRARIES.index(each.library)):
            speaker.setdefault(write.table, write.library)
        kept: dict[str, list[str]] = defaultdict(list)
        for write in self._writes:
            if write.library == speaker[write.table] and write.ending != "ROLLBACK":
                kept[write.table].append(f"{write.text}; {write.ending}".removesuffix("; "))
        return {table: "\n".join(texts) for table, texts in kept.items()}


def _end_writes(pending: list[_Write | str], command: str, savepoint: str) -> None:
    if command == "SAVEPOINT":
        pending.append(savepoint)
        return
    start = 0
    if command in ("RELEASE", "ROLLBACK TO"):
        start = max((n + 1 for n, each in enumerate(pending) if each == savepoint), default=0)
    for write in pending[start:]:
        if isinstance(write, _Write):
            write.ending = {"END": "COMMIT", "ROLLBACK TO": "ROLLBACK"}.get(command, command)
    if command != "RELEASE":  # what was released can still be rolled back
        del pending[start:]


class SqliteTap:
    """Has each sqlite3 connection report its statements.

    It keeps no connection alive: one that is dropped unclosed must still give up its lock.
    """

    def __init__(self) -> None:
        self.log: RowLog | None = None
        self._numbers = count()
        self._has_searched = False

    def attach(self, connection: Any) -> None:
        module = sys.modules["_sqlite3"]
        report = partial(self._report, next(self._numbers))
        with suppress(module.Error):  # it is closed, or another thread's
            module.Connection.set_trace_callback(connection, report)

    def attach_to_open_connections(self) -> None:
        if module := sys.modules.get("_sqlite3"):
            # The search passes over frozen objects, and those of the last one are attached.
            if not self._has_searched:
                gc.unfreeze()
            holders = gc.get_referrers(module.Connection, *module.Connection.__subclasses__())
            gc.freeze()
            self._has_searched = True
            for holder in holders:
                if issubclass(type(holder), module.Connection):
                    self.attach(holder)

    def _report(self, connection: int, sql: str) -> None:
        if self.log:
            self.log.note("sqlite3", connection, sql)
