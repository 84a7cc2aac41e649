"""Challenged, or only asserted: in every report."""

import json
import re
from dataclasses import replace

import pytest
from sample_result import ROWS, sample

from pytest_specgate.commands import main

PAGES = ("terminal.txt", "validation.md", "summary.md", "report.html", "report.sarif")


def test_every_report_counts_the_challenged_and_names_the_next_step(published):
    formats = published(sample())
    for name in PAGES:
        first_screen = formats[name].partition("## Criteria")[0].partition('id="gaps"')[0]
        assert "2 covered, 1 of them challenged" in first_screen, name
        assert "1 asserted, not challenged: run" in first_screen, name
        assert not re.search(r"(?i)\bproven\b", formats[name]), name


def test_there_is_no_next_step_once_all_are_challenged(published):
    for name, text in published(sample(rows=[ROWS[0]])).items():
        assert "pytest-specgate challenge" not in text, name


@pytest.mark.parametrize("name", ["validation.md", "report.html"])
def test_each_promise_shows_its_faults_and_their_fates(published, name):
    text = re.sub(r"<[^>]*>|\]\([^)]*\)|[\[`]", "", published(sample())[name])
    assert re.search(r"“respond 201”.*\s+.*fault-1-1.*\s.*?caught.*:13 ?assert code == 201", text)
    assert re.search(r"(?i)“be shelved”\W+no fault yet", text)
    assert re.search(r"(?s)got through.*@ loans.py:7.*@ fines.sql:5\s*- -- only the late", text)
    for words in ("only broke set-up", "stale, which does not count", "not measured"):
        assert words in text


@pytest.mark.parametrize(
    ("scope", "status", "words"),
    [
        ("linked", "survived", "1 missed by the criterion's tests"),
        ("linked", "unreached", "1 not run by the criterion's tests"),
        ("suite", "survived", "1 missed by every test"),
    ],
)
def test_a_survivor_is_worded_by_the_tests_that_faced_it(published, scope, status, words):
    result = sample()
    first = result.measured.sensing.results[0]
    only = replace(first, status=status, mutant=replace(first.mutant, scope=scope))
    measured = replace(result.measured, sensing=replace(result.measured.sensing, results=(only,)))
    terminal = published(replace(result, measured=measured))["terminal.txt"]
    assert f"1 fault planted: {words}\n" in terminal


def test_only_a_written_fault_has_a_name_and_show_finds_it_by_that(published, capsys):
    mutants = json.loads(published(sample())["report.json"])["mutants"]
    assert [each["name"] for each in mutants if "name" in each] == ["fault-3-1"]
    assert main(["show", "fault-3-1", "--report=report.json"]) == 0
    shown = capsys.readouterr().out
    assert "-WHERE days > 0" in shown
    assert "only the tests of loans:LOAN-03 were run on it" in shown
