"""Verdicts and exit statuses, through real runs."""

import pytest

from kiosk import QUICK, REPORT, SPEC

TESTS = "tests/test_kiosk.py"
UNTESTED = "3. **TIX-03** WHEN a dog buys a ticket THEN the kiosk SHALL charge 90 cents\n"
VAGUE = "3. **TIX-03** WHEN the queue is long THEN the kiosk SHALL work properly\n"


def append(project, name, text):
    return project.write({name: project.read(name) + text})


def test_a_proven_spec_passes(kiosk):
    run = kiosk.gate()
    assert (run.exit, run.verdict, run.report["gaps_discovered"]) == (0, "PASS", 0)
    assert run.statuses == {"TIX-01": "covered", "TIX-02": "covered"}
    assert "**Result**: PASS" in kiosk.read(REPORT).splitlines()


def test_the_gate_holds_without_pytests_summary(kiosk):
    run = append(kiosk, SPEC, UNTESTED).gate(*QUICK, "--no-summary", "-qq")
    assert (run.exit, run.verdict, run.report["gaps_discovered"]) == (1, "FAIL", 1)
    assert "TIX-03" in run.output


def test_a_failed_test_is_a_hard_stop_that_no_severity_lifts(kiosk):
    append(kiosk, "pyproject.toml", '[tool.pytest-specgate.severity]\ncriterion-failing = "off"\n')
    run = kiosk.replace("kiosk.py", "150", "160").gate()
    assert (run.exit, run.verdict, run.report["hard_stop"]) == (1, "FAIL", True)
    assert run.statuses["TIX-01"] == "failing"
    assert run.report["mutants"] == []


def test_a_failed_test_that_links_to_nothing_fails_the_feature(kiosk):
    run = kiosk.write({"tests/test_other.py": "def test_sum():\n    assert 1 == 2\n"}).gate(*QUICK)
    assert (run.exit, run.report["features"][0]["verdict"]) == (1, "FAIL")


def test_a_collection_error_fails_and_keeps_pytests_status(kiosk):
    run = kiosk.write({"tests/test_other.py": "def test_sum(:\n"}).gate(*QUICK)
    assert (run.exit, run.verdict) == (2, "FAIL")
    assert "tests/test_other.py" in run.output


@pytest.mark.parametrize(
    ("options", "plugins"),
    [
        (["-k", "not negative"], ()),
        (["-k", "not 11", "-n", "2"], ("xdist",)),
        ([f"{TESTS}::test_child[0]", f"{TESTS}::test_negative_age"], ()),
        (["--collect-only"], ()),
        (["--setup-only"], ()),
    ],
)
def test_a_linked_test_without_a_result_blocks_and_writes_no_report(kiosk, options, plugins):
    run = kiosk.gate(*QUICK, *options, plugins=plugins)
    assert (run.exit, run.verdict) == (1, "BLOCKED")
    assert "not-run" in run.statuses.values()
    assert not (kiosk.root / REPORT).exists()


def test_stripped_assertions_block(kiosk):
    run = kiosk.gate(*QUICK, env={"PYTHONOPTIMIZE": "1"})
    assert (run.exit, run.verdict) == (1, "BLOCKED")


def test_another_plugins_failure_is_not_lowered_to_a_pass(kiosk):
    append(kiosk, "kiosk.py", "def refund():\n    return 0\n")
    run = kiosk.gate(*QUICK, "--cov=kiosk", "--cov-fail-under=100", plugins=["pytest_cov"])
    assert (run.exit, run.verdict, run.report["gaps_discovered"]) == (1, "BLOCKED", 1)


def test_a_pass_after_a_rerun_is_no_evidence(kiosk):
    flake = "TRIES.append(1)\n    assert len(TRIES) > 1\n    with pytest.raises"
    kiosk.replace(TESTS, "with pytest.raises", flake)
    append(kiosk, TESTS, "TRIES = []\n")
    run = kiosk.gate(*QUICK, "--reruns=1", plugins=["rerunfailures"])
    assert run.statuses == {"TIX-01": "covered", "TIX-02": "uncovered"}


def test_strict_turns_a_warning_into_a_failure(kiosk):
    append(kiosk, SPEC, VAGUE).replace(TESTS, '"TIX-01"', '"TIX-01", "TIX-03"')
    assert kiosk.gate(*QUICK).verdict == "PASS"
    strict = kiosk.gate(*QUICK, "--spec-strict")
    assert (strict.exit, strict.verdict) == (1, "FAIL")


@pytest.mark.parametrize(("security", "verdict"), [("", "PASS"), ("[security]", "FAIL")])
def test_a_severity_lifts_any_gap_but_a_security_criterions(kiosk, security, verdict):
    append(kiosk, SPEC, UNTESTED.replace("WHEN", f"{security} WHEN"))
    severity = '[tool.pytest-specgate.severity]\ncriterion-uncovered = "warning"\n'
    run = append(kiosk, "pyproject.toml", severity).gate(*QUICK)
    assert (run.verdict, run.report["hard_stop"]) == (verdict, bool(security))
    assert run.statuses["TIX-03"] == "uncovered"


def test_each_feature_has_its_verdict_and_the_run_the_worst(kiosk):
    pets = "# Pets\n\n### P1: Ride\n\n**Acceptance Criteria**:\n\n" + UNTESTED.replace("3.", "1.")
    run = kiosk.write({".specs/features/pets/spec.md": pets}).gate(*QUICK)
    verdicts = {feature["name"]: feature["verdict"] for feature in run.report["features"]}
    assert (run.verdict, verdicts) == ("FAIL", {"kiosk": "PASS", "pets": "FAIL"})


def test_no_write_leaves_the_report_alone(kiosk):
    run = kiosk.write({REPORT: "Checked on paper.\n"}).gate(*QUICK, "--spec-no-write")
    assert (run.verdict, kiosk.read(REPORT)) == ("PASS", "Checked on paper.\n")
