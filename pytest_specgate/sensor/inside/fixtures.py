"""Sets slow session fixtures up once, before the process is forked for each trial.

A fork copies memory and nothing else. So this is done only for fixtures that, on the clean run,
wrote no file, started no process and opened no connection, such as a database in memory.
"""

import sys
from collections import defaultdict
from collections.abc import Generator, Iterable
from contextlib import suppress
from time import process_time
from typing import Any

import psutil
import pytest

from pytest_specgate.sensor.inside.watching import Watcher

_SLOW_SECONDS = 0.05
_COMPILED_DRIVERS = frozenset(
    {"psycopg", "psycopg2", "MySQLdb", "mariadb", "pyodbc", "pymssql", "oracledb", "cx_Oracle"}
    | {"duckdb", "grpc", "zmq", "confluent_kafka", "pycurl"}
)


class SessionFixtures:
    """A plugin for the clean run, which finds the fixtures that are worth it and safe."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        # By name, so that a fixture answers for one that it overrides and calls.
        self._seconds: dict[str, float] = defaultdict(float)
        self._unsafe: set[str] = set()
        self.slow_by_test: dict[str, tuple[str, ...]] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, Any]:
        if fixturedef.scope != "session":
            return (yield)
        started, contacts = process_time(), _contacts(self._watcher)
        try:
            return (yield)
        finally:
            self._seconds[fixturedef.argname] += process_time() - started
            # The folders of `tmp_path_factory` are not put back between trials.
            on_disk = "tmp_path_factory" in fixturedef.argnames
            reached_out = not contacts or contacts != _contacts(self._watcher)
            if on_disk or reached_out or hasattr(request, "param"):
                self._unsafe.add(fixturedef.argname)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        used = getattr(getattr(item, "_request", None), "_fixture_defs", {})
        wide = [name for name, fixture in used.items() if fixture.scope == "session"]
        slow = [name for name in wide if self._seconds[name] > _SLOW_SECONDS]
        if slow and self._unsafe.isdisjoint(wide):
            # What pytest would set up first must still come first.
            self.slow_by_test[item.nodeid] = tuple(wide[: wide.index(slow[-1]) + 1])


def set_up_early(session: pytest.Session, names: Iterable[str], watcher: Watcher) -> frozenset[str]:
    """Returns the project's functions that ran. If it fails, so will the control on clean code."""
    watcher.forget_calls()
    watcher.follow_calls(True)
    with suppress(Exception):
        item: Any = next(item for item in session.items if isinstance(item, pytest.Function))
        state: Any = session._setupstate
        state.setup(session)
        # pytest serves fixtures only to a test that is being set up.
        state.stack[item] = [], None
        try:
            for name in names:
                item._request.getfixturevalue(name)
        finally:
            del state.stack[item]
            item._initrequest()
    return watcher.forget_calls()


def _contacts(watcher: Watcher) -> tuple[int, ...]:
    """Counts that stay the same while a process keeps to its own memory."""
    if sys.platform == "win32":
        return ()  # nothing is forked there
    # A compiled driver raises no audit event, but it has to wait for its server. Other waits, as
    # for a busy disk, mean nothing.
    has_driver = not _COMPILED_DRIVERS.isdisjoint(sys.modules)
    waits = psutil.Process().num_ctx_switches().voluntary if has_driver else 0
    return watcher.effects, psutil.Process().num_fds(), waits
