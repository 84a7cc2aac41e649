"""A format is one file, and Stryker's is valid by its own schema."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from sample_result import sample

from harness import REPOSITORY

# `make tests` installs it.
STRYKER_SCHEMA = Path(
    sys.prefix,
    "node_modules/mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json",
)
NEW_FORMAT = '''
    """Write the verdict alone."""


    def render(overview, tree):
        return overview.result.verdict
'''


def test_a_new_file_is_a_new_option_of_pytest_and_of_merge(project, tmp_path):
    copy = tmp_path / "copy" / "pytest_specgate"
    shutil.copytree(REPOSITORY / "pytest_specgate", copy)
    type(project)(copy).write({"reports/formats/one_word.py": NEW_FORMAT})
    env = {"PYTHONPATH": str(copy.parent)}
    project.write({"test_sum.py": "def test_sum():\n    assert True\n"})
    project.pytest("--spec-lint", "--spec-one-word=verdict.txt", env=env)
    assert project.read("verdict.txt") == "FAIL"
    offered = " ".join(project.command("merge", "--help", env=env).output.split())
    assert "--spec-one-word FILE Write the verdict alone." in offered


@pytest.mark.skipif(not STRYKER_SCHEMA.exists(), reason="npm has not installed the schema")
def test_the_stryker_report_is_valid(published):
    report = json.loads(published(sample(" <é>"))["report.stryker"])
    jsonschema.validate(report, json.loads(STRYKER_SCHEMA.read_bytes()))


def test_stryker_gets_places_as_its_viewer_counts_them_and_only_known_tests(published, project):
    source = 'TITLE = "📚"\r\nsign = "📚" * 25\r\n'
    (project.root / "loans.py").write_bytes(source.encode())
    result = sample()
    killed = next(each for each in result.measured.sensing.results if each.status == "killed")
    start = source.index("25")
    mutants = (
        replace(killed, mutant=replace(killed.mutant, line=2, start=start, end=start + 2)),
        replace(killed, killed_by="tests/test_loans.py", broke_setup=True),
    )
    measured = replace(result.measured, sensing=replace(result.measured.sensing, results=mutants))
    report = json.loads(published(replace(result, measured=measured))["report.stryker"])
    first, second = report["files"]["loans.py"]["mutants"]
    assert first["location"] == {
        "start": {"line": 2, "column": 15},
        "end": {"line": 2, "column": 17},
    }
    assert (first["status"], first["killedBy"]) == ("Killed", [killed.killed_by])
    assert (second["status"], second["killedBy"]) == ("RuntimeError", [])
