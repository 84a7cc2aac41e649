"""One gap is one entry, and a comment tells what a change did."""

import json
import re
from dataclasses import replace

from sample_result import ROWS, sample

from pytest_specgate.reports.formats import comment
from pytest_specgate.reports.overview import Overview
from specgate_analyzers.changes.model import FormerCriterion
from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.model import Claim
from specgate_analyzers.verdict.claims import check_claims


def with_findings(result, findings):
    features = (replace(result.features[0], findings=findings, blockers=()),)
    return replace(result, findings=findings, blockers=(), features=features)


def test_the_findings_of_a_criterion_are_one_entry_and_the_json_keeps_all(published):
    result = sample(rows=[ROWS[4]])
    [shallow] = [each for each in result.findings if each.criterion]
    findings = (
        replace(shallow, rule="claim-contradicted", category="claim", message="T1 is ticked"),
        replace(shallow, rule="surviving-mutant", category="sensor", message="a fault got through"),
        shallow,
        replace(shallow, rule="truthy-only", criterion=None, place=Place("tests/test_loans.py", 9)),
    )
    formats = published(with_findings(result, findings))
    assert formats["terminal.txt"].count("✗") == 1
    assert formats["terminal.txt"].endswith("Not ready to merge. 1 error.\n")
    assert formats["annotations.txt"].count("\n") == 1
    assert len(json.loads(formats["report.sarif"])["runs"][0]["results"]) == 1
    assert formats["report.html"].count('<details class="gap error">') == 1
    for name in ("validation.md", "summary.md", "report.comment"):
        assert re.findall(r"(?m)^\d+\. .*?: ([\w ]+) ", formats[name]) == [shallow.message], name
    for name in ("terminal.txt", "validation.md", "report.html", "report.sarif"):
        assert "a fault got through" in formats[name], name
        assert "T1 is ticked" in formats[name], name
    assert len(json.loads(formats["report.json"])["findings"]) == 4


def test_an_open_error_never_hides_behind_an_accepted_gap_or_a_warning():
    result = sample(rows=[ROWS[4]])
    [shallow] = [each for each in result.findings if each.criterion]
    of_test = replace(shallow, rule="truthy-only", criterion=None)
    findings = (of_test, replace(shallow, severity="warning"), replace(shallow, waived_by="LIB-7"))
    gaps = Overview(with_findings(result, findings)).gaps
    assert [(gap.level, gap.also) for gap in gaps] == [
        ("error", ()),
        ("warning", ()),
        ("accepted", ()),
    ]


def test_a_task_item_that_states_no_behaviour_is_quiet(published):
    result = sample(rows=[ROWS[0], ROWS[6], ROWS[5]])
    covered, *others = result.features[0].judgements
    chore, behaviour = (
        replace(each, criterion=replace(each.criterion, kind="task", gates=False))
        for each in others
    )
    judged = replace(result.features[0], judgements=(covered, chore, behaviour), claims=())
    warnings = tuple(
        replace(each, severity="warning", waived_by=None)
        for each in result.findings
        if each.criterion
    )
    formats = published(with_findings(replace(result, features=(judged,)), warnings))
    assert [name for name, text in formats.items() if "LOAN-02" in text] == ["report.json"]
    assert "1 optional task item not covered" in formats["terminal.txt"]
    claim = Claim("T1", "task", Place("tasks.md", 1), "[x]", True, ("LOAN-01", "LOAN-02"))
    [checked], _ = check_claims([replace(judged.feature, claims=(claim,))], judged.judgements)
    assert checked.verdict == "CONFIRMED"


def test_a_criterion_that_is_tested_elsewhere_is_shown_so(published):
    result = sample(rows=[ROWS[5]])
    [here] = result.features[0].judgements
    criterion = replace(here.criterion, deferred=True, elsewhere="the web suite")
    judged = replace(
        result.features[0], judgements=(replace(here, criterion=criterion, status="deferred"),)
    )
    formats = published(with_findings(replace(result, features=(judged,)), ()))
    assert "1 criterion: 0 covered; 1 tested elsewhere" in formats["terminal.txt"]
    assert '"tested_elsewhere": "the web suite"' in formats["report.json"]
    for name in ("validation.md", "report.html"):
        assert "tested elsewhere: the web suite" in formats[name]


def test_a_passing_page_of_sixteen_criteria_is_short(published):
    result = sample(rows=[ROWS[0], ROWS[3]] * 8)
    result = with_findings(replace(result, verdict="PASS"), ())
    in_view = re.sub(r"(?s)</summary>\n.*?</details>", "", published(result)["validation.md"])
    assert len([line for line in in_view.splitlines() if line and line != "<details>"]) < 40


def test_the_last_line_says_that_the_gate_was_relaxed_however_narrow_the_terminal(published):
    relaxed = sample()
    strict = with_findings(relaxed, relaxed.findings[:1])
    for result, badge in ((relaxed, "specgate: FAIL (gate relaxed)"), (strict, "specgate: FAIL")):
        for options in ({}, {"force_terminal": True, "width": 40}):
            last = published(result, **options)["terminal.txt"].splitlines()[-1]
            assert last.partition("  ")[0] == badge


def test_the_comment_lists_what_was_gained_lost_and_challenged(published):
    result = sample()
    now = [each.criterion for each in result.features[0].judgements]
    gone = replace(now[0], id="LOAN-00")
    former = (
        FormerCriterion(now[0], now[0].key, covered=True, challenged=False, recorded=True),
        FormerCriterion(now[1], now[1].key, covered=True, challenged=False, recorded=True),
        FormerCriterion(now[2], now[2].key, covered=False, challenged=False, recorded=True),
        FormerCriterion(gone, None, covered=True, challenged=False, recorded=True),
    )
    comparison = replace(result.measured.comparison, former=former)
    text = published(replace(result, measured=replace(result.measured, comparison=comparison)))
    change = text["report.comment"].partition("### This change")[2].partition("###")[0]
    assert re.findall(r"Lost|Gained|Newly challenged|LOAN-\d+|now \w+|removed", change) == [
        *("Lost", "LOAN-02", "now unmatched", "LOAN-00", "removed"),
        *("Gained", "LOAN-04", "Newly challenged", "LOAN-01"),
    ]
    assert "a waiver is new: LIB-7" in text["report.comment"]


def test_the_comment_notifies_nobody_and_keeps_to_its_size(published, monkeypatch):
    text = published(sample(" ask @ann about #12 in `@cache`"))["report.comment"]
    assert "ask @\u2060ann about #\u206012 in `@cache`" in text
    assert not re.search("@ann|#12", text)
    monkeypatch.setattr(comment, "MOST_CHARACTERS", 500)
    short = published(sample())["report.comment"]
    assert (len(short) <= 500, short.startswith(comment.MARKER)) == (True, True)


def test_the_comment_links_to_gitlab(published, monkeypatch):
    monkeypatch.delenv("GITHUB_SHA")
    monkeypatch.setenv("CI_PROJECT_URL", "https://lab.example/town/library")
    monkeypatch.setenv("CI_COMMIT_SHA", "abc123")
    link = "(https://lab.example/town/library/-/blob/abc123/loans.py#L1)"
    assert link in published(sample())["report.comment"]
