"""A project that turns warnings into errors, with the plugin found as an installed wheel's is."""

import json
import sys
import zipfile
from importlib.metadata import entry_points

import pytest
from hatchling.builders.wheel import WheelBuilder
from library import FILES, FLAT_FINE, GATE, NO_NAME, NOT_RECORDED, TESTS, faults

from harness import REPOSITORY

# A hook of ours makes the commands start pytest in their own process too.
CONFTEST = "def pytest_specgate_dialects():\n    return []\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(REPOSITORY)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder / "site-packages")
    return folder / "site-packages"


@pytest.fixture
def run(project, site):
    """pytest warns of a plugin that is already imported only when it finds plugins by itself."""
    others = {each.name for each in entry_points(group="pytest11")} - {"specgate"}
    env = {
        "PYTHONPATH": str(site),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "",
        "PYTEST_ADDOPTS": " ".join(f"-p no:{name}" for name in sorted(others)),
    }
    project.write(FILES | {"conftest.py": CONFTEST})
    project.write(
        {"pyproject.toml": project.read("pyproject.toml") + 'filterwarnings = ["error"]\n'}
    )

    def run(module, *words, stdin=""):
        done = project.run(sys.executable, "-m", module, *words, env=env, stdin=stdin)
        assert "Warning" not in done.output, done.output
        return done

    return run


def test_the_gate_runs_and_show_tells_a_survivor_from_a_kill(project, run):
    project.write(faults(NOT_RECORDED, NO_NAME, FLAT_FINE))
    assert "specgate: FAIL" in run("pytest", *GATE).output
    survivor = run("pytest_specgate", "show", "flat-fine", "--run", "-q")
    assert (survivor.exit, "3 passed" in survivor.output) == (0, True)
    killed = run("pytest_specgate", "show", "no-name", "--run", "-q")
    assert (killed.exit, "1 failed" in killed.output) == (1, True)


def test_link_suggests(project, run):
    project.replace(TESTS, '@pytest.mark.spec("LOAN-02")\n', "")
    assert "test_one_day_late" in run("pytest_specgate", "link").output


def test_challenge_applies_an_answer(project, run):
    project.write({"answer.toml": "format = 1\n" + NOT_RECORDED + NO_NAME})
    done = run("pytest_specgate", "challenge", "--apply", "answer.toml")
    assert done.exit == 0, done.output
    assert "no-name" in project.read("specs/loans/faults.toml")


def test_baseline_records(project, run):
    project.replace(TESTS, "== 20", "is not None")
    assert "holds 1 gap" in run("pytest_specgate", "baseline", "--", "--spec-sensor=off").output


def test_the_hook_sends_the_agent_back(project, run):
    project.commit_as_main()
    project.replace(TESTS, "== 20", "is not None")
    stop = {"hook_event_name": "Stop", "session_id": "s-1", "cwd": str(project.root)}
    done = run("pytest_specgate", "hook", "--agent=claude", stdin=json.dumps(stop))
    answer = json.loads(done.output.splitlines()[-1])
    assert (answer["decision"], "LOAN-02" in answer["reason"]) == ("block", True)
