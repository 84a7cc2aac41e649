"""The recipes of docs/ci.md."""

import re
import shutil

import pytest

from harness import REPOSITORY

PAGE = (REPOSITORY / "docs" / "ci.md").read_text("utf-8")
WORKFLOWS = re.findall(r"(?s)```yaml\n(name: .*?)```", PAGE)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflows_pass_actionlint(project):
    files = {f"{number}.yml": text for number, text in enumerate(WORKFLOWS)}
    run = project.write(files).run("actionlint", *files)
    assert (len(files), run.exit, run.output) == (3, 0, "")


def test_every_option_in_a_recipe_exists(project):
    known = set(re.findall(r"--spec-[a-z-]+", project.pytest("--help").output))
    assert set(re.findall(r"--spec-[a-z-]+", PAGE)) - known == set()
