"""Git as it is used: hooks, sparse checkouts, submodules, moved projects and ignored files."""

import shutil

import pytest

from pytest_specgate.git.ignored import ignored_files
from pytest_specgate.git.merge_base import open_base
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.provenance import take_checksums
from specgate_analyzers.python.sources import SourceTree

TEST = "def test_sum():\n    assert sum([1, 2]) == 3\n"
SPEC = "## Acceptance Criteria\n1. WHEN mail comes THEN the box SHALL respond 202\n"


@pytest.fixture
def differences(project):
    """What the merge gate takes for added, removed and edited in a folder."""

    def compare(folder="", **settings):
        with open_base(SourceTree(project.root / folder), "main", Settings(**settings)) as base:
            change = base.change
            return sorted(change.added), sorted(change.removed), sorted(change.edited)

    return compare


def test_the_variables_of_a_hook_do_not_mislead_it(project, branch_off, differences, monkeypatch):
    project.write({"post/test_post.py": TEST, "shop/test_shop.py": TEST})
    branch_off()
    project.write({"post/test_new.py": TEST})
    monkeypatch.setenv("GIT_DIR", str(project.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert differences("post") == (["test_new.py"], [], [])


def test_what_a_sparse_checkout_leaves_out_is_not_deleted(project, branch_off, git, differences):
    project.write({"slow/test_slow.py": TEST, "slow/test_gone.py": TEST, "test_quick.py": TEST})
    branch_off()
    git("rm", "-q", "slow/test_gone.py")
    git("commit", "-qm", "drop")
    git("sparse-checkout", "set", "--no-cone", "/*", "!/slow/")
    assert differences() == ([], ["slow/test_gone.py"], [])


def test_a_submodule_is_compared_or_named(project, branch_off, git, differences):
    project.write({"vendor/test_a.py": TEST, "vendor/test_b.py": TEST, "test_own.py": TEST})

    def start_vendor(message):
        for words in (("init", "-q"), ("add", "-A"), ("commit", "-qm", message)):
            git("-C", "vendor", *words)

    start_vendor("first")
    branch_off()
    (project.root / "vendor/test_b.py").unlink()
    assert differences() == ([], ["vendor/test_b.py"], [])

    shutil.rmtree(project.root / "vendor/.git")
    start_vendor("another history")
    run = project.gate("--spec-lint", "--spec-base=main")
    assert [(f["rule"], f["file"]) for f in run.findings(category="integrity")] == [
        ("not-compared", "vendor")
    ]


@pytest.mark.parametrize("former", ["post/", "services/old/post/", ""])
def test_a_project_that_moved_is_held_against_its_former_self(
    project, branch_off, differences, former
):
    names = ("test_a.py", "test_b.py", "test_c.py")
    project.write({former + name: TEST for name in names} | {"shop/test_shop.py": TEST})
    branch_off()
    for name in names:
        (project.root / former / name).unlink()
    project.write({"mail/test_a.py": TEST, "mail/test_b.py": TEST})
    assert differences("mail") == ([], ["test_c.py"], [])


def test_a_new_project_is_not_taken_for_one_that_was_dropped(project, branch_off, differences):
    project.write({f"post/{name}.py": TEST for name in ("conftest", "test_a", "test_b")})
    branch_off()
    shutil.rmtree(project.root / "post")
    project.write({f"shop/{name}.py": TEST for name in ("conftest", "test_x", "test_y")})
    assert differences("shop")[1] == []


def test_specs_outside_the_project_are_compared(project, branch_off, differences):
    files = (".specs/features/mail/spec.md", "docs/mail.md", "web/README.md")
    project.write(dict.fromkeys(files, SPEC) | {"post/test_post.py": TEST})
    branch_off()
    project.write(dict.fromkeys(files, SPEC.replace("202", "200")))
    assert differences("post", paths=("../docs/mail.md",))[2] == [f"../{f}" for f in files[:2]]


def test_files_that_git_ignores_are_in_no_checksum(project, branch_off):
    project.write({".gitignore": "_version.py\nscratch/\n", "post.py": "", "test_post.py": TEST})
    branch_off()

    def checksums(folder=""):
        tree = SourceTree(project.root / folder)
        tree.ignored = ignored_files(tree)
        return take_checksums(tree, ())

    before = checksums()
    project.write({"_version.py": "v = 1", "scratch/test_x.py": TEST})
    assert checksums() == before
    project.write({"new.py": ""})
    assert checksums().code != before.code
    # A project that is ignored whole still has checksums that follow its files.
    before = checksums("scratch")
    project.write({"scratch/test_x.py": ""})
    assert checksums("scratch").tests != before.tests
