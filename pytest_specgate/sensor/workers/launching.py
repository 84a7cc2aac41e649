"""How a worker's first process is started: as the user's pytest was, but in the copy."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pytest_specgate.sensor.protocol import Launch
from pytest_specgate.sensor.workspace.copy import Workspace
from pytest_specgate.sensor.workspace.original import Original

_SENSOR = Path(__file__).parents[1]
_MAIN = "from pytest_specgate.sensor.inside.process import main; main()"
# These belong to the user's own run. Bytecode goes only into the copy, and halves a fresh import.
_NOT_INHERITED = (
    "COV_CORE_",
    "COVERAGE_PROCESS_",
    "PYTHONDONTWRITEBYTECODE",
    "PYTEST_CURRENT_TEST",
    "PYTEST_VERSION",
    # In a git hook these lead to the user's repository.
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
)
_SITE_MODULES = (
    "inside/watching.py",
    "inside/child_lines.py",
    "claims.py",
    "workspace/placeholders.py",
)
_DEFAULTS = {
    "PYTHONHASHSEED": "0",  # test IDs and verdicts must not vary with the order of sets
    "OPENBLAS_NUM_THREADS": "1",  # there is a worker for each core, and threads forbid a fork
    "OMP_NUM_THREADS": "1",
    "NUMBA_DISABLE_JIT": "1",  # no tracer sees the lines of a compiled function
}


def start_guardian(folder: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, str(_SENSOR / "guardian.py"), str(folder)]
    return _detached(command, folder.parent, None, subprocess.DEVNULL)


def start_process(original: Original, space: Workspace, workers: int) -> subprocess.Popen[bytes]:
    flags = [f"-W{option}" for option in sys.warnoptions]
    flags += ["-b"] * sys.flags.bytes_warning  # a count: -bb makes it an error
    if sys.flags.dev_mode:
        flags.append("-Xdev")
    if sys.flags.utf8_mode:
        flags.append("-Xutf8")
    environment = environment_for(original, space, workers)
    return _detached([sys.executable, *flags, "-c", _MAIN], space.private, environment)


def launch_order(original: Original, space: Workspace, may_fork: bool) -> Launch:
    invocation = original.invocation

    def moved(text: object) -> str:
        return original.moved(str(text), space.root)

    own = [f"--rootdir={space.root}", f"--basetemp={space.session_files / 'pytest'}"]
    own.append("--assert=plain")
    if invocation.uses_cache:
        own.append(f"--override-ini=cache_dir={space.session_files / 'cache'}")
    if invocation.settings_file and Path(moved(invocation.settings_file)).exists():
        own.append(f"--config-file={moved(invocation.settings_file)}")
    given = [moved(word) for word in invocation.arguments]
    end = given.index("--") if "--" in given else len(given)
    import_path = [
        str(space.directory) if entry in ("", str(invocation.directory)) else moved(entry)
        for entry in invocation.import_path
    ]
    return Launch(
        root=space.root,
        directory=space.directory,
        watched=space.watched,
        private=space.private,
        arguments=(*given[:end], *own, *given[end:]),
        import_path=tuple(import_path),
        test_patterns=invocation.test_patterns,
        may_fork=may_fork,
    )


def environment_for(original: Original, space: Workspace, workers: int) -> dict[str, str]:
    inherited = {
        key: original.moved(text, space.root)
        for key, text in original.invocation.environment.items()
        if not key.startswith(_NOT_INHERITED)
    }
    # A relative entry counts from the working folder, which the process enters only later.
    entries = filter(None, inherited.get("PYTHONPATH", "").split(os.pathsep))
    python_path = [_write_site(original, space), *(space.directory / entry for entry in entries)]
    return {
        **_DEFAULTS,
        **inherited,
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(space.temp)),
        "PWD": str(space.directory),
        "PYTHONPATH": os.pathsep.join(map(str, python_path)),
        "HYPOTHESIS_STORAGE_DIRECTORY": str(space.private / "hypothesis"),
        "PYTEST_XDIST_WORKER": space.private.name,
        "PYTEST_XDIST_WORKER_COUNT": str(workers),
        "PYTEST_XDIST_TESTRUNUID": space.private.parent.name,
    }


def _write_site(original: Original, space: Workspace) -> Path:
    """The folder whose `sitecustomize` every Python process under this worker imports."""
    site = space.private / "site"
    site.mkdir(exist_ok=True)
    shutil.copyfile(_SENSOR / "inside" / "startup.py", site / "sitecustomize.py")
    for module in map(Path, _SITE_MODULES):
        shutil.copyfile(_SENSOR / module, site / f"specgate_{module.name}")
    places = {"real": str(original.root), "copy": str(space.root), "kept": [*original.left_out]}
    (site / "places.json").write_text(json.dumps(places), "ascii")
    return site


def _detached(
    command: list[str], folder: Path, env: dict[str, str] | None, output: int = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    """Out of reach of the terminal's Ctrl-C: only the sensor decides when it ends."""
    return subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
