"""Suites that call git or read above their rootdir, whose checkout must be left alone."""

import pytest

from harness import Project
from sensing import FULL, assert_fates_as_commented, files_of

IDENTITY = ("-c", "user.name=Kim", "-c", "user.email=kim@example.invalid")
SERVICE = {
    "pytest.ini": "[pytest]\n",
    "lock.py": """
        def toll(boats):
            return boats * 7  # killed
    """,
    "test_lock.py": f"""
        import os, subprocess
        import lock

        def git(*words):
            return subprocess.check_output(["git", *{IDENTITY}, *words], text=True)

        def test_toll():
            assert git("log", "--format=%s", "--", "lock.py") == "Open the lock\\n"
            if "PYTEST_XDIST_WORKER" in os.environ:
                git("rm", "-qf", "pytest.ini")
                git("commit", "-qm", "Only in the copy")
            assert lock.toll(3) == 21
    """,
}


def git(project, *words):
    run = project.run("git", *IDENTITY, *words)
    assert run.exit == 0, run.output


def committed(project):
    git(project, "init", "-q")
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Open the lock")
    return project


def linked_work_tree(folder):
    git(committed(Project(folder / "first").write(SERVICE)), "worktree", "add", "-q", "../second")
    return Project(folder / "second")


def submodule(folder):
    committed(Project(folder / "first").write(SERVICE))
    outer = committed(Project(folder / "outer").write({"README": "Locks"}))
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", "-q", "../first", "inner")
    return Project(folder / "outer" / "inner")


def subfolder(folder):
    reads_above = """
        from pathlib import Path

        def test_tariff():
            assert (Path(__file__).parents[1] / "tariffs" / "boats.txt").read_text() == "7"
    """
    service = Project(folder / "top" / "service").write({**SERVICE, "test_above.py": reads_above})
    committed(Project(folder / "top").write({"tariffs/boats.txt": "7"}))
    return service


@pytest.mark.parametrize("checkout", [linked_work_tree, submodule, subfolder])
def test_git_works_in_the_copy_and_changes_nothing_outside_it(tmp_path, checkout):
    project, everything = checkout(tmp_path), Project(tmp_path)
    before = files_of(everything)
    assert_fates_as_commented(project, project.gate(*FULL, "--spec-workers=1"))
    after = files_of(everything)
    assert {path.name for path in after.keys() - before.keys()} == {
        f"{project.root.name}-report.json"
    }
    assert before.items() <= after.items()
