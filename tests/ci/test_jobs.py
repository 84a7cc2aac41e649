"""The steps of the Action and of the jobs that `init` writes, on clones of a local repository."""

import json
import os
import re
import shutil
import sys
import sysconfig

import pytest
import yaml

from harness import REPOSITORY, Project, Run
from kiosk import FILES

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_bytes())
TESTS = "desk/tests/test_kiosk.py"
OLD_TEST = "desk/tests/test_adult.py"
MACHINE = {
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    "PYTEST_ADDOPTS": "-p specgate",
}


@pytest.fixture
def origin(project):
    """A branch that weakens a test, merged into a main that has since deleted another."""
    Project(project.root / "desk").write(FILES)
    project.write({OLD_TEST: "from kiosk import fare\ndef test_adult(): assert fare(30) == 400\n"})
    project.commit_as_main()
    project.replace(TESTS, "== 150", "is not None").git("commit", "-qam", "weaken")
    project.git("switch", "-q", "main")
    project.git("rm", "-q", OLD_TEST)
    project.git("commit", "-qm", "delete")
    project.git("switch", "-qc", "merged")
    project.git("merge", "-q", "--no-edit", "change")
    return project


class Runner:
    """Does for a list of steps what GitHub's runner does, as far as ours need it."""

    def __init__(self, origin, host):
        self.origin, self.host, self.caches, self.runs = origin, host, {}, 0

    def run(self, steps, event, context, *clone_options):
        self.runs += 1
        self.temp = Project(self.origin.root.parent / f"run-{self.runs}")
        self.temp.git("clone", "-q", *clone_options, self.origin.root.as_uri(), "work")
        self.work = self.temp.root / "work"
        self.context = {
            "github.token": "job-token",
            "github.run_id": str(self.runs),
            "github.base_ref": "main" if event.startswith("pull_request") else "",
            "steps.cache.outcome": "success",
            **context,
        }
        self.variables = {
            **MACHINE,
            **self.host.github,
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(REPOSITORY),
            "GITHUB_EVENT_NAME": event,
            "GITHUB_BASE_REF": self.context["github.base_ref"],
            "RUNNER_TEMP": str(self.temp.root),
        }
        if event == "merge_group":
            self.variables["GITHUB_REF"] = "refs/heads/gh-readonly-queue/main/pr-7"
        job = Run(0, "")
        for step in steps:
            if self.is_due(step.get("if", ""), job):
                done = self.use_cache(step) if "uses" in step else self.run_script(step)
                job = Run(job.exit or done.exit, job.output + done.output)
        return job

    def is_due(self, condition, job):
        compared = re.findall(r"(\S+) == '(\w+)'", condition)
        holds = all(self.context[name] == value for name, value in compared)
        return holds and ("!cancelled()" in condition or not job.exit)

    def expand(self, text):
        def value(term):
            if call := re.fullmatch(r"format\('(.*)', (.*)\)", term):
                return call[1].format(value(call[2]))
            return self.context.get(term, "")

        def first(found):
            return next(filter(None, map(value, found[1].split(" || "))), "")

        return re.sub(r"\$\{\{ (.*?) }}", first, text)

    def run_script(self, step):
        assert "${{" not in step["run"], "text that is pasted into a script is run by the shell"
        own = {name: self.expand(text) for name, text in step.get("env", {}).items()}
        folder = Project(self.work / self.expand(step.get("working-directory", "desk")))
        return folder.run("bash", "-eo", "pipefail", "-c", step["run"], env=self.variables | own)

    def use_cache(self, step):
        given = {name: self.expand(text) for name, text in step["with"].items()}
        path = self.work / given["path"]
        if step["uses"].startswith("actions/cache/restore@"):
            self.context["steps.cache.outputs.cache-primary-key"] = given["key"]
            if keys := [key for key in self.caches if key.startswith(given["restore-keys"])]:
                shutil.copytree(self.caches[keys[-1]], path)
        elif path.exists():
            self.caches.setdefault(given["key"], shutil.copytree(path, self.temp.root / "saved"))
        return Run(0, "")

    def run_action(self, event, context=(), *clone_options, **given):
        inputs = {name: each["default"] for name, each in ACTION["inputs"].items()}
        inputs |= {"working-directory": "desk", "token": "job-token", **given}
        named = {f"inputs.{name}": value for name, value in inputs.items()}
        return self.run(ACTION["runs"]["steps"], event, named | dict(context), *clone_options)


