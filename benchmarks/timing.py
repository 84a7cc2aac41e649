"""Runs a command and takes its CPU time, which a busy machine moves far less than the clock."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

PYTEST = (sys.executable, "-m", "pytest")
WITH_BYTECODE = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
# Other installed plugins would slow plain pytest, and so flatter a ratio.
ONLY_OUR_PLUGIN = {
    **WITH_BYTECODE,
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTEST_ADDOPTS": "-p specgate",
}


@dataclass(frozen=True)
class Measured:
    exit: int
    output: str
    seconds: float
    cpu_seconds: float  # of the process and all that it waited for
    peak_megabytes: float  # of the largest of them


def measure(*command: str, root: Path, env: dict[str, str] = ONLY_OUR_PLUGIN) -> Measured:
    started = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=root,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds = time.perf_counter() - started
    return Measured(process.returncode, output, seconds, usage.ru_utime + usage.ru_stime, megabytes)
