"""The recipes of docs/ci.md."""

import re
import shutil

import pytest
import yaml

from harness import REPOSITORY

PAGE = (REPOSITORY / "docs" / "ci.md").read_text("utf-8")
RECIPES = re.findall(r"(?s)```yaml\n(.*?)```", PAGE)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflows_pass_actionlint(project):
    """With the Action as a local one, so that its inputs and metadata are checked too."""
    workflows = [text for text in RECIPES if text.startswith("name: ")]
    for number, text in enumerate(workflows):
        local = text.replace("OWNER/pytest-specgate@COMMIT", "./gate")
        project.write({f".github/workflows/{number}.yml": local})
    project.write({"gate/action.yml": (REPOSITORY / "action.yml").read_text("utf-8")})
    project.git("init", "-q")
    run = project.run("actionlint")
    assert (len(workflows), run.exit, run.output) == (3, 0, "")


def test_the_gitlab_recipe_is_the_job_that_init_writes(kiosk):
    kiosk.write({"requirements-dev.txt": ""})
    source = "git+https://HOST/OWNER/pytest-specgate.git@COMMIT"
    kiosk.command("init", "--yes", "--ci=gitlab", f"--install-from={source}")
    assert re.sub(r"python:3\.\d+", "python:3.13", kiosk.read(".gitlab-ci.yml")) in RECIPES


def test_a_plain_pre_commit_install_installs_the_stage_of_our_hook():
    recipe = yaml.safe_load(RECIPES[-1])
    [hook] = recipe["repos"][0]["hooks"]
    assert set(hook["stages"]) <= set(recipe["default_install_hook_types"])


def test_every_option_in_a_recipe_exists(project):
    known = set(re.findall(r"--spec-[a-z-]+", project.pytest("--help").output))
    assert set(re.findall(r"--spec-[a-z-]+", PAGE)) - known == set()
