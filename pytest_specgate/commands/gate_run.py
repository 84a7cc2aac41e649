"""Runs the gate for a command, in a pytest of its own, and leaves the user's files alone."""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import IO

import psutil

from pytest_specgate import exchange
from pytest_specgate.exchange import Delivery, Order
from pytest_specgate.sensor.guardian import end_family
from specgate_analyzers.core.errors import InputError

_SECONDS_BETWEEN_LOOKS = 0.2


def run_gate(
    options: Sequence[str], order: Order, seconds: float | None = None, cwd: Path | None = None
) -> Delivery:
    """Without a time limit, somebody is waiting, and is shown the sensor's progress."""
    with TemporaryDirectory(prefix="specgate-exchange-") as folder:
        exchange.put(folder, order)
        own = ["--spec-no-write", f"--spec-exchange={folder}"]
        output = Path(folder, "output")
        # A file and not a pipe, which a process that a test leaves behind would hold open.
        with output.open("wb") as log, output.open("rb") as reader:
            process = subprocess.Popen(
                [sys.executable, "-um", "pytest", *own, *options],
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
            try:
                _wait(process, reader, seconds)
            finally:
                if process.poll() is None:
                    _stop(process)
        delivery: Delivery | None = exchange.take(folder, Delivery)
        if delivery is None:
            said = output.read_text("utf-8", "replace").strip()[-2000:].removeprefix("ERROR: ")
            raise InputError(said or f"pytest ended with status {process.returncode}")
    return delivery


def _wait(process: subprocess.Popen[bytes], output: IO[bytes], seconds: float | None) -> None:
    started = monotonic()
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_BETWEEN_LOOKS)
        if seconds is None:
            for line in output.readlines():
                if line.startswith(b"sensor: "):
                    print(line.decode("utf-8", "replace").rstrip(), file=sys.stderr)
        elif monotonic() - started > seconds:
            raise InputError(f"the tests did not end within {seconds:.0f} seconds")


def _stop(process: subprocess.Popen[bytes]) -> None:
    """The sensor's guardian is spared, so that it ends the workers and removes their copies."""
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.Error):
            if not any(word.endswith("guardian.py") for word in child.cmdline()):
                end_family(child.pid)
    process.kill()
    process.wait()
