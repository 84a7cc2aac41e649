"""Adds the hook and the skill to each coding agent's files."""

import json
import re
import shlex
import sys
import sysconfig
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from pytest_specgate.commands.hook.agents import AGENTS, Agent
from pytest_specgate.commands.init.plan import Updates, with_line_ends_of
from pytest_specgate.git.repository import Repository
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.text import line_of

_SIGNS = {
    "claude": (".claude", "CLAUDE.md"),
    "codex": (".codex",),
    "cursor": (".cursor", ".cursorrules"),
    "kiro": (".kiro",),
}
_SKILL_FOLDERS = {"claude": ".claude", "codex": ".agents", "cursor": ".agents", "kiro": ".kiro"}
_BIN_SETTING = "specgate.bin"
_USUAL_BIN = ".venv/bin"
_ROOTDIR = re.compile(r"""--rootdir[= ](?:"([^"]*)"|([^\s']+))""")


def find_agents(plan: Updates) -> list[str]:
    return [
        name
        for name, signs in _SIGNS.items()
        if any((folder / sign).exists() for sign in signs for folder in (plan.top, plan.root))
    ]


def plan_agents(plan: Updates, names: Sequence[str]) -> None:
    for name in names:
        _plan_hook(plan, AGENTS[name])
    for folder in dict.fromkeys(_SKILL_FOLDERS[name] for name in names):
        _plan_skill(plan, f"{folder}/skills/specgate/SKILL.md")
    if names:
        _plan_way_to_environment(plan)


def _command(agent: Agent, folder: str) -> str:
    """An agent's PATH often lacks the project's environment, whose place differs by machine."""
    rootdir = f'"{folder}"' if " " in folder else folder
    hook = f"pytest-specgate hook --agent={agent.name} --rootdir={rootdir}"
    if sys.platform == "win32":
        return hook
    usual = shlex.quote(str(Path(folder, _USUAL_BIN)))
    script = (
        f"bin=$(git rev-parse --show-toplevel || pwd)/{usual}; "
        f'PATH="$bin:$(git config {_BIN_SETTING} || echo "$bin"):$PATH" {hook}'
    )
    return f"sh -c {shlex.quote(script)}"


def _plan_way_to_environment(plan: Updates) -> None:
    scripts = Path(sysconfig.get_path("scripts"))
    if scripts.resolve() == (plan.root / _USUAL_BIN).resolve():
        return
    if sys.platform == "win32" or not (plan.top / ".git").exists():
        plan.notes.append(f"Start the agent with {scripts} on its PATH, or the hook cannot run.")
    elif Repository(plan.top).setting(_BIN_SETTING) != str(scripts):
        plan.git_settings[_BIN_SETTING] = str(scripts)


def _plan_hook(plan: Updates, agent: Agent) -> None:
    old = plan.read(agent.hooks_file) or ""
    document = _parse(old, agent.hooks_file)
    try:
        added = [_add_hook(document, agent, event, plan.folder) for event in _events(agent)]
    except (AttributeError, TypeError, KeyError) as error:
        line = line_of(old, old.find('"hooks"'))
        message = f"does not hold hooks in the shape that {agent.name} reads"
        raise InputError(message, agent.hooks_file, line) from error
    if not any(added):
        return
    indent = re.search(r"(?m)^[ \t]+", old)
    text = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False)
    plan.put(agent.hooks_file, with_line_ends_of(old, f"{text}\n"))
    if agent.name == "codex":
        plan.notes.append("Codex runs a new hook only once you have trusted it, under /hooks.")


def _events(agent: Agent) -> tuple[str, str]:
    return ("sessionStart", "stop") if agent.name == "cursor" else ("SessionStart", "Stop")


def _add_hook(document: Any, agent: Agent, event: str, folder: str) -> bool:
    """False if the event has our hook already, with whatever options the user gave it."""
    action = {"type": "command", "command": _command(agent, folder)}
    entry: dict[str, Any]
    if agent.name == "kiro":
        document.setdefault("version", "v1")
        entries = document.setdefault("hooks", [])
        present = [each["action"] for each in entries if each["trigger"] == event]
        name = f"specgate {event} in {folder}"
        entry = {"name": name, "trigger": event, "action": action, "timeout": agent.seconds}
    elif agent.name == "cursor":
        document.setdefault("version", 1)
        present = entries = document.setdefault("hooks", {}).setdefault(event, [])
        entry = {"command": action["command"], "timeout": agent.seconds}
    else:
        entries = document.setdefault("hooks", {}).setdefault(event, [])
        present = [hook for group in entries for hook in group["hooks"]]
        entry = {"hooks": [{**action, "timeout": agent.seconds}]}
    if any(_is_hook_for(each.get("command", ""), folder) for each in present):
        return False
    entries.append(entry)
    return True


def _is_hook_for(command: str, folder: str) -> bool:
    named = _ROOTDIR.search(command)
    rootdir = (named[1] or named[2] or ".") if named else "."
    return "specgate hook" in command and Path(rootdir) == Path(folder)


def _parse(text: str, file: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = {}
        for key, value in pairs:
            if key in members:
                line = line_of(text, text.rfind(f'"{key}"'))
                raise InputError(f"has the key {key!r} twice, and one would be lost", file, line)
            members[key] = value
        return members

    try:
        content = text.removeprefix("\N{BYTE ORDER MARK}").rstrip()
        return json.loads(content or "{}", object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", file, error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot be read as JSON: {error}", file) from error


def _plan_skill(plan: Updates, file: str) -> None:
    skill = (files(__package__) / "specgate" / "SKILL.md").read_text("utf-8")
    old = plan.read(file)
    if old is None:
        plan.put(file, skill, "the skill, which teaches the agent to link, challenge and mend")
    elif old.splitlines() != skill.splitlines():
        plan.notes.append(f"{file} differs from this release's. To renew it, delete it and rerun.")
