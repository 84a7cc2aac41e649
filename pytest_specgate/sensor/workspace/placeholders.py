"""Fills a large file of the copy when a process first opens it.

Until then it is a sparse file of the right size and time. Any interpreter may load this file: it
needs only the standard library.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from os import stat
from threading import get_ident
from typing import Any

# In a worker's folder. It has a note for each file that is still empty, which holds the path
# of the user's file.
FOLDER = "placeholders"
_CHUNK = 2**20


def create(private: str, source: str, target: str) -> None:
    with open(target, "wb") as file:
        file.truncate(stat(source).st_size)
    note = os.path.join(private, FOLDER, _note_name(stat(target)))
    os.link(target, f"{note}.link")  # so that no other file is given its number
    with open(note, "wb") as text:
        text.write(os.fsencode(source))


def watch(private: str) -> None:
    folder = os.path.join(private, FOLDER)
    filling: set[int] = set()  # the threads that are at it

    def fill(path: Any) -> None:
        # Most paths name no placeholder, or no file at all.
        with suppress(OSError, TypeError, ValueError):
            note = os.path.join(folder, _note_name(stat(path)))
            if get_ident() not in filling and stat(note):
                filling.add(get_ident())
                try:
                    _fill(path, note)
                finally:
                    filling.discard(get_ident())

    def hook(event: str, details: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and not isinstance(details[0], int):
            fill(details[0])
        elif event == "subprocess.Popen" and isinstance(details[1], (list, tuple)):
            with suppress(TypeError):
                for word in details[1]:
                    fill(os.path.join(os.fsdecode(details[2] or ""), os.fsdecode(word)))

    if os.path.isdir(folder):
        sys.addaudithook(hook)


def _fill(path: Any, note: str) -> None:
    before = stat(path)
    with open(note, "rb") as text, open(text.read(), "rb") as source:
        os.chmod(path, 0o600)
        with open(path, "r+b") as target:
            for chunk in iter(lambda: source.read(_CHUNK), b""):
                target.write(chunk)
    os.chmod(path, before.st_mode)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    os.unlink(note)
    os.unlink(f"{note}.link")


def _note_name(status: os.stat_result) -> str:
    """It holds by whichever path or link the file is reached."""
    return f"{status.st_dev}-{status.st_ino}"
