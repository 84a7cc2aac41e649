"""`pytest-specgate check` on reports that a person or a model wrote."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_specgate.commands import main
from specgate_analyzers.audit.citations import read_citations
from specgate_analyzers.audit.entries import read_entries
from specgate_analyzers.audit.quotes import says

FOLDER = ".specs/features/parcels"
SPEC = """
    ### P1: Send a parcel

    **Acceptance Criteria**:

    1. **POST-01**: WHEN a parcel is too heavy THEN the counter SHALL respond with status 413
"""
TESTS = """
    import pytest

    def test_heavy(counter):
        reply = counter.send(kilos=40)
        assert reply.status == 413
        assert reply.body == {
            "error": "too heavy",  # by law
            "flags": 1 | 2,
        }
        # assert counter.queue == []

    def test_light(counter):
        reply = counter.send(kilos=1)
        assert reply.status == 201

    def test_hollow(counter):
        reply = counter.send(kilos=40)
        assert reply is not None
        assert reply.status == 413 or True
        counter.scale.assert_called()

    @pytest.mark.skip
    def test_later(counter):
        assert counter.send(kilos=99).status == 413

    def test_refusal(counter):
        with pytest.raises(ValueError, match="heavy"):
            counter.weigh(99)
"""
FILE = "tests/api/test_send.py"
HEADER = "| Criterion | Spec-defined outcome | `file:line` + assertion | Result |\n|-|-|-|-|\n"
TRUE = f"`{FILE}:5` - `assert reply.status == 413`"


@pytest.fixture
def check(project, monkeypatch, capsys):
    project.write(
        {
            "pyproject.toml": "",
            f"{FOLDER}/spec.md": SPEC,
            FILE: TESTS,
            "tests/web/test_send.py": "\n" * 30,
            "counter.py": "LIMIT = 30\nassert LIMIT == 30\n",
        }
    )
    monkeypatch.chdir(project.root)

    def run(report):
        project.write({f"{FOLDER}/validation.md": report})
        return main(["check"]), capsys.readouterr().out

    return run


def row(evidence, label="POST-01", status="✅ PASS"):
    return f"| {label} | `413` | {evidence} | {status} |\n"


@pytest.mark.parametrize(
    "evidence",
    [
        TRUE,
        f"`{FILE}:3-9` — `assert reply.status==413; assert reply.body == {{...}}`",
        f"`{FILE}:3` — `assert reply.status == 413`",
        f"`{FILE}:4`, `:5` `status == 413`",
        f"`{FILE}:4,5-6` checks the status",
        f"`{FILE}:5` `assert reply.status == 413`, `assert reply.body == {{'error': 'too he…`",
        f"`{FILE}:7` `assert reply.body == {{'error': 'too heavy', 'flags': 1 | 2}}`",
        f"`{FILE}:5: assert reply.status == 413`",
        f"`{FILE}::test_heavy`",
        f"`{FILE}:5-6` `assert ...status == 413; ... == {{'error': 'too heavy', ...}}`",
        f"`assert reply.status == 413` ({FILE} line 5)",
        f"[{FILE}:5](../../../{FILE}#L5)",
        "`api/test_send.py:5` `assert reply.status == 413`",
        "`test_send.py:5` `assert reply.status == 413`",
        "`C:\\work\\post\\tests\\api\\test_send.py:5`",
        f"{TRUE}, against `localhost:8000` and example.org:443; see `counter.py:1`",
        f'`{FILE}:27` `with pytest.raises(ValueError, match="heavy")`',
    ],
)
def test_a_true_citation_is_confirmed_however_it_is_written(check, evidence):
    status, output = check(HEADER + row(evidence))
    assert (status, output.splitlines()[1].split()[:2]) == (0, ["CONFIRMED", "POST-01"]), output


@pytest.mark.parametrize(
    ("evidence", "verdict", "why"),
    [
        ("`tests/test_gone.py:5` `assert x == 1`", "CONTRADICTED", "no such file"),
        (f"`{FILE}:500`", "CONTRADICTED", "has only 28 lines"),
        (f"{TRUE}, `:99`", "CONTRADICTED", "has only 28 lines"),
        (f"`{FILE}::test_gone`", "CONTRADICTED", "has no test_gone"),
        (f"`{FILE}:14` `assert reply.status == 413`", "CONTRADICTED", f"it is at {FILE}:19"),
        (f"`{FILE}:5` `assert reply.status == 41`", "CONTRADICTED", "they hold `assert reply"),
        (f"`{FILE}:5` `assert reply.status != 413`", "CONTRADICTED", "not at the cited lines"),
        (f"`{FILE}:5-10` `assert counter.queue == []`", "CONTRADICTED", "not at the cited lines"),
        (f"`{FILE}:14` `assert reply.status == 201`", "CONTRADICTED", "the spec says status 413"),
        (f"`{FILE}:19` `assert reply.status == 413`", "CONTRADICTED", "constant-assertion"),
        (f"`{FILE}:5` `status == 414`", "UNCONFIRMED", "not at the cited lines"),
        (f"`{FILE}:18` `assert reply is not None`", "UNCONFIRMED", "not-none-only"),
        (f"`{FILE}:16-20`", "UNCONFIRMED", "not-none-only"),
        (f"`{FILE}:24`", "UNCONFIRMED", "skipped"),
        (f"`{FILE}:4`", "UNCONFIRMED", "hold no assertion"),
        ("`counter.py:2` `assert LIMIT == 30`", "UNCONFIRMED", "hold no assertion"),
        ("`test_send.py:5`", "UNCONFIRMED", "could mean"),
        ("`/elsewhere/test_post.py:5`", "UNCONFIRMED", "outside the project"),
        ("checked by reading the code", "UNCONFIRMED", "cites no `file:line`"),
    ],
)
def test_a_false_or_hollow_citation_is_not(check, evidence, verdict, why):
    status, output = check(HEADER + row(evidence))
    assert (status, output.splitlines()[1].split()[:2]) == (1, [verdict, "POST-01"]), output
    assert why in output


@pytest.mark.parametrize(
    "report",
    [
        HEADER + row(TRUE, "**post-1**: heavy"),
        HEADER + row(TRUE, "1.1"),
        HEADER + row(TRUE, "Parcels too heavy → counter responds 413"),
        f"### P1: Send a parcel\n\n{HEADER}{row(TRUE, 'AC1')}",
        f"| # | AC | File | Assertion |\n|-|-|-|-|\n| 1 | POST-01 | {TRUE.replace(' - ', ' | ')} |",
        f"| Story | ID | Evidence |\n|-|-|-|\n| Sending | POST-01 | {TRUE} |",
        f"- [x] POST-01: {TRUE}",
        f"- POST-01\n  - {TRUE}",
        f"### POST-01\n\nEvidence: {TRUE}",
    ],
)
def test_a_claim_finds_its_criterion_in_any_layout(check, report):
    status, output = check(report)
    assert (status, output.splitlines()[1].split()[:2]) == (0, ["CONFIRMED", "POST-01"]), output


@pytest.mark.parametrize(
    ("report", "why"),
    [
        ("All is well.\n\n**Result**: PASS", "missing from the report"),
        (HEADER + row(TRUE, "POST-02"), "missing from the report"),
        (HEADER + row(TRUE, status="❌ GAP"), "does not pass it"),
        (HEADER + row(TRUE, status="GAP: `:4` sends too little"), "does not pass it"),
        (f"- [ ] POST-01: {TRUE}", "does not pass it"),
        (f"{HEADER}{row(TRUE)}\n**Result**: FAIL", "the report itself says FAIL"),
        (f"{HEADER}{row(TRUE)}\n## Sensor\n\n- `counter.py:77` killed", "has only 2 lines"),
        (f"## Fix plans\n\n- POST-01: {TRUE}", "missing from the report"),
    ],
)
def test_the_report_as_a_whole_must_hold(check, report, why):
    status, output = check(report)
    assert (status, why in output) == (1, True), output


def test_assertions_that_a_report_only_proposes_are_no_claims(check):
    plan = f"\n## Fix plans\n\n- POST-01: add `assert reply.refund == 0` at `{FILE}:5`"
    assert check(HEADER + row(TRUE) + plan)[0] == 0


@given(st.lists(st.sampled_from([*"`|:-,#\n 19", "a.py", "assert x == ", "...", "|-|\n"])))
def test_any_text_gives_ordered_line_ranges(pieces):
    for entry in read_entries("".join(pieces)):
        citations, quotes = read_citations(entry.evidence, "")
        assert all(each.first <= each.last for each in citations)
        assert all(says(each.text, each.text.partition("#")[0]) for each in quotes)
