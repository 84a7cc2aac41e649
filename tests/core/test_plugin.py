"""The entry point is never silent about an option that it cannot honour."""

import pytest

from kiosk import QUICK, SPEC


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--spec-base=main"], "--spec-base does nothing alone: add --spec-coverage"),
        (["--spec-sensor=light"], "--spec-sensor=light does nothing alone"),
        (["--spec-lint", "--spec-task=T1"], "--spec-task need --spec-coverage"),
        (["--spec-coverage", "--spec-sensor=fast"], "must be one of off, light, full; not 'fast'"),
        (["--spec-coverage", "--spec-workers=two"], "--spec-workers must be a whole number"),
        (["--spec-coverage", "--spec-shard=3/2"], "--spec-shard must be I/N with I from 1 to N"),
        ([*QUICK, "--spec-shard=1/2"], "but the sensor is off"),
        (["--spec-coverage", "--spec-path=../other"], "is outside the rootdir"),
    ],
)
def test_a_bad_option_is_one_message_before_any_test_runs(kiosk, options, message):
    run = kiosk.pytest(*options)
    assert run.exit == 4
    assert message in run.output
    assert len(run.output.strip().splitlines()) == 1


def test_without_a_spec_there_is_no_verdict(kiosk):
    (kiosk.root / SPEC).unlink()
    run = kiosk.gate()
    assert run.exit == 4
    assert run.report is None


def test_an_option_wins_over_its_setting(kiosk):
    kiosk.write({"pyproject.toml": '[tool.pytest-specgate]\nsensor = "full"\n'})
    run = kiosk.gate(*QUICK)
    assert (run.verdict, run.report["mutants"]) == ("PASS", [])


def test_help_works_with_the_gate_in_addopts_and_no_spec(project):
    run = project.write({"pytest.ini": "[pytest]\naddopts = --spec-coverage\n"}).pytest("--help")
    assert run.exit == 0
    assert "--spec-sensor=off|light|full" in run.output


def test_a_bad_command_is_one_message(project):
    run = project.command("lsit")
    assert run.exit == 4
    assert "invalid choice: 'lsit'" in run.output
