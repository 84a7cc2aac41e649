"""Runs the gate for a command, in a pytest of its own, and leaves the user's files alone."""

import subprocess
import sys
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from pytest_specgate import exchange
from pytest_specgate.exchange import Delivery, Order
from specgate_analyzers.core.errors import InputError


def run_gate(options: Sequence[str], order: Order) -> Delivery:
    with TemporaryDirectory(prefix="specgate-exchange-") as folder:
        exchange.put(folder, order)
        own = ["--spec-coverage", "--spec-no-write", f"--spec-exchange={folder}"]
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *own, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        delivery: Delivery | None = exchange.take(folder, Delivery)
    if delivery is None:
        said = done.stdout.decode("utf-8", "replace").strip().removeprefix("ERROR: ")
        raise InputError(f"the gate gave no verdict.\n{said[-2000:]}")
    return delivery
