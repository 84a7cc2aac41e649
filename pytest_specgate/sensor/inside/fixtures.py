"""Sets slow session fixtures up once, before the process is forked for each trial.

A fork copies memory and nothing else. So this is done only for fixtures that, on the clean run,
wrote no file, started no process and never waited for anything, such as a database in memory.
"""

import sys
from collections.abc import Generator, Iterable
from contextlib import suppress
from time import process_time
from typing import Any

import pytest

from pytest_specgate.sensor.inside.watching import Watcher

_SLOW_SECONDS = 0.05


class SessionFixtures:
    """A plugin for the clean run, which finds the fixtures that are worth it and safe."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._seconds: dict[object, float] = {}
        self._unsafe: set[object] = set()
        self.slow_by_test: dict[str, tuple[str, ...]] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, Any]:
        if fixturedef.scope != "session":
            return (yield)
        started, contacts = process_time(), (self._watcher.effects, _waits())
        try:
            return (yield)
        finally:
            self._seconds[fixturedef] = process_time() - started
            # The folders of `tmp_path_factory` are not put back between trials.
            on_disk = "tmp_path_factory" in fixturedef.argnames
            if (
                on_disk
                or hasattr(request, "param")
                or contacts != (self._watcher.effects, _waits())
            ):
                self._unsafe.add(fixturedef)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        used = getattr(getattr(item, "_request", None), "_fixture_defs", {})
        wide = {name: fixture for name, fixture in used.items() if fixture in self._seconds}
        slow = [name for name, fixture in wide.items() if self._seconds[fixture] > _SLOW_SECONDS]
        if slow and self._unsafe.isdisjoint(wide.values()):
            # What pytest would set up first must still come first.
            names = list(wide)
            self.slow_by_test[item.nodeid] = tuple(names[: names.index(slow[-1]) + 1])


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


def _waits() -> int:
    """A driver written in C raises no audit event, but it has to wait for its server."""
    if sys.platform == "win32":
        return 0
    from resource import RUSAGE_SELF, getrusage

    return getrusage(RUSAGE_SELF).ru_nvcsw
