"""A feature's page rests on its own files, so that branches on different features merge."""

import shutil

import pytest

from harness import Project
from pytest_specgate.commands import main
from pytest_specgate.reports.formats.comment import MARKER

TIPS, TAXES = (f".specs/features/{name}/validation.md" for name in ("tips", "taxes"))
TAX_SPEC = ".specs/features/taxes/spec.md"
IDENTITY = ("-c", "user.name=test", "-c", "user.email=test@example.org")
GATE = ("--spec-coverage", "--spec-workers=1")
# One application imports both features, and finds their code by a string.
FILES = {
    ".gitignore": "__pycache__\n.pytest_cache\ncomment.md\n*.cache\n",
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    ".specs/features/tips/spec.md": """
        ## Acceptance Criteria

        1. **TIP-01**: WHEN the bill is 10 THEN the receipt SHALL read "Tip: 2"
    """,
    TAX_SPEC: """
        ## Acceptance Criteria

        1. **TAX-01**: WHEN the bill is 100 THEN the tax SHALL be 7
    """,
    "till/__init__.py": "from till import taxes, tips\nfrom till.routing import ask\n",
    "till/routing.py": """
        ROUTES = {}

        def route(function):
            ROUTES["/" + function.__name__[3:]] = function
            return function

        def ask(path, bill):
            return ROUTES[path](bill)
    """,
    "till/rates.py": "TIP_SHARE = 5\nTAX_PERCENT = 7\n",
    "till/tips.py": """
        from pathlib import Path

        from till.rates import TIP_SHARE
        from till.routing import route

        @route
        def on_tip(bill):
            form = Path(__file__).with_name("forms") / "tip.txt"
            return form.read_text().format(bill // TIP_SHARE)
    """,
    "till/forms/tip.txt": "Tip: {}",
    "till/taxes.py": """
        from till.rates import TAX_PERCENT
        from till.routing import route

        @route
        def on_tax(bill):
            return bill * TAX_PERCENT // 100
    """,
    "tests/test_tips.py": """
        import pytest
        from till import ask

        @pytest.mark.spec("TIP-01")
        def test_tip():
            assert ask("/tip", 10) == "Tip: 2"
    """,
    "tests/test_taxes.py": """
        import pytest
        from till import ask

        @pytest.mark.spec("TAX-01")
        def test_tax():
            assert ask("/tax", 100) == 7
    """,
}
TAX_TEST = '\n@pytest.mark.spec("TAX-02")\ndef test_none():\n    assert ask("/tax", 0) == 0\n'
NEW_LINK = 'import pytest\n\n@pytest.mark.spec("TIP-01")\ndef test_more():\n    assert False\n'
WAIVER = """
[[tool.pytest-specgate.waivers]]
criterion = "TAX-09"
reason = "Later"
owner = "till"
ticket = "T-1"
expires = 2999-01-01
"""


def git(project, *words):
    return project.run("git", *IDENTITY, *words)


def commit(project):
    git(project, "add", "-A")
    assert git(project, "commit", "-qm", "Work").exit == 0


def append(project, name, text):
    path = project.root / name
    project.write({name: (path.read_text("utf-8") if path.exists() else "") + "\n" + text})


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("passed")).write(FILES)
    git(project, "init", "-qb", "main")
    run = project.pytest(*GATE)
    assert run.exit == 0, run.output
    commit(project)
    return project


@pytest.fixture
def stale(passed, project, monkeypatch, capsys):
    """Gives the features whose pages `check` refuses."""
    shutil.copytree(passed.root, project.root, dirs_exist_ok=True)
    monkeypatch.chdir(project.root)

    def refused():
        main(["check"])
        lines = capsys.readouterr().out.splitlines()
        return " ".join(line.split("/")[2] for line in lines if line.startswith("✗"))

    return refused


@pytest.mark.parametrize(
    ("file", "addition", "features"),
    [
        ("scripts/deploy.py", "print('going')", ""),
        ("till/forms/today.cache", "Tip: 3", ""),
        ("README.md", "# Till", ""),
        ("tests/test_other.py", "def test_other(): pass", ""),
        ("till/rates.py", "POSTAGE = 3", ""),
        ("pyproject.toml", WAIVER, ""),
        ("till/taxes.py", "def rounded(): pass", "taxes"),
        ("till/rates.py", "TAX_PERCENT = 8", "taxes"),
        ("tests/test_taxes.py", "# more to come", "taxes"),
        (TAX_SPEC, "More to come.", "taxes"),
        ("pyproject.toml", '[tool.pytest-specgate]\ncritical = ["taxes:*"]', "taxes"),
        ("till/forms/tip.txt", "Thanks!", "tips"),
        (".specs/features/tips/faults.toml", "format = 1", "tips"),
        ("tests/test_more.py", NEW_LINK, "tips"),
        ("till/taxes.py", "ROUTES.clear()", "taxes tips"),
        ("till/routing.py", "# both run this file", "taxes tips"),
        ("tests/conftest.py", "import os", "taxes tips"),
        ("pyproject.toml", "[tool.pytest-specgate]\nstrict = true", "taxes tips"),
    ],
)
def test_a_page_is_stale_just_when_its_own_inputs_change(stale, project, file, addition, features):
    append(project, file, addition)
    assert stale() == features


def test_branches_on_two_features_merge_and_stay_current(stale, project):
    git(project, "switch", "-qc", "tips")
    project.replace("till/tips.py", "@route", "# Rounded down.\n@route")
    project.pytest(*GATE, "--spec-base=main")
    commit(project)
    git(project, "switch", "-qc", "taxes", "main")
    append(project, TAX_SPEC, "2. **TAX-02**: WHEN the bill is 0 THEN the tax SHALL be 0")
    append(project, "tests/test_taxes.py", TAX_TEST)
    append(project, "till/taxes.py", "def unused(): pass")
    append(project, "pyproject.toml", WAIVER)
    project.pytest(*GATE, "--spec-base=main", "--spec-comment=comment.md")
    assert project.read(TIPS) == git(project, "show", f"main:{TIPS}").output
    commit(project)
    assert (git(project, "merge", "-q", "--no-edit", "tips").exit, stale()) == (0, "")
    comment = project.read("comment.md")
    assert comment.startswith(f"{MARKER}\n")
    assert "**Gained** (1)\n\n- **taxes:TAX-02**" in comment
    assert "adds a waiver for TAX-09" in comment


def test_a_rerun_resolves_a_conflict_and_keeps_no_copy(stale, project):
    quick = ("--spec-coverage", "--spec-sensor=off")
    for branch, file in (("one", "till/tips.py"), ("two", "tests/test_tips.py")):
        git(project, "switch", "-qc", branch, "main")
        append(project, file, f"# {branch}")
        project.pytest(*quick, "--spec-feature=tips")
        commit(project)
    assert "CONFLICT" in git(project, "merge", "one").output
    assert stale() == "tips"
    assert project.pytest(*GATE).exit == 0
    assert (stale(), list(project.root.rglob("*.previous*"))) == ("", [])
