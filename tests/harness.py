"""Small real projects in a temp folder, and real runs of pytest and the command on them."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

REPOSITORY = Path(__file__).resolve().parents[1]
FIXTURES = REPOSITORY / "fixtures"
# What the outer run or a CI service sets must not steer the run under test.
INHERITED = ("PYTEST_", "GITHUB_", "COV_CORE_", "COVERAGE_", "FORCE_COLOR", "NO_COLOR")


@dataclass
class Run:
    exit: int
    output: str
    report: dict | None = None

    @property
    def verdict(self):
        assert self.report, self.output
        return self.report["verdict"]

    @property
    def statuses(self):
        """By criterion ID, with the feature in front where there are several."""
        assert self.report, self.output
        features = self.report["features"]
        return {
            f"{feature['name']}:{each['id']}" if len(features) > 1 else each["id"]: each["status"]
            for feature in features
            for each in feature["criteria"]
        }

    def findings(self, rule=None, **fields):
        assert self.report, self.output
        wanted = {**fields, "rule": rule} if rule else fields
        return [f for f in self.report["findings"] if wanted.items() <= f.items()]


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dedent(text).removeprefix("\n"), "utf-8")
        return self

    def copy_fixture(self, name):
        caches = shutil.ignore_patterns("__pycache__", ".pytest_cache")
        shutil.copytree(FIXTURES / name, self.root, dirs_exist_ok=True, ignore=caches)
        return self

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def replace(self, name, old, new):
        text = self.read(name)
        assert old in text
        (self.root / name).write_text(text.replace(old, new), "utf-8")
        return self

    def environment(self, env=None):
        kept = {name: value for name, value in os.environ.items() if not name.startswith(INHERITED)}
        return {**kept, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **(env or {})}

    def run(self, *command, env=None, stdin=""):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.root,
            env=self.environment(env),
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )
        return Run(done.returncode, done.stdout)

    def git(self, *words):
        """Runs git in the project, whatever the user's own configuration says."""
        env = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        author = ("-c", "user.name=tester", "-c", "user.email=tester@example.org")
        done = self.run("git", *author, *words, env=env)
        assert done.exit == 0, done.output
        return done.output.strip()

    def commit_as_main(self):
        """Commits the project as `main`, and goes on to a branch."""
        self.git("init", "-qb", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "base")
        self.git("switch", "-qc", "change")

    def pytest(self, *args, plugins=(), env=None):
        """Only our plugin and those named are loaded, which keeps each run quick."""
        loads = " ".join(f"-p {name}" for name in ("specgate", *plugins))
        env = {"PYTEST_ADDOPTS": loads, **(env or {})}
        return self.run(sys.executable, "-m", "pytest", *args, env=env)

    def gate(self, *args, plugins=(), env=None):
        """A pytest run with its JSON report; `--spec-coverage` when no argument is given."""
        path = self.root.parent / f"{self.root.name}-report.json"
        path.unlink(missing_ok=True)
        args = args or ("--spec-coverage",)
        run = self.pytest(*args, f"--spec-json={path}", plugins=plugins, env=env)
        assert "INTERNALERROR" not in run.output, run.output
        run.report = json.loads(path.read_text("utf-8")) if path.exists() else None
        return run

    def command(self, *args, env=None, stdin=""):
        env = {"PYTEST_ADDOPTS": "-p specgate", **(env or {})}
        return self.run(sys.executable, "-m", "pytest_specgate", *args, env=env, stdin=stdin)
