"""`pytest-specgate init`, in scratch projects."""

import io
import json
import os
import shutil
import sys
from types import SimpleNamespace

import pytest
import yaml

from harness import Project, Run
from kiosk import FILES, SPEC
from pytest_specgate.commands import main
from pytest_specgate.commands.init import installing
from specgate_analyzers.core.settings_file import read_settings

SOURCE = "git+https://git.example.org/tools/pytest-specgate.git@0a1b2c3"
WORKFLOW = ".github/workflows/specgate.yml"
PIPELINE = ".gitlab-ci.yml"
CLAUDE = ".claude/settings.json"
EVERY_AGENT = [f"--agent={name}" for name in ("claude", "codex", "cursor", "kiro")]

needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.fixture
def init(monkeypatch, capsys):
    """Runs it in this process, as if pytest-specgate were installed from `origin`."""

    def run(project, *words, typed="", origin=None):
        installed = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
        monkeypatch.setattr(installing, "distribution", lambda _: installed)
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        monkeypatch.chdir(project.root)
        status = main(["init", *words])
        return Run(status, "".join(capsys.readouterr()))

    return run


def contents(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def test_it_finds_what_is_in_use_shows_its_plan_and_changes_nothing_when_run_again(kiosk, init):
    kiosk.write({"CLAUDE.md": "", ".codex/config.toml": "", ".cursorrules": "", ".kiro/x": ""})
    kiosk.commit_as_main()
    kiosk.git("remote", "add", "origin", "git@github.example.org:town/kiosk.git")
    before = contents(kiosk)

    assert '+challenge = ["*"]' in init(kiosk, "--dry-run").output
    assert [init(kiosk, typed=answer).exit for answer in ("n\n", "")] == [1, 1]
    assert contents(kiosk) == before

    run = init(kiosk, typed="y\nn\n")
    written = kiosk.git("ls-files", "--others", "--modified").split()
    assert set(written) == {
        "pyproject.toml",
        WORKFLOW,
        CLAUDE,
        ".codex/hooks.json",
        ".cursor/hooks.json",
        ".kiro/hooks/specgate.json",
        *(f"{home}/skills/specgate/SKILL.md" for home in (".claude", ".agents", ".kiro")),
    }
    assert [file for file in written if f" {file}\n" not in run.output] == []
    assert [file for file in written if sys.prefix in kiosk.read(file)] == []
    assert read_settings(kiosk.root).challenge == ("*",)

    after = contents(kiosk)
    assert "Nothing to change" in init(kiosk, "--yes").output
    assert contents(kiosk) == after


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "# ours\n[tool.ruff]  # lint",
            "# ours\n[tool.ruff]  # lint\n\n[tool.pytest-specgate]\n@\n",
        ),
        (
            "[tool.'pytest-specgate'] # gate\r\nstrict = true # why\r\n[tool.x]\r\n",
            "[tool.'pytest-specgate'] # gate\r\n@\r\nstrict = true # why\r\n[tool.x]\r\n",
        ),
        (
            "[tool.pytest-specgate.severity]\nstub = 'off'\n",
            "[tool.pytest-specgate.severity]\nstub = 'off'\n\n[tool.pytest-specgate]\n@\n",
        ),
        ("[tool.pytest-specgate]\nchallenge = []\n", None),
        ("[tool]\npytest-specgate = { strict = true }\n", None),
        ("note = '''\n[tool.pytest-specgate]\n'''\n", None),
    ],
)
def test_settings_are_only_added(kiosk, init, old, new):
    path = kiosk.root / "pyproject.toml"
    path.write_bytes(old.encode())
    kiosk.write({"pytest.ini": "[pytest]\n"})
    run = init(kiosk, "--yes")
    line = 'challenge = ["*"]  # each criterion\'s tests must catch faults written for it'
    assert (run.exit, path.read_bytes().decode()) == (0, (new or old).replace("@", line))
    assert ("Add this to it yourself" in run.output) == (new is None and "challenge" not in old)


def test_specs_in_an_unusual_place_get_paths(project, init):
    spec = FILES[SPEC]
    project.write({"README.md": spec, "docs/features.md": "# What it does\n\nTickets.\n"})
    assert "no spec found" in init(project, "--yes").output

    project.write({"docs/specs/kiosk/spec.md": spec, "docs/specs/kiosk/design.md": "# Design\n"})
    assert init(project, "--yes").exit == 0
    assert read_settings(project.root).paths == ("docs/specs",)
    assert "already sets `paths`" in init(project, "--spec-path=README.md").output


