"""The public surface, with the very examples of docs/extending.md."""

import json
import re
from dataclasses import fields

import pytest

from harness import REPOSITORY, Project
from pytest_specgate import api

MANUAL = (REPOSITORY / "docs" / "extending.md").read_text("utf-8")
RESULT_HOOK, DIALECT_HOOK = re.findall(r"(?s)```python\n(.*?)```", MANUAL)
FILES = {
    "pytest.ini": "",
    "rules/till.md": "RULE TILL-1: WHEN the bill is 10 THEN the tip SHALL be 2\n",
    "tips.py": "def tip(bill):\n    return bill // 5\n",
    "test_tips.py": """
        import logging.config

        import pytest
        from tips import tip

        @pytest.mark.spec("TILL-1")
        def test_tip():
            logging.config.dictConfig({"version": 1})
            assert tip(10) == 2
    """,
}
QUICK = ("--spec-coverage", "--spec-sensor=off")


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("extended"))
    project.write({**FILES, "conftest.py": DIALECT_HOOK + RESULT_HOOK})
    return project, project.gate("--spec-coverage", "--spec-debug", "--spec-workers=1")


def test_an_added_dialect_is_judged_and_the_hook_receives_the_result(extended):
    project, run = extended
    assert (run.exit, run.report["features"][0]["dialect"]) == (0, "rules")
    assert project.read("criteria.csv") == "till:TILL-1,covered,derived\n"


def test_debug_lines_survive_the_logging_setup_of_the_project(extended):
    assert re.search(r"(?m)^specgate links\S*: .*test_tip.*till:TILL-1.*marker", extended[1].output)


def test_the_commands_see_an_added_dialect(extended):
    project, _ = extended
    [feature] = json.loads(project.command("list", "--json").output)["features"]
    assert feature["criteria"][0]["tests"] == ["test_tips.py::test_tip"]
    assert "PASS, and up to date" in project.command("check").output


def test_merge_calls_the_result_hook(project):
    project.write({**FILES, "conftest.py": DIALECT_HOOK + RESULT_HOOK})
    project.pytest("--spec-coverage", "--spec-shard=1/1", "--spec-json=1.json", "--spec-workers=1")
    (project.root / "criteria.csv").unlink()
    assert project.command("merge", "1.json", "--stryker=mutants.json").exit == 0
    assert project.read("criteria.csv") == "till:TILL-1,covered,derived\n"
    assert list(json.loads(project.read("mutants.json"))["files"]) == ["tips.py"]


def test_a_hook_that_returns_no_dialects_is_named(project):
    project.write({**FILES, "conftest.py": "def pytest_specgate_dialects():\n    return ['x']\n"})
    for run in (project.pytest(*QUICK), project.command("list")):
        assert run.exit == 4
        assert re.fullmatch(r"ERROR: .*conftest.py.* a list of Dialect.*\s+", run.output)


def test_a_dialect_that_comes_too_late_blocks(project):
    late = "def pytest_specgate_dialects():\n    return []\n"
    project.write({**FILES, "conftest.py": DIALECT_HOOK, "deep/er/conftest.py": late})
    run = project.write({"deep/er/test_deep.py": ""}).gate(*QUICK)
    assert run.verdict == "BLOCKED"
    assert "deep/er/conftest.py" in run.report["blockers"][0]["message"]


def test_the_manual_names_every_public_name_and_only_fields_that_exist():
    assert [name for name in api.__all__ if f"`{name}" not in MANUAL] == []
    for name, row in re.findall(r"(?m)^\| `(\w+)` \|(.*)", MANUAL):
        kind = getattr(api, name)
        known = {field.name for field in fields(kind)} | set(dir(kind))
        assert set(re.findall(r"`([a-z_]+)`", row)) <= known, name
