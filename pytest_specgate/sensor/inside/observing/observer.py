"""Follows the tests of a trial with a trace function, and shows the recorder what matters.

The function keeps no stack of its own, so threads, coroutines and greenlets cannot confuse it.
"""

import dis
import os
import random
import re
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_NEWLOCALS
from types import CodeType, FrameType
from typing import Any

import pytest

from pytest_specgate.sensor.inside.observing.recorder import Recorder, mutable_arguments
from pytest_specgate.sensor.inside.observing.rows import SqliteTap
from pytest_specgate.sensor.inside.observing.statements import (
    Statement,
    WatchedLines,
    statements_by_line,
    watched_lines,
)
from pytest_specgate.sensor.protocol import Launch
from pytest_specgate.sensor.receipts import Receipt, Watchpoint
from specgate_analyzers.python.sources import SourceTree

# Those that send SQL, and those through which every call on a mock and every log record goes.
_LIBRARY_FILES = re.compile(
    r"/(sqlalchemy/(engine/(base|default)|dialects/.+)|django/db/backends/.+"
    r"|psycopg/_?(cursor|connection)\w*|asyncpg/connection|mock|logging/__init__)\.py$"
)
_FILE_EVENTS = frozenset({"open", "os.rename", "os.remove", "shutil.rmtree"})
# From Python 3.12 these have no frame of their own, and a report must read the same on each.
_COMPREHENSIONS = frozenset({"<listcomp>", "<setcomp>", "<dictcomp>"})
_RESUMABLE = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR

_Tracer = Callable[[FrameType, str, Any], Any]


class Observer:
    def __init__(self, launch: Launch, tree: SourceTree) -> None:
        self._launch, self._tree = launch, tree
        self._root = os.path.join(launch.root, "")
        self._file_of = cache(self._project_file)
        self._is_followed = cache(self._is_followed_path)
        self._is_test_code = cache(self._is_test_path)
        self._statements = cache(lambda file: statements_by_line(tree.module(file)))
        self._watched_in: Callable[[str], WatchedLines] = lambda file: {}
        self._receipts: dict[str, Receipt] = {}
        self._recorder: Recorder | None = None
        self._in_body = False
        self._failed = False
        self._sqlite = SqliteTap()
        self._new_connections: dict[int, object] = {}  # by thread
        self._is_listening = False

    @contextmanager
    def observing(
        self, config: pytest.Config, watchpoints: Sequence[Watchpoint]
    ) -> Iterator[dict[str, Receipt]]:
        """Gives the receipts by test. A test that could not be followed has none."""
        if not self._is_listening:  # an audit hook cannot be taken away again
            self._is_listening = True
            sys.addaudithook(self._on_audit_event)
        self._sqlite.attach_to_open_connections()
        self._watched_in = cache(partial(watched_lines, self._tree, watchpoints))
        self._receipts = {}
        random_states = [(each, each.getstate()) for each in _random_generators()]
        config.pluginmanager.register(self)
        threading.settrace(self._on_call)
        try:
            yield self._receipts
        finally:
            self._stop()
            threading.settrace(None)
            config.pluginmanager.unregister(self)
            for generator, state in random_states:
                generator.setstate(state)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        for generator in _random_generators():
            generator.seed(item.nodeid)
        if file := self._file_of(str(item.path)):
            self._guarded(self._statements, file)  # now, as the test may mock the file system
        self._recorder, self._failed = Recorder(self._launch, item), False
        self._sqlite.log = self._recorder.rows
        sys.settrace(self._on_call)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        self._in_body = True
        try:
            return (yield)
        finally:
            recorder, displaced = self._recorder, sys.gettrace() != self._on_call
            self._stop()
            receipt = recorder and self._guarded(recorder.finish)
            if receipt and not (self._failed or displaced):
                self._receipts[item.nodeid] = receipt

    def _stop(self) -> None:
        sys.settrace(None)
        self._recorder = self._sqlite.log = None
        self._in_body = False
        self._new_connections.clear()

    def _guarded(self, step: Callable[..., Any], *arguments: object) -> Any:
        """A fault of ours must not reach the test, and must not pass for an empty receipt."""
        try:
            return step(*arguments)
        except Exception:
            self._failed = True
            return None

    def _on_audit_event(self, event: str, details: tuple[Any, ...]) -> None:
        if self._recorder is None:
            return
        if event in _FILE_EVENTS:
            self._guarded(self._recorder.files.note, event, details)
        elif event == "sqlite3.connect/handle":
            # It is not ready yet, so it is attached at the thread's next step.
            self._new_connections[threading.get_ident()] = details[0]
            sys._getframe(1).f_trace = sys._getframe(1).f_trace or self._on_next_line

    def _on_next_line(self, frame: FrameType, event: str, argument: Any) -> None:
        if connection := self._new_connections.pop(threading.get_ident(), None):
            self._guarded(self._sqlite.attach, connection)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> _Tracer | None:
        """Runs for every call, so it does least for the commonest: one within a library."""
        if self._new_connections:
            self._on_next_line(frame, event, argument)
        # Not `f_code`: to read that raises an audit event.
        caller = frame.f_back
        if self._recorder and (
            self._is_followed(frame.f_globals.get("__file__"))
            or (caller and self._is_test_code(caller.f_globals.get("__file__")))
        ):
            tracer: _Tracer | None = self._guarded(self._enter, frame, self._recorder)
            return tracer
        return None

    def _enter(self, frame: FrameType, recorder: Recorder) -> _Tracer | None:
        code = frame.f_code
        if _is_resumed(frame, code) or code.co_name in _COMPREHENSIONS:
            return frame.f_trace
        file = self._file_of(code.co_filename)
        caller = frame.f_back.f_code.co_filename if frame.f_back else ""
        is_function = bool(code.co_flags & CO_NEWLOCALS)
        is_named = not code.co_name.startswith(("<", "__")) or code.co_name == "__call__"
        in_test = is_function and self._is_test_code(code.co_filename)
        if not file:
            recorder.library_called(frame.f_globals.get("__name__", "").partition(".")[0], frame)
        elif not in_test:
            recorder.modules[frame.f_globals.get("__name__", "")] = frame.f_globals
        elif is_named and self._file_of(caller) and not self._is_test_code(caller):
            recorder.fake_called(frame)
            return None
        step = _FrameSteps(recorder, self._watched_in(file) if file and not in_test else {})
        if self._in_body and is_named:
            step.is_test_code = in_test
            if self._is_test_code(caller):
                step.calling_statement = self._calling_statement
                step.passed = mutable_arguments(frame) if file and not in_test else {}
        if step.is_test_code or step.watched:
            step.statements = self._statements(file)
        elif not step.calling_statement:
            return None

        # It returns None, which leaves it in place: to return itself would keep `passed` alive.
        def trace(frame: FrameType, event: str, argument: Any) -> None:
            if self._new_connections:
                self._on_next_line(frame, event, argument)
            if self._recorder is recorder:
                self._guarded(step, frame, event, argument)

        return trace

    def _calling_statement(self, frame: FrameType) -> Statement | None:
        if (caller := frame.f_back) and self._is_test_code(caller.f_code.co_filename):
            return self._statements(self._file_of(caller.f_code.co_filename)).get(caller.f_lineno)
        return None

    def _is_followed_path(self, path: object) -> bool:
        return bool(self._file_of(path) or _LIBRARY_FILES.search(str(path).replace(os.sep, "/")))

    def _project_file(self, path: object) -> str:
        if type(path) is not str or not path.startswith(self._root) or not path.endswith(".py"):
            return ""
        return os.path.normpath(path)[len(self._root) :].replace(os.sep, "/")

    def _is_test_path(self, path: object) -> bool:
        file = self._file_of(path)
        return bool(file) and self._tree.is_test_code(file)


