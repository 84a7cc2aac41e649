"""Runs one mutant as the invariant puts it: its patch, a clean copy, and plain pytest."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pytest_specgate.sensor.workers.launching import environment_for
from pytest_specgate.sensor.workspace.copy import Workspace
from pytest_specgate.sensor.workspace.original import SCRATCH_PREFIX, Invocation, Original
from specgate_analyzers.core.errors import InputError

_MAIN = "from pytest_specgate.sensor.inside.neutral import run_plain_pytest; run_plain_pytest()"


def rerun(root: Path, patch: str, arguments: Sequence[str]) -> int:
    """Returns pytest's exit status, which is 0 if the mutant survives."""
    original = Original(Invocation(root, Path.cwd().resolve(), dict(os.environ)))
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True) as folder:
        space = Workspace(original, Path(folder).resolve() / "gw0", with_placeholders=False)
        _apply(patch, space.root)
        words = [original.moved(word, space.root) for word in arguments]
        environment = environment_for(original, space, workers=1)
        command = [sys.executable, "-c", _MAIN, "-x", *words]
        return subprocess.run(command, cwd=space.directory, env=environment).returncode


def _apply(patch: str, root: Path) -> None:
    try:
        done = subprocess.run(["git", "apply"], cwd=root, input=patch.encode(), capture_output=True)
    except OSError as error:
        raise InputError(f"--run needs git to apply the patch: {error.strerror}") from error
    if done.returncode:
        raise InputError("the code has changed since that run: run the gate again")
