"""The hits and non-hits of every shallow rule, from one run of fixtures/shallow."""

import ast
import re

import pytest

from harness import FIXTURES, Project

PLUGINS = ("pytest_asyncio.plugin", "pytest_check.plugin")


def cases_in(file):
    module = ast.parse((FIXTURES / "shallow" / file).read_text("utf-8"))
    classes = (node for node in module.body if isinstance(node, ast.ClassDef))
    return [f"{c.name}::{f.name}" for c in classes if c.name.startswith("Test") for f in c.body]


@pytest.fixture(scope="module")
def rules_found(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lint") / "project").copy_fixture("shallow")
    run = project.gate("--spec-lint", plugins=PLUGINS)
    assert re.search(r"= \d+ passed in", run.output), run.output
    found = {}
    for finding in run.findings(category="shallow"):
        found.setdefault(finding["test"], []).append(finding["rule"])
    return found


@pytest.mark.parametrize("case", cases_in("test_shallow.py"))
def test_a_shallow_test_gets_one_finding_of_its_rule(rules_found, case):
    words = re.findall("[A-Z][a-z]+", case.partition("::")[0])[1:]
    assert rules_found.get(f"test_shallow.py::{case}") == ["-".join(words).lower()]


@pytest.mark.parametrize("case", cases_in("test_sound.py"))
def test_a_sound_test_gets_none(rules_found, case):
    assert f"test_sound.py::{case}" not in rules_found
