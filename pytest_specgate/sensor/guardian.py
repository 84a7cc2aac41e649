"""Ends the workers and removes their folder when the sensor's process ends, however it ends.

It runs as a script in a session of its own. Its input names each process as it starts (+PID) and
ends (-PID). It acts on an empty line, or on the end of that input, which even SIGKILL delivers.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress

_ATTEMPTS = 20


def end_family(pid: int) -> None:
    """Kills a worker's process and what it started, in its group or out of it."""
    import psutil

    family = []
    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        family = [leader, *leader.children(recursive=True)]
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    end_group(pid)


def end_group(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def remove(path: "str | os.PathLike[str]") -> None:
    """Removes a file, a link or a folder, as far as that can be done.

    A test can leave read-only files, which Windows refuses to remove, and a process that is just
    dying can still hold a file or add one.
    """
    for attempt in range(_ATTEMPTS):
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(OSError):
                os.unlink(path)
        if not os.path.lexists(path):
            return
        _make_writable(os.fspath(path))
        time.sleep(0.05 if attempt else 0)


def _make_writable(path: str) -> None:
    with suppress(OSError):
        if not os.path.islink(path):
            os.chmod(path, 0o700)
            for name in os.listdir(path):
                _make_writable(os.path.join(path, name))


def _guard(folder: str) -> None:
    living: set[int] = set()
    while line := sys.stdin.readline().strip():
        if line.startswith("+"):
            living.add(int(line[1:]))
        else:
            living.discard(int(line[1:]))
    for pid in living:
        end_family(pid)
    remove(folder)


if __name__ == "__main__":
    del sys.path[0]
    _guard(sys.argv[1])
