"""The public contract of .specs/features/gate/spec.md. `make gate` holds these tests to it."""

import pytest

from kiosk import QUICK, REPORT, SPEC

TESTS = "tests/test_kiosk.py"
FAULTS = ".specs/features/kiosk/faults.toml"
FARE_CHECK = "assert fare(age) == 150"
WAIVER = """
[[tool.pytest-specgate.waivers]]
criterion = "kiosk:TIX-01"
reason = "The child fare is under review"
owner = "fares"
ticket = "FARE-7"
expires = 2999-01-01
"""
FAULT = """
[[fault]]
name = "costs-{cents}"
criterion = "TIX-01"
breaks = "charge 150 cents"
why = "a child pays {cents}"
edits = [{{ file = "kiosk.py", old = "return 150", new = "return {cents}" }}]
"""
LIST_IMPORTS = """
    import sys

    def pytest_unconfigure():
        watched = ("libcst", "rich", "coverage", "mutmut", "markdown_it", "jinja2", "gherkin",
                   "cattrs", "psutil", "specgate_analyzers", "pytest_specgate")
        print("imported:", *sorted(name for name in sys.modules if name.split(".")[0] in watched))
"""


def with_faults(kiosk):
    faults = "format = 1\n" + FAULT.format(cents=15) + FAULT.format(cents=400)
    return kiosk.write({FAULTS: faults})


def unlink_the_fare(kiosk):
    return kiosk.replace(TESTS, '@pytest.mark.spec("TIX-01")\n', "")


@pytest.mark.spec("GATE-01", "GATE-09", "GATE-16")
def test_a_covered_spec_passes_and_cites_its_evidence(kiosk):
    run = kiosk.gate(*QUICK)
    assert run.statuses == {"TIX-01": "covered", "TIX-02": "covered"}
    assert (run.verdict, run.exit) == ("PASS", 0)
    evidence = run.report["features"][0]["criteria"][0]["evidence"][0]
    assert (evidence["file"], evidence["line"], evidence["expression"]) == (TESTS, 9, FARE_CHECK)


@pytest.mark.spec("GATE-02", "GATE-10", "GATE-17")
def test_a_criterion_without_a_test_fails(kiosk):
    run = unlink_the_fare(kiosk).gate(*QUICK)
    assert run.statuses == {"TIX-01": "uncovered", "TIX-02": "covered"}
    assert (run.verdict, run.exit) == ("FAIL", 1)
    assert "**Result**: FAIL" in kiosk.read(REPORT).splitlines()


@pytest.mark.spec("GATE-03")
def test_a_test_that_pins_nothing(kiosk):
    run = kiosk.replace(TESTS, FARE_CHECK, "assert fare(age) is not None").gate(*QUICK)
    assert run.statuses["TIX-01"] == "shallow"


@pytest.mark.spec("GATE-04")
def test_a_test_that_agrees_with_the_bug(kiosk):
    run = kiosk.replace("kiosk.py", "150", "160").replace(TESTS, "150", "160").gate(*QUICK)
    assert run.statuses["TIX-01"] == "unmatched"


@pytest.mark.spec("GATE-05")
def test_a_failed_test_beside_one_that_passes(kiosk):
    run = kiosk.replace("kiosk.py", "age < 12", "age < 11").gate(*QUICK)
    assert run.statuses["TIX-01"] == "failing"


@pytest.mark.spec("GATE-06")
def test_a_deselected_test_beside_one_that_passes(kiosk):
    run = kiosk.gate(*QUICK, "--deselect", f"{TESTS}::test_child[11]")
    assert run.statuses["TIX-01"] == "not-run"


@pytest.mark.spec("GATE-07")
def test_an_expected_value_that_moves_with_the_code(kiosk):
    kiosk.write({"kiosk.py": kiosk.read("kiosk.py").replace("150", "CHILD") + "\nCHILD = 150\n"})
    kiosk.replace(TESTS, "import fare", "import CHILD, fare").replace(TESTS, "150", "CHILD")
    assert kiosk.gate("--spec-coverage", "--spec-workers=1").statuses["TIX-01"] == "weak"


