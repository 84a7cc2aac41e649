"""`pytest-specgate comment`, against the stand-in for the API."""

import os

import pytest

from pytest_specgate.commands import main
from pytest_specgate.reports.formats.comment import MARKER, MOST_CHARACTERS


@pytest.fixture
def comment(tmp_path, monkeypatch, capsys):
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "CI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)

    def post(variables, token, text, *options):
        for name, value in {**variables, "SPECGATE_TOKEN": token}.items():
            monkeypatch.setenv(name, value)
        (tmp_path / "comment.md").write_text(f"{MARKER}\n{text}\n", "utf-8")
        assert main(["comment", "comment.md" if text else "missing.md", *options]) == 0
        return capsys.readouterr().out

    return post


@pytest.mark.parametrize(
    ("service", "token"),
    [("github", "job-token"), ("github", "member-token"), ("gitlab", "member-token")],
)
def test_one_comment_of_our_own_is_kept_up_to_date(host, comment, service, token):
    variables = getattr(host, service)
    lookalike = f"{MARKER}\n<!-- for . -->\nPASS"
    for _ in range(130):
        host.add(lookalike, {"id": 99, "type": "User"})
    for verdict in ("FAIL", "PASS ✓", "PASS ✓"):
        comment(variables, token, verdict)
    assert (host.texts[129:], host.writes) == ([lookalike, f"{lookalike} ✓\n"], 2)

    comment(variables, token, "long\n" * 13_100, "--name=web -->")
    comment(variables, token, None)
    first, second = host.texts[130:]
    assert "no verdict" in first
    assert second.startswith(f"{MARKER}\n<!-- for web%20--%3E -->\nlong")
    assert len(second) <= MOST_CHARACTERS


@pytest.mark.parametrize(
    ("token", "forced", "said"),
    [
        ("fork-token", None, "403"),
        ("", None, "SPECGATE_TOKEN is not set"),
        ("job-token\nsecret", None, "more than one line"),
        ("job-token", (500, {}), "500"),
        ("job-token", (200, "a login page"), "documented shape"),
    ],
)
def test_a_comment_that_cannot_be_posted_is_a_warning(host, comment, token, forced, said):
    host.forced = forced
    output = comment(host.github, token, "FAIL")
    assert output.startswith("WARNING: no comment is posted")
    assert said in output
    assert (host.comments, "secret" in output) == ([], False)


def test_only_the_gates_own_file_is_posted_and_only_on_a_request(host, comment, tmp_path):
    push = {**host.github, "GITHUB_REF": "refs/heads/main"}
    assert "not for a pull or merge request" in comment(push, "job-token", "PASS")
    (tmp_path / "notes.md").write_text("private")
    assert (main(["comment", "notes.md"]), host.comments) == (4, [])