def test_other_hooks_jobs_and_an_edited_skill_stay(kiosk, init):
    theirs = {"hooks": [{"type": "command", "command": "make señal"}]}
    own = {"hooks": [{"type": "command", "command": "uv run pytest-specgate hook --timeout=90"}]}
    settings = {"model": "x", "hooks": {"SessionStart": [theirs], "Stop": [own]}}
    pipeline = "# ours\nstages: [.pre, check]\nlint:\n  script: !reference [.a, script]"
    skill = ".claude/skills/specgate/SKILL.md"
    kiosk.write({CLAUDE: json.dumps(settings, indent=4), PIPELINE: pipeline, skill: "Mine."})
    kiosk.write({".github/workflows/all.yml": "run: pytest --spec-coverage"})
    assert init(kiosk, "--yes").exit == 0

    merged = json.loads(kiosk.read(CLAUDE))
    assert "specgate hook" in merged["hooks"]["SessionStart"].pop()["hooks"][0]["command"]
    assert merged == settings
    assert kiosk.read(CLAUDE).startswith('{\n    "model"')
    assert kiosk.read(PIPELINE).startswith(f'{pipeline}\n\nspecgate:\n  stage: "check"\n')
    assert (kiosk.read(skill), (kiosk.root / WORKFLOW).exists()) == ("Mine.", False)


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        (CLAUDE, b'{\n"a": 1,\n// why\n}', ":3: is not JSON"),
        (CLAUDE, b'{"a": 1,\n"a": 2}', ":2: has the key 'a' twice"),
        (CLAUDE, b'{\n"hooks": {"Stop": "make"}}', ":2: does not hold hooks"),
        (CLAUDE, b'{\n"a": "\xe9"}', ":2: is not UTF-8"),
        (".cursor/hooks.json", b"[]", ":1: does not hold hooks"),
        (".kiro/hooks/specgate.json", b'{"hooks": {}}', ":1: does not hold hooks"),
        (PIPELINE, b"a: 1\nb: c: d\n", ":2: is not YAML"),
        (PIPELINE, b"a: 1\nspecgate: {script: make}\n", ":2: has a job specgate"),
        ("pyproject.toml", b"a = 1\nb = \n", "line 2"),
    ],
)
def test_a_damaged_file_is_refused_and_nothing_is_written(kiosk, init, file, content, said):
    (kiosk.write({file: ""}).root / file).write_bytes(content)
    before = contents(kiosk)
    run = init(kiosk, "--yes", *EVERY_AGENT)
    assert (run.exit, contents(kiosk)) == (4, before)
    assert file in run.output
    assert said in run.output


@needs_sh
def test_nothing_is_written_through_a_link_out_of_the_project(kiosk, init, tmp_path):
    shared = Project(tmp_path / "shared")
    (kiosk.root / ".claude").symlink_to(shared.root)
    assert "links to outside the project" in init(kiosk, "--yes").output
    assert contents(shared) == {}


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://me:secret@git.example.org/tools/pytest-specgate.git?key=secret", SOURCE),
        (
            "ssh://git@git.example.org/tools/pytest-specgate.git",
            SOURCE.replace("https://", "ssh://git@"),
        ),
        ("file:///home/me/pytest-specgate", installing.UNKNOWN_SOURCE),
    ],
)
def test_ci_installs_from_where_this_copy_came(kiosk, init, url, source):
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "0a1b2c3"}}
    run = init(kiosk, "--yes", "--ci=github", origin=origin)
    assert f'pip install "pytest-specgate @ {source}"\n' in kiosk.read(WORKFLOW)
    assert "secret" not in run.output


def test_an_unknown_source_is_said_and_can_be_filled_in_later(kiosk, init):
    assert "--install-from" in init(kiosk, "--yes", "--ci=github").output
    for bad in ("pytest-specgate", "https://me:secret@example.org/x", "https://example.org/$(id)"):
        assert init(kiosk, "--yes", f"--install-from={bad}").exit == 4
    unfilled = kiosk.read(WORKFLOW)
    assert "FAILS" not in init(kiosk, "--yes", f"--install-from={SOURCE}").output
    assert kiosk.read(WORKFLOW) == unfilled.replace(installing.UNKNOWN_SOURCE, SOURCE)


@pytest.mark.parametrize(
    ("files", "last"),
    [
        (
            {"requirements.txt": "", "requirements-dev.txt": ""},
            "-r requirements.txt -r requirements-dev.txt",
        ),
        (
            {"pyproject.toml": "[project.optional-dependencies]\ntest = []\ndocs = []"},
            '-e ".[test]"',
        ),
        ({"pyproject.toml": "[project]\n[dependency-groups]\ndev = []"}, "-e . --group dev"),
        ({"uv.lock": ""}, "--system -r -"),
    ],
)
def test_ci_installs_the_project_as_its_files_say(kiosk, init, files, last):
    init(kiosk.write(files), "--yes", "--ci=gitlab")
    assert yaml.safe_load(kiosk.read(PIPELINE))["specgate"]["script"][-2].endswith(
        f"install {last}"
    )


@pytest.fixture
def packages(project, init):
    """Two projects in one repository, each set up by itself."""
    project.git("init", "-q")
    for folder in ("ticket desk", "apps/web"):
        package = Project(project.root / folder).write(FILES)
        assert init(package, "--yes", "--ci=github", *EVERY_AGENT).exit == 0
        assert "Nothing to change" in init(package, "--yes").output
    return project


@needs_sh
def test_each_written_hook_runs_from_any_folder_without_the_environment_on_path(packages):
    hooks = json.loads(packages.read(CLAUDE))["hooks"]["Stop"]
    desk, web = (each["hooks"][0]["command"] for each in hooks)
    assert "--rootdir=apps/web" in web
    packages.commit_as_main()
    packages.replace("ticket desk/tests/test_kiosk.py", "== 150", "is not None")
    path = os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath])
    env = {"PATH": path, "PYTEST_ADDOPTS": "-p specgate --spec-sensor=off"}
    run = Project(packages.root / "apps").run("sh", "-c", desk, env=env, stdin="{}")
    answer = json.loads(run.output.splitlines()[-1])
    assert answer["decision"] == "block"
    assert "TIX-01" in answer["reason"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_written_workflows_pass_actionlint(packages, init):
    packages.write({"pytest.ini": "[pytest]\n", SPEC: FILES[SPEC], "uv.lock": ""})
    assert init(packages, "--yes").exit == 0
    assert len(list(packages.root.glob(".github/workflows/*"))) == 3
    assert packages.run("actionlint") == Run(0, "")


def test_with_a_baseline_the_gate_accepts_todays_gaps(kiosk):
    assert kiosk.command("init", "--yes", "--baseline").exit == 0
    run = kiosk.gate()
    assert run.verdict == "RISK-ACCEPTED"
    assert len(run.findings("criterion-unchallenged", waived_by="baseline")) == 2
