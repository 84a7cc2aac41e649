"""Waivers and the baseline."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk import FILES, QUICK, SPEC
from specgate_analyzers.core.baseline import BASELINE_FILE, Entry, format_baseline, parse_baseline
from specgate_analyzers.core.errors import InputError

ADULT = "WHEN an adult buys a ticket THEN the kiosk SHALL charge 400 cents"
RECORD = ("baseline", "--", "--spec-sensor=off")


def with_criteria(project, *texts):
    more = "".join(f"{number}. {text}\n" for number, text in enumerate(texts, 3))
    project.write({SPEC: FILES[SPEC]})
    return project.write({SPEC: project.read(SPEC) + more})


def with_waivers(project, *waivers):
    tables = "".join(
        f'[[tool.pytest-specgate.waivers]]\nreason = "r"\nowner = "o"\nticket = "K-{number}"\n'
        f"expires = {expires}\n{target}\n"
        for number, (target, expires) in enumerate(waivers, 1)
    )
    return project.write({"pyproject.toml": project.read("pyproject.toml") + tables})


def test_each_waiver_lifts_its_gap_or_says_why_not(project):
    with_criteria(project.write(FILES), ADULT)
    with_waivers(
        project,
        ('criterion = "kiosk:1.3"', "2001-01-01"),
        ('criterion = "kiosk:1.3"\nrule = "criterion-shallow"', "2999-01-01"),
        ('criterion = "US1-AC3"\nrule = "criterion-uncovered"', "2999-01-01"),
        ('mutant = "abc123"', "2999-01-01"),
    )
    run = project.gate(*QUICK)
    assert (run.exit, run.verdict, run.statuses["1.3"]) == (0, "RISK-ACCEPTED", "uncovered")
    assert run.findings("criterion-uncovered")[0]["waived_by"] == "K-3"
    notices = [(f["rule"], f["text"]) for f in run.findings(category="integrity")]
    assert notices == [("waiver-expired", 'ticket = "K-1"'), ("waiver-unmatched", 'ticket = "K-2"')]
    assert not project.gate(*QUICK, "-k", "child").findings("waiver-unmatched")


def test_the_baseline_is_a_ratchet(project):
    with_criteria(project.write(FILES), ADULT)
    assert "holds 1 gap (1 entry added, 0 dropped)" in project.command(*RECORD).output
    assert project.gate(*QUICK).verdict == "RISK-ACCEPTED"

    # The new criterion takes the old one's number, but not its entry.
    with_criteria(project, "WHEN a dog boards THEN the kiosk SHALL charge 50 cents", ADULT)
    run = project.gate(*QUICK)
    assert {f["criterion"]: f["waived"] for f in run.findings()} == {"1.3": False, "1.4": True}

    with_criteria(project, "WHEN a dog boards THEN the kiosk SHALL charge 50 cents")
    assert project.gate(*QUICK).findings("baseline-stale")
    report = project.root.parent / "project-report.json"
    pruned = project.command("baseline", "--prune", "--report", report)
    assert "holds 0 gaps (0 entries added, 1 dropped)" in pruned.output
    assert json.loads(project.read(BASELINE_FILE)) == {"schema": 1, "gaps": []}


def test_recording_keeps_what_the_run_did_not_look_for_and_leaves_out_security(project):
    with_criteria(project.write(FILES), f"[security] {ADULT}")
    unseen = Entry("kiosk:TIX-01", "surviving-mutant", "00ff", found_by="light", feature="kiosk")
    project.write({BASELINE_FILE: format_baseline([unseen])})
    run = project.command(*RECORD)
    assert "the gate still fails: criterion-uncovered of the security criterion" in run.output
    assert parse_baseline(project.read(BASELINE_FILE)).entries == {"00ff": unseen}
    assert "It also keeps 1 entry that this run did not look for" in run.output


def test_the_baseline_counts_gaps_as_the_next_run_does(project):
    with_criteria(project.write(FILES), ADULT, "WHEN a dog boards THEN the kiosk SHALL charge 50")
    settings = project.read("pyproject.toml") + '[tool.pytest-specgate]\nchallenge = ["*"]\n'
    tests = "tests/test_kiosk.py"
    tasks = "# Tasks\n\n### T1: Export\n\n**Done when**:\n\n- [ ] The module is exported\n"
    project.write({"pyproject.toml": settings, SPEC.replace("spec.md", "tasks.md"): tasks})
    project.replace(tests, "== 150", "is not None")
    # Findings of no criterion, of which two share an entry.
    hollow = "\n\ndef test_hollow():\n    fare(1)\n    assert True\n    assert True\n"
    project.write({tests: project.read(tests) + hollow})
    with_waivers(project, ('criterion = "kiosk:1.4"', "2999-01-01"))
    options = (*QUICK, "--spec-lint")

    def counts(*words):
        said = project.command("baseline", *words, "--", *options).output
        run = project.gate(*options)
        assert any(c.get("states_no_behaviour") for c in run.report["features"][0]["criteria"])
        held = re.search(r"holds (\d+) gaps", said)[1]
        return int(held), int(re.search(r"(\d+) gaps by baseline", run.output)[1])

    held, accepted = counts()
    assert held == accepted < len(parse_baseline(project.read(BASELINE_FILE)).entries)
    project.write({tests: project.read(tests) + "    assert True\n"})
    assert counts("--prune") == (held, held)


def test_a_baseline_from_a_newer_release_is_refused_and_left_as_it_is(project):
    text = '{"schema": 2, "gaps": []}'
    project.write(FILES | {BASELINE_FILE: text})
    for run in (project.command(*RECORD), project.gate(*QUICK)):
        assert run.exit == 4
        assert "from a newer release" in run.output
    assert project.read(BASELINE_FILE) == text


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "is damaged"),
        ("[]", 'no "schema"'),
        ('{"schema": true, "gaps": []}', 'no "schema"'),
        ('{"schema": 1}', 'no list of "gaps"'),
        ('{"schema": 1, "gaps": [{"rule": "stub"}]}', "gap 1 is not"),
        ('{"schema": 1,\n<<<<<<< HEAD\n', "json:2: holds a merge conflict"),
        ("[" * 100_000, "is damaged"),
    ],
    ids=range(7),
)
def test_a_damaged_baseline_is_refused(text, says):
    with pytest.raises(InputError, match=says):
        parse_baseline(text)


@given(st.lists(st.builds(Entry, count=st.integers(1, 9)), unique_by=lambda e: e.fingerprint))
def test_a_baseline_reads_back_as_written_in_any_order(entries):
    text = format_baseline(entries)
    assert set(parse_baseline(text).entries.values()) == set(entries)
    assert format_baseline(reversed(entries)) == text
