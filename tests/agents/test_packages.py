"""The skill, and its copies in the Claude Code plugin and the spec-kit extension."""

import json
import re
import sys

import pytest
import yaml

from harness import REPOSITORY
from pytest_specgate import __version__

SKILL = (REPOSITORY / "pytest_specgate/commands/init/specgate/SKILL.md").read_text("utf-8")
PLUGIN = REPOSITORY / "integrations" / "claude-code"
EXTENSION = REPOSITORY / "integrations" / "spec-kit"


def test_the_plugin_in_the_marketplace_has_the_skill_of_this_release():
    [entry] = json.loads((REPOSITORY / ".claude-plugin/marketplace.json").read_bytes())["plugins"]
    plugin = REPOSITORY / entry["source"]
    manifest = json.loads((plugin / ".claude-plugin/plugin.json").read_bytes())
    assert (manifest["name"], manifest["version"]) == (entry["name"], __version__)
    assert (plugin / "skills/specgate/SKILL.md").read_text("utf-8") == SKILL


def test_the_extension_runs_the_skill_of_this_release_after_implementing():
    manifest = yaml.safe_load((EXTENSION / "extension.yml").read_bytes())
    [command] = manifest["provides"]["commands"]
    assert manifest["extension"]["version"] == __version__
    assert manifest["hooks"]["after_implement"]["command"] == command["name"]
    # spec-kit names its commands itself.
    assert (EXTENSION / command["file"]).read_text("utf-8") == SKILL.replace("name: specgate\n", "")


def test_the_skill_names_only_commands_and_options_of_the_reference():
    reference = (REPOSITORY / "docs" / "reference.md").read_text("utf-8")
    named = set(re.findall(r"(?<=`pytest-specgate )\w+|(?<= )--[\w-]+", SKILL))
    assert {"link", "challenge", "--apply", "--spec-changed"} <= named
    assert [word for word in named if f"`{word}" not in reference] == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_plugins_hook_runs_once_and_only_in_projects_with_the_gate(project):
    hooks = json.loads((PLUGIN / "hooks" / "hooks.json").read_bytes())["hooks"]
    assert hooks["SessionStart"] == hooks["Stop"]
    env = {"CLAUDE_PLUGIN_ROOT": str(PLUGIN), "CLAUDE_PROJECT_DIR": str(project.root)}
    project.write({".venv/bin/pytest-specgate": '#!/bin/sh\necho "$@" "$(cat)"\n'})
    (project.root / ".venv/bin/pytest-specgate").chmod(0o755)

    def stop():
        run = project.run("sh", "-c", hooks["Stop"][0]["hooks"][0]["command"], env=env, stdin="{}")
        assert run.exit == 0
        return run.output.strip()

    assert stop() == ""
    project.write({"pyproject.toml": "[tool.pytest-specgate]\n"}).commit_as_main()
    assert stop() == "hook --rootdir=./ {}"
    project.write({"pyproject.toml": ""})
    assert stop() == "hook --rootdir=./ {}"
    project.write({".claude/settings.json": '"pytest-specgate hook"'})
    assert stop() == ""
