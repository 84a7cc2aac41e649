"""`--spec-base` in real repositories."""

import pytest

from harness import Project
from kiosk import FILES, QUICK, SPEC
from pytest_specgate.git.merge_base import open_base
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.sources import SourceTree

TESTS = "tests/test_kiosk.py"


def changed_lines(root, ref="main"):
    with open_base(SourceTree(root), ref, Settings()) as base:
        return base.changed_lines


def test_a_change_is_held_against_the_merge_base_and_git_is_left_alone(project, git, branch_off):
    project.write(FILES)
    branch_off()
    merge_base = git("rev-parse", "HEAD")
    git("switch", "-q", "main")
    project.write({"tests/test_later.py": "def test_later():\n    assert len('ab') == 2"})
    git("add", "-A")
    git("commit", "-qm", "later")
    git("switch", "-q", "change")
    project.replace(TESTS, "[0, 11]", "[0]")
    git("commit", "-qam", "committed")
    project.replace(TESTS, ', match="no such age"', "")
    project.replace("kiosk.py", "    return", "    if age > 99:\n        return 0\n    return")
    new = "from kiosk import fare\n\ndef test_adult():\n    assert fare(40) == 400\n"
    project.write({"tests/test_adult.py": new, "tests/test_more.py": new.replace("40)", "41)")})
    index = (project.root / ".git/index").read_bytes()

    run = project.gate(*QUICK, "--spec-base=main")

    assert (run.exit, run.verdict) == (1, "FAIL")
    assert sorted((f["rule"], f["file"]) for f in run.findings()) == [
        ("assertion-weakened", TESTS),
        ("coverage-decreased", "kiosk.py"),
        ("test-deleted", TESTS),
        ("unlinked-test", "tests/test_adult.py"),
        ("unlinked-test", "tests/test_more.py"),
    ]
    assert run.report["base"] == {"merge_base": merge_base, "tests_before": 3, "tests_after": 4}
    assert (project.root / ".git/index").read_bytes() == index
    assert git("stash", "list") == ""


def test_a_line_that_only_a_deleted_test_ran_is_pointed_out(project, branch_off):
    project.write(FILES)
    branch_off()
    project.write({TESTS: FILES[TESTS].partition('@pytest.mark.spec("TIX-02")')[0]})
    (finding,) = project.gate(*QUICK, "--spec-base=main").findings("coverage-decreased")
    assert (finding["file"], finding["line"]) == ("kiosk.py", 3)


def test_a_change_cannot_take_a_security_mark_off_and_waive_the_gap(project, branch_off):
    project.write(FILES).replace(SPEC, "**TIX-02**", "**TIX-02** [security]")
    branch_off()
    project.write({SPEC: FILES[SPEC]}).replace(
        TESTS, "def test_neg", "@pytest.mark.skip\ndef test_neg"
    )
    waiver = 'reason = "r"\nowner = "o"\nticket = "K-1"\nexpires = 2999-01-01\ncriterion = "TIX-02"'
    settings = project.read("pyproject.toml") + f"[[tool.pytest-specgate.waivers]]\n{waiver}"
    run = project.write({"pyproject.toml": settings}).gate(*QUICK, "--spec-base=main")
    assert (run.verdict, run.report["hard_stop"]) == ("FAIL", True)
    assert len(run.findings("gate-relaxed")) == 2
    assert run.findings("test-disabled", hard_stop=True, waived=False)


def test_lint_needs_no_spec_in_a_subfolder_of_a_detached_worktree(project, git, branch_off):
    files = {f"app/{name}": text for name, text in FILES.items() if name != SPEC}
    files["app/tests/test_größe.py"] = files.pop(f"app/{TESTS}")
    project.write(files)
    branch_off()
    git("worktree", "add", "-q", "--detach", project.root.parent / "second")
    app = Project(project.root.parent / "second/app")
    run = app.replace("tests/test_größe.py", "== 150", "<= 150").gate(
        "--spec-lint", "--spec-base=main"
    )
    assert [(f["rule"], f["file"]) for f in run.findings(category="integrity")] == [
        ("assertion-weakened", "tests/test_größe.py")
    ]


def test_ignored_files_and_line_ends_are_no_change(project, branch_off):
    project.write(FILES | {".gitignore": "generated.py"})
    branch_off()
    code = project.read("kiosk.py").replace("\n", "\r\n")
    (project.root / "kiosk.py").write_bytes(code.encode())
    project.write({"generated.py": "A = 1", "new.py": "B = 2"})
    assert changed_lines(project.root) == {"new.py": {1}}


def test_work_that_a_merge_in_progress_brings_is_not_the_changes(project, git, branch_off):
    project.write(FILES)
    branch_off()
    git("commit", "-q", "--allow-empty", "-m", "ours")
    git("switch", "-q", "main")
    project.replace("kiosk.py", "400", "450")
    git("commit", "-qam", "theirs")
    git("switch", "-q", "change")
    git("merge", "-q", "--no-commit", "main")
    assert changed_lines(project.root) == {}


@pytest.mark.parametrize("ref", ["release-9", "--output=written", "main..change", "main:kiosk.py"])
def test_a_ref_that_names_no_commit_is_refused(project, branch_off, ref):
    project.write(FILES)
    branch_off()
    with pytest.raises(InputError, match=r"names no commit.*git branch --all"):
        changed_lines(project.root, ref)
    assert not (project.root / "written").exists()


def test_a_shallow_clone_is_told_how_to_get_the_base(project, git, branch_off):
    project.write(FILES)
    branch_off()
    git("commit", "-q", "--allow-empty", "-m", "ours")
    clone = project.root.parent / "clone"
    git("clone", "-q", "--depth=1", "--no-single-branch", project.root.as_uri(), clone)
    with pytest.raises(InputError, match="git fetch --unshallow"):
        changed_lines(clone, "origin/main")
    with pytest.raises(InputError, match="Did you mean --spec-base=origin/main"):
        changed_lines(clone, "main")


def test_without_a_repository_the_run_is_a_usage_error(project):
    ceiling = {"GIT_CEILING_DIRECTORIES": str(project.root.parent)}
    run = project.write(FILES).gate(*QUICK, "--spec-base=main", env=ceiling)
    assert run.exit == 4
    assert "`git init`" in run.output


def test_without_git_the_message_says_to_install_it(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project.root))
    with pytest.raises(InputError, match=r"needs git.*Install it"):
        changed_lines(project.root)
