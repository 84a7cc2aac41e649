"""The demo shows what the README says it shows."""

import pytest

from harness import FIXTURES

REPORT = ".specs/features/room-booking/validation.md"
FAULTS = ".specs/features/room-booking/faults.toml"
LAST_TEST = "tests/repaired/test_running_over.py"


@pytest.fixture
def demo(project):
    return project.copy_fixture("demo")


def test_the_hollow_suite_covers_every_line_and_fails_the_gate(demo):
    run = demo.gate("--spec-coverage", "--cov=rooms", plugins=["pytest_cov"])
    assert "11 passed" in run.output
    # The number of statements depends on the Python.
    rows = [line.split() for line in run.output.splitlines()]
    assert [row[2:] for row in rows if row[:1] == ["rooms.py"]] == [["0", "100%"]]
    assert (run.exit, run.verdict) == (1, "FAIL")
    assert run.statuses == {
        "ROOM-01": "unmatched",
        "ROOM-02": "uncovered",
        "ROOM-03": "unmatched",
        "ROOM-04": "shallow",
        "ROOM-05": "weak",
        "ROOM-06": "unmatched",
        "ROOM-07": "shallow",
        "ROOM-08": "weak",
        "ROOM-09": "imprecise",
        "E1": "shallow",
        "E2": "covered",
    }
    committed = (FIXTURES / "demo" / REPORT).read_text("utf-8")
    assert demo.read(REPORT) == committed, "run `pytest --spec-coverage` in fixtures/demo"


def test_a_suite_that_passes_the_derived_faults_fails_a_written_one(demo):
    repaired = ("--spec-coverage", "-o", "testpaths=tests/repaired")
    faults, last_test = demo.read(FAULTS), demo.read(LAST_TEST)
    (demo.root / FAULTS).unlink()
    (demo.root / LAST_TEST).unlink()
    assert demo.gate(*repaired).verdict == "PASS"

    run = demo.write({FAULTS: faults}).gate(*repaired)
    (gap,) = run.findings(severity="error")
    assert (gap["criterion"], gap["rule"]) == ("ROOM-02", "surviving-mutant")
    assert "a booking may run into the next one" in gap["message"]

    run = demo.write({LAST_TEST: last_test}).gate(*repaired)
    assert (run.exit, run.verdict) == (0, "PASS")
    criteria = run.report["features"][0]["criteria"]
    assert [each["id"] for each in criteria if each["backing"] != "written"] == ["ROOM-09"]