@dataclass
class _FrameSteps:
    """Takes the lines, exceptions and return of one frame."""

    recorder: Recorder
    watched: WatchedLines
    statements: Mapping[int, Statement] = field(default_factory=dict)
    is_test_code: bool = False
    calling_statement: Callable[[FrameType], Statement | None] | None = None  # if a test calls it
    # What a test passes to the project without giving it a name, the project can still change.
    passed: dict[str, object] = field(default_factory=dict)
    running: Statement | None = None

    def __call__(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "line":
            self._on_line(frame)
        elif event == "exception" and self.is_test_code:
            self.recorder.raised(frame, argument[1], self.running)
        elif event == "return":
            if self.is_test_code and not _is_suspended(frame):
                self.recorder.variables(frame, None)
            if self.calling_statement and (statement := self.calling_statement(frame)):
                self.recorder.returned(frame, argument, self.passed, statement)

    def _on_line(self, frame: FrameType) -> None:
        finished, self.running = self.running, self.statements.get(frame.f_lineno)
        if finished is self.running:
            return
        if finished and self.is_test_code:
            self.recorder.variables(frame, finished)
        if self.running:
            for watchpoint in self.watched.get(frame.f_lineno, ()):
                self.recorder.reached(watchpoint, frame, self.running)


def _random_generators() -> Iterator[Any]:
    """Python's own, and those from which Faker and factory_boy draw test data."""
    yield random
    for module, name in (("faker.generator", "random"), ("factory.random", "randgen")):
        if generator := getattr(sys.modules.get(module), name, None):
            yield generator


def _is_resumed(frame: FrameType, code: CodeType) -> bool:
    """Python reports a call each time that a generator or coroutine goes on."""
    return bool(code.co_flags & _RESUMABLE) and frame.f_lasti > _entry(code)


def _is_suspended(frame: FrameType) -> bool:
    name = dis.opname[frame.f_code.co_code[frame.f_lasti]]
    return bool(frame.f_code.co_flags & _RESUMABLE) and not name.startswith("RETURN_")


@cache
def _entry(code: CodeType) -> int:
    """The offset at which a frame of this code first appears."""
    starts = (each.offset for each in dis.get_instructions(code) if each.opname == "RESUME")
    return next(starts, -1)
