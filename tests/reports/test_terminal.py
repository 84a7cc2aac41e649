import io
from dataclasses import replace

import pytest
from rich.cells import cell_len
from rich.console import Console
from sample_result import ROWS, large, sample

from pytest_specgate.reports import terminal
from pytest_specgate.reports.overview import Overview
from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.core.records import TestRecord


def errors_in(text):
    return sum(line.startswith("✗") for line in text.splitlines())


def test_ten_gaps_are_shown_and_the_rest_are_counted(published):
    text = published(large(features=1))["terminal.txt"]
    assert errors_in(text) == 10
    assert "-v shows 8 more: " in text


def test_verbose_shows_every_gap(published):
    text = published(large(features=1), verbose=True)["terminal.txt"]
    assert errors_in(text) == 14
    assert "accepted: LIB-7" in text


def test_a_rare_error_is_not_crowded_out_by_a_common_one(published):
    result = sample(rows=[ROWS[1]] * 30 + [ROWS[4]])
    assert "loans:LOAN-31  no assertion pins a value" in published(result)["terminal.txt"]


def test_uncovered_requirements_are_counted_and_not_listed(published):
    result = sample(rows=[ROWS[0]] + [ROWS[5]] * 9)
    uncovered = (each for each in result.findings if each.rule == "criterion-uncovered")
    warnings = tuple(replace(each, severity="warning", waived_by=None) for each in uncovered)
    text = published(replace(result, findings=warnings))["terminal.txt"]
    assert "-v shows 9 more: 9 criterion-uncovered" in text
    assert "LOAN-" not in text


def test_every_blocker_is_shown(published):
    blockers = tuple(Blocker(f"part {n} was not measured", "run it") for n in range(25))
    text = published(replace(large(), blockers=blockers))["terminal.txt"]
    assert [each.message in text for each in blockers] == [True] * 25
    assert text.count("fix: run it") == 1


def test_failures_that_no_criterion_owns_come_first(published):
    result = sample()
    broken = TestRecord("tests/test_misc.py::test_odd", "tests/test_misc.py", 4, "", "failed")
    measured = replace(result.measured, tests=(broken,), collection_errors=("tests/test_bad.py",))
    text = published(replace(result, measured=measured))["terminal.txt"]
    assert text.index("tests/test_bad.py") < text.index("test_odd") < text.index("test_due")


def test_a_shallow_test_and_its_criterion_are_one_gap(published):
    result = sample(rows=[ROWS[4]])
    [shallow] = [each for each in result.findings if each.rule == "criterion-shallow"]
    echo = replace(shallow, rule="truthy-only", severity="warning", criterion=None)
    text = published(replace(result, findings=(shallow, echo)))["terminal.txt"]
    assert text.count(shallow.message) == 1
    assert "criterion-shallow, truthy-only" in text


def test_a_feature_without_links_gets_one_line(published):
    result = sample(rows=[ROWS[5]] * 12)
    findings = tuple(replace(each, waived_by=None) for each in result.findings)
    text = published(replace(result, findings=findings))["terminal.txt"]
    assert "12 criteria, and no test is linked: run `pytest-specgate link`" in text
    assert "LOAN-" not in text


@pytest.mark.parametrize("width", [60, 80, 100])
def test_on_a_terminal_lines_fit(published, width):
    text = published(sample(" and more words" * 12), force_terminal=True, width=width)
    assert max(map(cell_len, text["terminal.txt"].splitlines())) <= width


def test_an_ascii_console_gets_plain_signs():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    terminal.show(Overview(large()), Console(file=stream), [], verbose=False)
    text = stream.buffer.getvalue().decode()
    assert "x branch-0:LOAN-02  the spec says 409" in text
    assert "... -v shows " in text


@pytest.mark.parametrize(
    ("option", "env", "coloured"),
    [
        ("auto", {}, False),
        ("yes", {}, True),
        ("auto", {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
        ("no", {"FORCE_COLOR": "1", "PYTHONIOENCODING": "ascii"}, False),
    ],
)
def test_colour_follows_pytest(project, option, env, coloured):
    project.write({"test_größe.py": "def test_größe():\n    assert True\n"})
    run = project.pytest("--spec-lint", f"--color={option}", env=env)
    report = run.output.partition("specgate")[2].partition(" passed")[2]
    assert ("\x1b[" in report, "specgate: " in report.splitlines()[-1]) == (coloured, True)


def test_the_quick_turn_says_what_it_left_out_and_nothing_if_that_is_nothing(kiosk):
    first, second = (kiosk.gate("--spec-changed", "--spec-workers=1") for _ in range(2))
    assert first.report["left_out"] == []
    assert "left out" not in first.output
    assert "left out  2 criteria: no error last time, and not affected by any edit" in second.output
