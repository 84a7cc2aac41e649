"""The lines that this process runs, by `sys.monitoring`, which Python has from 3.12.

Libraries run at full speed, and neither a greenlet nor another tracer can hide a line. coverage.py
has such a core too, but it credits a line only to the first test that runs it.
"""

import sys
from collections.abc import Iterator
from functools import cache
from os.path import basename, dirname, join, realpath
from pathlib import Path
from types import CodeType
from typing import Any

_TOOL = 3  # no kind of tool has reserved this ID


class MonitoredLines:
    def __init__(self, root: Path) -> None:
        self._root = join(root, "")
        self._monitoring: Any = vars(sys)["monitoring"]
        self._real_folder = cache(realpath)
        self._context = ""
        self._paths: dict[str, str] = {}  # of the project's files, by the name that their code has
        self._lines: set[tuple[str, str, int]] = set()
        self._muted: dict[int, CodeType] = {}  # each line reports once in a context

    def start(self) -> None:
        monitoring = self._monitoring
        monitoring.use_tool_id(_TOOL, "specgate-survey")
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, self._on_start)
        monitoring.register_callback(_TOOL, monitoring.events.LINE, self._on_line)
        monitoring.set_events(_TOOL, monitoring.events.PY_START)

    def switch_context(self, context: str) -> None:
        self._context = context
        # `restart_events` would wake all the libraries too.
        while self._muted:
            _, code = self._muted.popitem()
            self._monitoring.set_local_events(_TOOL, code, 0)
            self._monitoring.set_local_events(_TOOL, code, self._monitoring.events.LINE)

    def stop(self) -> Iterator[tuple[str, str, int]]:
        """The context, path and number of each line that ran."""
        self._monitoring.set_events(_TOOL, 0)
        self._monitoring.register_callback(_TOOL, self._monitoring.events.LINE, None)
        for context, name, line in self._lines.copy():
            yield context, self._paths[name], line

    def _on_start(self, code: CodeType, offset: int) -> object:
        path = name = code.co_filename
        if not name.startswith((self._root, "<")):
            path = join(self._real_folder(dirname(name)), basename(name))
        if path.startswith(self._root):
            self._paths[name] = path
            self._monitoring.set_local_events(_TOOL, code, self._monitoring.events.LINE)
        return self._monitoring.DISABLE

    def _on_line(self, code: CodeType, line: int) -> object:
        self._lines.add((self._context, code.co_filename, line))
        self._muted[id(code)] = code
        return self._monitoring.DISABLE
