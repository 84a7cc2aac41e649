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


def _guard(folder: str) -> None:
    living: set[int] = set()
    while line := sys.stdin.readline().strip():
        (living.add if line.startswith("+") else living.discard)(int(line[1:]))
    for pid in living:
        end_family(pid)
    # A dying process can still hold or add a file, and a test can leave read-only ones.
    for _ in range(20):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        time.sleep(0.05)
        for parent, folders, files in os.walk(folder):
            for path in (os.path.join(parent, name) for name in folders + files):
                with suppress(OSError):
                    if not os.path.islink(path):
                        os.chmod(path, 0o700)


if __name__ == "__main__":
    del sys.path[0]
    _guard(sys.argv[1])