def blames_only_the_branch(output):
    return "assertion-weakened" in output and "test-deleted" not in output


def test_the_action_fails_a_pull_request_then_passes_its_mend_from_the_cache(origin, host):
    runner = Runner(origin, host)
    hostile = "--spec-json=$(touch ran) `touch ran`.json"
    job = runner.run_action("pull_request", {}, "--depth=1", args=f"\n {hostile}\n")
    assert job.exit == 1, job.output
    assert blames_only_the_branch(job.output)
    assert re.search(r"(?m)^::error .*file=desk/", job.output)
    assert not (runner.work / "desk" / "ran").exists()
    report = json.loads((runner.work / "desk" / hostile.partition("=")[2]).read_bytes())
    assert report["verdict"] == "FAIL"
    assert ["FAIL" in text for text in host.texts] == [True]

    origin.replace(TESTS, "is not None", "== 150").git("commit", "-qam", "mend")
    job = runner.run_action("pull_request")
    assert job.exit == 0, job.output
    assert ["PASS" in text for text in host.texts] == [True]
    assert "from the cache" in job.output


def test_the_action_in_a_merge_queue_from_a_fork_and_without_a_verdict(origin, host):
    runner, quick = Runner(origin, host), "--spec-sensor=off"
    queue = {"github.event.merge_group.base_sha": origin.git("rev-parse", "main")}
    assert blames_only_the_branch(runner.run_action("merge_group", queue, args=quick).output)

    job = runner.run_action("pull_request_target", comment="false")
    assert (job.exit, job.output.startswith("::error::Run the gate on pull_request")) == (1, True)

    origin.replace(TESTS, "is not None", "== 150").git("commit", "-qam", "mend")
    job = runner.run_action("pull_request", token="fork-token", args=quick)
    assert (job.exit, host.comments) == (0, [])
    assert "WARNING: no comment is posted" in job.output

    assert runner.run_action("pull_request", base="no-such-branch").exit == 4
    assert ["no verdict" in text for text in host.texts] == [True]


def written(origin, service, file):
    desk = Project(origin.root / "desk")
    assert desk.command("init", "--yes", f"--ci={service}").exit == 0
    return yaml.safe_load(origin.read(file))


def test_the_written_workflow(origin, host):
    workflow = written(origin, "github", ".github/workflows/specgate-desk.yml")
    [job] = workflow["jobs"].values()
    assert job["defaults"]["run"]["working-directory"] == "desk"
    runner = Runner(origin, host)
    after_installing = job["steps"][3:]
    done = runner.run(after_installing, "pull_request", {})
    assert (done.exit, len(runner.caches)) == (1, 1)
    assert blames_only_the_branch(done.output)
    assert ["FAIL" in text for text in host.texts] == [True]


@pytest.mark.parametrize("checked_out", ["change", "merged"])
def test_the_written_gitlab_job_in_both_kinds_of_pipeline(origin, host, checked_out):
    job = written(origin, "gitlab", ".gitlab-ci.yml")["specgate-desk"]
    origin.git("checkout", "-qf", checked_out)
    target = origin.git("rev-parse", "main") if checked_out == "merged" else ""
    variables = {
        **MACHINE,
        **host.gitlab,
        "PYTEST_ADDOPTS": "-p specgate --spec-sensor=off",
        "CI_PROJECT_DIR": str(origin.root),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.git("merge-base", "main", "change"),
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target,
        "SPECGATE_TOKEN": "member-token",
    }
    script = "\n".join(line for line in job["script"] if not line.startswith("pip install"))
    done = origin.run("sh", "-ec", script, env=variables)
    assert (done.exit, blames_only_the_branch(done.output)) == (1, True)
    assert origin.run("sh", "-ec", "\n".join(job["after_script"]), env=variables).exit == 0
    assert ["FAIL" in text for text in host.texts] == [True]
    kept = [
        *job["artifacts"]["paths"],
        job["artifacts"]["reports"]["junit"],
        *job["cache"]["paths"],
    ]
    assert [path for path in kept if not (origin.root / path).exists()] == []
