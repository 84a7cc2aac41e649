"""The files that a test wrote or removed, and what they hold in the end."""

import os
import re
import stat
from itertools import islice
from pathlib import Path
from typing import Any

from pytest_specgate.sensor.inside.observing.values import Copier

_MOST_FILES = 200
_LARGEST_FILE = 2**22
_BOOKKEEPING = re.compile(r"__pycache__|-(journal|wal|shm)$")  # Python's and SQLite's


class FileLog:
    def __init__(self, copier: Copier) -> None:
        self._copier = copier
        self._contents: dict[str, str | None] = {}  # by path; None until it has been read

    def note(self, event: str, details: tuple[Any, ...]) -> None:
        """Takes an audit event."""
        if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
            self._add(details[0])
        elif event == "os.rename":
            self._add(details[0])
            self._add(details[1])
        elif event == "os.remove" and details[1] in (None, -1):
            self._add(details[0])
        elif event == "shutil.rmtree":
            # A test that makes its own temp folder removes it before it ends.
            folder = os.path.join(os.path.abspath(details[0]), "")
            for path in self._contents:
                if path.startswith(folder):
                    self._contents[path] = self._read(path)

    def contents(self, tmp_path: object) -> dict[str, str]:
        """By name. All of `tmp_path` counts, as a child process or a C library may write there."""
        if isinstance(tmp_path, Path):
            for path in sorted(islice(tmp_path.rglob("*"), _MOST_FILES + 1)):
                if path.is_file():
                    self._add(path)
        return {
            self._copier.text(path).replace(os.sep, "/"): self._read(path) if text is None else text
            for path, text in [*self._contents.items()]
        }

    def _add(self, path: object) -> None:
        if isinstance(path, str | Path) and not _BOOKKEEPING.search(str(path)):
            if len(self._contents) < _MOST_FILES:
                self._contents[os.path.abspath(path)] = None
            else:
                self._copier.complete = False

    def _read(self, path: str) -> str:
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                return ""
            if status.st_size > _LARGEST_FILE:
                self._copier.complete = False
                return f"<{status.st_size} bytes>"
            return self._copier.content(Path(path).read_bytes())
        except OSError:
            return "no file"