@pytest.mark.spec("GATE-07")
def test_a_written_fault_that_gets_through(kiosk):
    fault = FAULT.format(cents="(0 if age == 5 else 150)")
    kiosk.write({FAULTS: f"format = 1\n{fault}"})
    assert kiosk.gate("--spec-coverage", "--spec-workers=1").statuses["TIX-01"] == "weak"


@pytest.mark.spec("GATE-08")
def test_a_struck_out_criterion(kiosk):
    kiosk.replace(SPEC, "WHEN a child", "~~WHEN a child").replace(SPEC, "cents", "cents~~")
    assert kiosk.gate(*QUICK).statuses["TIX-01"] == "deferred"


@pytest.mark.spec("GATE-11")
def test_collecting_proves_nothing(kiosk):
    run = kiosk.gate(*QUICK, "--collect-only")
    assert (run.verdict, run.exit) == ("BLOCKED", 1)
    assert run.report["gaps_discovered"] == len(run.report["blockers"]) == 2


@pytest.mark.spec("GATE-12")
def test_a_waived_gap(kiosk):
    run = unlink_the_fare(kiosk).write({"pyproject.toml": WAIVER}).gate(*QUICK)
    assert (run.verdict, run.exit) == ("RISK-ACCEPTED", 0)


@pytest.mark.spec("GATE-13")
def test_a_waived_security_gap(kiosk):
    settings = '[tool.pytest-specgate]\nsecurity = ["kiosk:*"]\n' + WAIVER
    run = unlink_the_fare(kiosk).write({"pyproject.toml": settings}).gate(*QUICK)
    assert run.report["hard_stop"] is True
    assert run.verdict == "FAIL"


@pytest.mark.spec("GATE-14")
def test_a_loosened_assertion(kiosk):
    for step in ("init -q", "add -A", "commit -qm base"):
        kiosk.run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *step.split())
    run = kiosk.replace(TESTS, ', match="no such age"', "").gate(*QUICK, "--spec-base=HEAD")
    assert [finding["rule"] for finding in run.findings(severity="error")] == ["assertion-weakened"]


@pytest.mark.spec("GATE-15")
def test_an_unknown_setting(kiosk):
    run = kiosk.write({"pyproject.toml": "[tool.pytest-specgate]\nstrcit = true\n"}).gate(*QUICK)
    assert run.exit == 4
    assert "pyproject.toml:2: unknown setting 'strcit'. Did you mean 'strict'?" in run.output


@pytest.mark.spec("GATE-18")
def test_a_stale_report(kiosk):
    kiosk.write({"pyproject.toml": '[tool.pytest-specgate]\nsensor = "off"\n'}).gate()
    assert kiosk.command("check").exit == 0
    assert kiosk.replace("kiosk.py", "400", "450").command("check").exit == 1


@pytest.mark.spec("GATE-19")
def test_an_idle_plugin(kiosk):
    run = kiosk.write({"conftest.py": LIST_IMPORTS}).pytest("--strict-markers")
    entry_point = "pytest_specgate pytest_specgate.handover pytest_specgate.plugin"
    assert run.output.splitlines()[-1] == f"imported: {entry_point}"
    assert run.exit == 0


@pytest.mark.spec("GATE-20")
def test_caught_faults_back_their_criterion(kiosk):
    run = with_faults(kiosk).gate("--spec-coverage", "--spec-workers=1")
    backings = [each["backing"] for each in run.report["features"][0]["criteria"]]
    assert backings == ["written", "derived"]


@pytest.mark.spec("GATE-21")
def test_a_fault_whose_code_has_changed(kiosk):
    run = with_faults(kiosk).replace("kiosk.py", "return 150", "return 100 + 50").gate(*QUICK)
    assert [each["rule"] for each in run.findings(criterion="TIX-01")] == ["fault-stale"] * 2
