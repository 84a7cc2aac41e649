"""Signals, killed workers, a full disk and a second run: nothing is lost, and nothing is left."""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from sensing import FULL, files_of, statuses

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

# While the file `hold` exists, the first mutant of `cups` waits, and says which processes it has.
FILES = {
    "urn.py": """
        def spoons(pots):
            return pots * 2

        def cups(pots):
            return pots * 6
    """,
    "test_urn.py": """
        import os, subprocess, sys, time
        from pathlib import Path

        import urn

        def test_spoons():
            assert urn.spoons(3) == 6

        def test_cups():
            outside = Path(os.environ["OUTSIDE"])
            if urn.cups(2) != 12 and (outside / "hold").is_dir():
                child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
                (outside / "draft").write_text(f"{os.getpid()} {os.getppid()} {child.pid}")
                (outside / "draft").replace(outside / "pids")
                while (outside / "hold").is_dir():
                    time.sleep(0.02)
    """,
}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class HeldRun:
    def __init__(self, project):
        self.outside = project.root.parent
        # A short path, as the sensor passes over a long one.
        self.temp, self.report = Path(tempfile.mkdtemp(dir="/tmp")), self.outside / "held.json"
        (self.outside / "hold").mkdir()
        self.report.write_text("an earlier report")
        self.env = {"OUTSIDE": str(self.outside), "TMPDIR": str(self.temp)}
        command = [sys.executable, "-m", "pytest", *FULL, f"--spec-json={self.report}"]
        self.process = subprocess.Popen(
            [*command, "--spec-workers=1"],
            cwd=project.root,
            env=project.environment({"PYTEST_ADDOPTS": "-p specgate", **self.env}),
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        wait_until((self.outside / "pids").exists)
        self.pids = [int(pid) for pid in (self.outside / "pids").read_text().split()]
        self.family = psutil.Process(self.process.pid).children(recursive=True)

    def release(self):
        (self.outside / "hold").rmdir()

    def wait_for_clean_up(self):
        self.process.wait(120)
        pids = [*self.pids, *(process.pid for process in self.family)]
        wait_until(lambda: not any(map(is_alive, pids)) and not any(self.temp.iterdir()))


@pytest.fixture
def held(project):
    run = HeldRun(project.write(FILES))
    yield run
    run.process.kill()
    run.process.wait()
    shutil.rmtree(run.temp, ignore_errors=True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_no_worker_no_copy_and_no_change(project, held, name):
    held.process.send_signal(getattr(signal, name))
    held.wait_for_clean_up()
    assert held.process.returncode != 0
    assert held.report.read_text() == "an earlier report"
    assert {path.name for path in files_of(project)} == set(FILES)


def test_an_interrupted_run_goes_on(project, held):
    held.process.send_signal(signal.SIGINT)
    held.wait_for_clean_up()
    held.release()
    assert "from the cache" in project.gate(*FULL, env=held.env).output


@pytest.mark.parametrize("victim", [0, 1], ids=["running", "waiting"])
def test_a_killed_worker_kills_no_mutant(held, victim):
    process = psutil.Process(held.pids[victim])
    process.kill()
    held.release()
    held.wait_for_clean_up()
    mutants = json.loads(held.report.read_text())["mutants"]
    assert {(m["line"], m["status"]) for m in mutants} == {(2, "killed"), (5, "survived")}


def test_two_runs_at_once_agree(project, held, tmp_path_factory):
    other = project.gate(*FULL, env={"OUTSIDE": str(tmp_path_factory.mktemp("other"))})
    held.release()
    held.wait_for_clean_up()
    mutants = json.loads(held.report.read_text())["mutants"]
    first = {m["id"]: m["status"] for m in mutants if m["status"] != "timeout"}
    assert first and first.items() <= statuses(other).items()


@pytest.mark.parametrize(
    "simulation",
    [
        "shutil.copy2 = full",
        "shutil.disk_usage = lambda _: types.SimpleNamespace(free=0)",
    ],
    ids=["while copying", "while testing"],
)
def test_a_full_temp_disk_blocks(project, tmp_path, simulation):
    conftest = f"""
        import errno, shutil, types

        def full(*_):
            raise OSError(errno.ENOSPC, "No space left on device")

        {simulation}
    """
    run = project.write({**FILES, "conftest.py": conftest}).gate(
        *FULL, env={"OUTSIDE": str(tmp_path)}
    )
    assert (run.exit, run.verdict) == (1, "BLOCKED")
    assert "temp folder" in run.output
    assert "killed" not in statuses(run).values()
