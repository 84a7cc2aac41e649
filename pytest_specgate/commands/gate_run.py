"""Runs the gate for a command, in a pytest of its own, and leaves the user's files alone."""

import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from pytest_specgate import exchange
from pytest_specgate.exchange import Delivery, Order
from specgate_analyzers.core.errors import InputError

_LINES_KEPT = 20


def run_gate(options: Sequence[str], order: Order) -> Delivery:
    """Of its output, only the sensor's progress is shown."""
    with TemporaryDirectory(prefix="specgate-exchange-") as folder:
        exchange.put(folder, order)
        own = ["--spec-coverage", "--spec-no-write", f"--spec-exchange={folder}"]
        last_lines: deque[str] = deque(maxlen=_LINES_KEPT)
        with subprocess.Popen(
            [sys.executable, "-um", "pytest", *own, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                last_lines.append(line)
                if line.startswith("sensor: "):
                    print(line, end="", file=sys.stderr)
        delivery: Delivery | None = exchange.take(folder, Delivery)
    if delivery is None:
        said = "".join(last_lines).strip().removeprefix("ERROR: ")
        raise InputError(f"the gate gave no verdict.\n{said}")
    return delivery
