"""`pytest-specgate check` on reports that the gate wrote."""

import shutil
import sys

import pytest

from harness import Project
from pytest_specgate.commands import main

PAGE = ".specs/features/tips/validation.md"
SPEC = ".specs/features/tips/spec.md"
FILES = {
    "pyproject.toml": '[tool.pytest-specgate]\nsensor = "off"\n',
    SPEC: "## Acceptance Criteria\n\n1. **TIP-01**: WHEN the bill is 10 THEN the tip SHALL be 2\n",
    "tips.py": "def tip(bill):\n    return bill // 5\n",
    "test_tips.py": """
        import pytest
        from tips import tip

        @pytest.mark.spec("TIP-01")
        def test_tip():
            assert tip(10) == 2
    """,
}
UNPROVEN = "2. **TIP-02**: WHEN the bill is 20 THEN the tip SHALL be 4\n"
WAIVER = """
[[tool.pytest-specgate.waivers]]
criterion = "TIP-02"
reason = "Later"
owner = "till"
ticket = "T-1"
expires = 2999-01-01
"""


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("passed")).write(FILES)
    assert project.pytest("--spec-coverage", "--spec-json=report.json").exit == 0
    return project


@pytest.fixture
def check(passed, project, monkeypatch, capsys):
    shutil.copytree(passed.root, project.root, dirs_exist_ok=True)
    monkeypatch.chdir(project.root)
    return lambda *reports: (main(["check", *reports]), "".join(capsys.readouterr()))


@pytest.mark.parametrize("reports", [(), (PAGE,), (".specs/features/tips", "report.json")])
def test_a_fresh_report_holds(check, reports):
    status, output = check(*reports)
    assert (status, output.count("PASS, and up to date")) == (0, len(reports) or 1)


@pytest.mark.parametrize("report", [PAGE, "report.json"])
@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({SPEC: FILES[SPEC] + UNPROVEN}, "the spec has changed"),
        ({".specs/features/tips/tasks.md": "- [x] T1: Tips"}, "the spec has changed"),
        ({".specs/features/tips/faults.toml": "format = 1"}, "the written faults have changed"),
        ({"test_tips.py": ""}, "the tests have changed"),
        ({"tips.py": "RATE = 1"}, "the code has changed"),
        ({"pyproject.toml": ""}, "its sensor was off, which is weaker than the settings' light"),
    ],
)
def test_a_change_makes_it_stale(check, project, report, files, says):
    project.write(files)
    status, output = check(report)
    assert (status, says in output) == (1, True)


def test_other_line_ends_and_a_formatter_change_nothing(check, project):
    project.replace(PAGE, "| --- |", "| :------- |").replace(PAGE, "\n- ", "\n* ")
    for name in (PAGE, SPEC, "tips.py"):
        (project.root / name).write_text(project.read(name), "utf-8", newline="\r\n")
    assert check()[0] == 0


def test_a_failing_report_fails_even_when_edited_to_pass(check, project):
    project.write({SPEC: FILES[SPEC] + UNPROVEN}).pytest("--spec-coverage")
    status, output = check()
    assert (status, "its verdict is FAIL" in output) == (1, True)
    project.replace(PAGE, "FAIL", "PASS")
    status, output = check()
    assert (status, "it was edited" in output) == (1, True)


def test_a_report_ends_with_its_waiver(check, project):
    project.write(
        {SPEC: FILES[SPEC] + UNPROVEN, "pyproject.toml": FILES["pyproject.toml"] + WAIVER}
    )
    project.pytest("--spec-coverage", "--spec-json=report.json")
    assert check(PAGE, "report.json")[0] == 0
    project.replace("report.json", "2999-", "2020-")
    status, output = check("report.json")
    assert (status, "expired on 2020-01-01" in output) == (1, True)


def test_a_feature_without_a_report_fails(check, project):
    (project.root / PAGE).unlink()
    assert check() == (1, f"✗ {PAGE}  missing: run `pytest --spec-coverage`\n")


@pytest.mark.parametrize(
    ("report", "old", "new", "says"),
    [
        (PAGE, '"format": 2', '"format": 3', "newer pytest-specgate"),
        (PAGE, '"checksums"', '"sums', "validation.md:1: its first line is damaged"),
        ("report.json", '"schema": 1', '"schema": 2', "newer pytest-specgate"),
        ("report.json", '"schema": 1,', '"schema": 1', "report.json:3: is not a whole report"),
    ],
)
def test_a_report_that_cannot_be_read_is_refused(check, project, report, old, new, says):
    project.replace(report, old, new)
    status, output = check(report)
    assert (status, says in output) == (4, True)


def test_it_imports_nothing_slow(passed):
    run = passed.run(sys.executable, "-X", "importtime", "-m", "pytest_specgate", "check")
    imported = {line.rpartition("|")[2].strip() for line in run.output.splitlines()}
    assert (run.exit, imported & {"libcst", "coverage", "jinja2"}) == (0, set())
