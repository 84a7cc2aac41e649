"""Release 0.1.0 wrote the page, the report and the baseline of this fixture. Never renew them."""

import json

import jsonschema
import pytest
from packaging.version import Version
from sample_result import sample

from harness import FIXTURES
from pytest_specgate import __version__
from pytest_specgate.commands import main

PAGE = ".specs/features/parking/validation.md"
THEIR_SCHEMA = json.loads((FIXTURES / "release-0.1" / "report.schema.json").read_bytes())
FAULTS = """
    format = 1

    [[fault]]
    name = "one-hour-free"
    criterion = "PARK-01"
    breaks = "be 600 cents"
    why = "the first hour is not charged"
    edits = [{ file = "parking.py", old = "return hours", new = "return (hours - 1)" }]
"""


@pytest.fixture
def released(project, monkeypatch):
    monkeypatch.chdir(project.copy_fixture("release-0.1").root)
    return project


def test_our_version_is_higher_so_that_pip_upgrades_it(released):
    assert Version(__version__) > Version(json.loads(released.read("report.json"))["version"])


@pytest.mark.parametrize("report", [PAGE, "report.json"])
def test_its_reports_hold_until_the_project_changes(released, capsys, report):
    assert main(["check", report]) == 0
    assert "RISK-ACCEPTED, and up to date" in capsys.readouterr().out
    released.write({"tax.py": "RATE = 1\n"})
    assert main(["check", report]) == 1
    assert "the code has changed" in capsys.readouterr().out


def test_an_edit_to_its_page_is_noticed(released, capsys):
    released.replace(PAGE, "PARK-40", "PARK-41")
    assert main(["check"]) == 1
    assert "it was edited" in capsys.readouterr().out


def test_show_opens_its_report(released, capsys):
    mutant = json.loads(released.read("report.json"))["mutants"][0]
    assert main(["show", mutant["id"], "--report=report.json"]) == 0
    assert mutant["patch"] in capsys.readouterr().out


def test_its_baseline_still_accepts_its_gap_and_its_schema_takes_our_report(released):
    released.write({".specs/features/parking/faults.toml": FAULTS})
    run = released.gate("--spec-coverage", "--spec-workers=1")
    accepted = {f["criterion"]: f["waived_by"] for f in run.findings(severity="error")}
    assert accepted == {"PARK-03": "baseline", "PARK-04": "PARK-40"}
    assert list(released.root.rglob("*.previous*")) == []
    assert "one-hour-free" in [mutant.get("name") for mutant in run.report["mutants"]]
    jsonschema.validate(run.report, THEIR_SCHEMA)


def test_its_schema_takes_a_report_with_one_of_everything(published):
    jsonschema.validate(json.loads(published(sample())["report.json"]), THEIR_SCHEMA)


def test_our_schema_has_no_value_that_its_schema_refuses():
    def enums(schema, path=()):
        if isinstance(schema, dict):
            if "enum" in schema:
                yield path, schema["enum"]
            for key, part in schema.items():
                yield from enums(part, (*path, key))

    ours = FIXTURES.parent / "pytest_specgate" / "reports" / "report.schema.json"
    today, theirs = dict(enums(json.loads(ours.read_bytes()))), dict(enums(THEIR_SCHEMA))
    assert {path: today[path] for path in theirs} == theirs
