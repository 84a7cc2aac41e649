"""The lines that this process runs, by coverage.py: for Pythons without `sys.monitoring`."""

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType
from typing import Any


class TracedLines:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._coverage = _new_coverage(root, self._on_greenlet_switch)
        self._context = ""
        self._owner: tuple[int, int] | None = None  # the process and thread that are traced
        self._displaced = False
        # By context, the functions that ran unseen. Each of their lines may have run.
        self._unseen: dict[str, set[CodeType]] = defaultdict(set)

    def start(self) -> None:
        sys.addaudithook(self._on_audit_event)
        self._resume()

    def switch_context(self, context: str) -> None:
        if self._displaced:
            self._pause()
            self._resume()
        self._context = context
        self._coverage.switch_context(context)

    def stop(self) -> Iterator[tuple[str, str, int]]:
        """The context, path and number of each line that ran."""
        self._pause()
        data = self._coverage.get_data()
        for path in data.measured_files():
            for line, contexts in data.contexts_by_lineno(path).items():
                yield from ((context, path, line) for context in contexts)
        for context, functions in self._unseen.items():
            for code in functions:
                # The first line is that of the definition, which runs at import.
                lines = {line for _, _, line in code.co_lines() if line}
                for line in lines - {code.co_firstlineno} or lines:
                    yield context, code.co_filename, line

    def _resume(self) -> None:
        self._coverage.start()
        self._owner = os.getpid(), threading.get_ident()

    def _pause(self) -> None:
        self._owner = None
        if self._displaced:
            self._displaced = False
            sys.setprofile(None)
        self._coverage.stop()

    def _on_audit_event(self, event: str, details: object) -> None:
        """While a test has a tracer of its own, only calls can be seen."""
        if event == "sys.settrace" and self._owner == (os.getpid(), threading.get_ident()):
            self._displaced = True
            sys.setprofile(self._on_profile_event)

    def _on_profile_event(self, frame: FrameType, event: str, argument: object) -> None:
        if event == "call":
            self._note_unseen(frame)

    def _on_greenlet_switch(self, *_: object) -> None:
        """coverage.py notices a switch only at the next call or return."""
        if resumed := sys._getframe().f_back:
            self._note_unseen(resumed)

    def _note_unseen(self, frame: FrameType) -> None:
        if frame.f_code.co_filename.startswith(str(self._root)):
            self._unseen[self._context].add(frame.f_code)


def _new_coverage(root: Path, on_switch: Callable[..., None]) -> Any:
    import coverage

    # Any character may stand in the root's name, and coverage reads a pattern.
    pattern = "".join("?" if char in "[]*" else char for char in str(root))
    # SQLAlchemy's async API, gevent and eventlet all switch between greenlets.
    concurrency = ["thread"]
    with suppress(ImportError):
        greenlet = import_module("greenlet")
        greenlet.settrace(on_switch)
        _keep_main_greenlets(greenlet.getcurrent)
        concurrency.append("greenlet")
    tracer = coverage.Coverage(
        data_file=None, config_file=False, include=[f"{pattern}/*"], concurrency=concurrency
    )
    tracer.set_option("run:core", "ctrace")  # whatever COVERAGE_CORE says
    tracer.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer", "trace-changed"])
    return tracer


def _keep_main_greenlets(current: Callable[[], object]) -> None:
    """Keeps each thread's greenlet alive, so that coverage's weak reference to it never fires.

    It would fire in a pending call of the interpreter. If a second thread ends just then, a traced
    Python 3.11 loops for ever.
    """
    kept = []

    def on_first_event(*_: object) -> None:
        kept.append(current())
        sys.setprofile(None)

    threading.setprofile(on_first_event)
