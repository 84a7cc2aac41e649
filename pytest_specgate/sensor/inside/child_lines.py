"""During a survey, records the lines that a child process of the tests runs.

Each line is written as it first runs, under the test that is running at that moment. So it does
not matter how the child ends, nor which test started it or its fork server. Any interpreter may
load this file: it needs only the standard library.
"""

from __future__ import annotations

import mmap
import os
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from os import close, write
from os import open as open_descriptor
from types import FrameType
from typing import Any

LOG = "child-lines"  # in the worker's folder; records are test, path and line, each ended by NUL
_APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)


def trace(private: str, root: str) -> None:
    """Does nothing unless a survey is on."""
    if os.path.exists(os.path.join(private, LOG)):
        _Tracer(private, root).start()


class _Tracer:
    def __init__(self, private: str, root: str) -> None:
        self._log, self._root = os.path.join(private, LOG), os.path.join(root, "")
        with open(os.path.join(private, "pulse"), "rb") as pulse:
            self._pulse = mmap.mmap(pulse.fileno(), 0, access=mmap.ACCESS_READ)
        self._may_be_ours = lru_cache(maxsize=None)(self._lies_in_copy)
        self._beat = b""
        self._seen: set[tuple[str, int]] = set()

    def start(self) -> None:
        # A fork goes on in the middle of its parent's functions.
        frame: FrameType | None = sys._getframe()
        while frame:
            frame.f_trace = self._on_call(frame, "call", None)
            frame = frame.f_back
        sys.setprofile(None)
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        file = frame.f_globals.get("__file__")
        if type(file) is not str or not self._may_be_ours(file):
            return None
        path = frame.f_code.co_filename

        def on_line(frame: FrameType, event: str, argument: object) -> None:
            if event == "line":
                self._note(path, frame.f_lineno)

        return None if path.startswith("<") else on_line

    def _note(self, path: str, line: int) -> None:
        if self._pulse[:256] != self._beat:
            self._beat = self._pulse[:256]
            self._seen.clear()
        if (path, line) not in self._seen:
            self._seen.add((path, line))
            test = self._pulse[1:].partition(b"\0")[0]
            # The survey may be over, and a daemon closes every descriptor that it finds.
            with suppress(OSError):
                log = open_descriptor(self._log, _APPEND)
                write(log, b"%b\0%b\0%d\0" % (test, os.fsencode(os.path.abspath(path)), line))
                close(log)

    def _lies_in_copy(self, file: str) -> bool:
        return os.path.abspath(file).startswith(self._root)
