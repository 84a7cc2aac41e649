"""What each coding agent sends to a hook, and what it takes as an answer."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_CHARACTERS = 9000  # Claude Code takes 10,000, and we know of no agent that takes fewer


@dataclass(frozen=True)
class Agent:
    name: str
    hooks_file: str  # from the top of the repository
    seconds: int  # that it waits for a hook


AGENTS = {
    "claude": Agent("claude", ".claude/settings.json", 600),
    "codex": Agent("codex", ".codex/hooks.json", 600),
    "cursor": Agent("cursor", ".cursor/hooks.json", 600),
    "kiro": Agent("kiro", ".kiro/hooks/specgate.json", 60),
}


@dataclass(frozen=True)
class Event:
    agent: Agent
    is_start: bool
    session: str
    folder: Path
    stop: str  # names this one stop, where the agent may run the hook twice for it
    rounds: int  # at least so often has it been sent back
    was_aborted: bool


@dataclass(frozen=True)
class Answer:
    to_agent: str = ""  # sends it back to work
    to_person: str = ""


def read_event(content: bytes, agent: Agent) -> Event:
    """Input that is missing or damaged is taken for a stop, which is then judged."""
    fields: Mapping[str, Any] = {}
    with suppress(ValueError, RecursionError):
        if isinstance(sent := json.loads(content), dict):
            fields = sent
    # Cursor also runs the hooks that are meant for Claude Code, with input of its own.
    if "cursor_version" in fields or "loop_count" in fields:
        agent = AGENTS["cursor"]
    roots = fields.get("workspace_roots")
    named = [fields.get("cwd"), *(roots if isinstance(roots, list) else ())]
    folders = (Path(each) for each in named if isinstance(each, str) and each)
    loops = fields.get("loop_count")
    return Event(
        agent=agent,
        is_start=str(fields.get("hook_event_name")).lower() in ("sessionstart", "agentspawn"),
        session=str(fields.get("conversation_id") or fields.get("session_id") or ""),
        folder=next((each for each in folders if each.is_dir()), Path.cwd()),
        stop=f"{fields['generation_id']} {loops}" if "generation_id" in fields else "",
        rounds=loops if isinstance(loops, int) else int(fields.get("stop_hook_active") is True),
        was_aborted=fields.get("status") in ("aborted", "error"),
    )


def as_output(answer: Answer, agent: Agent) -> str:
    """For standard output. Cursor has no way to show the person a message."""
    if answer.to_agent and agent.name == "cursor":
        return json.dumps({"followup_message": answer.to_agent})
    if answer.to_agent:
        return json.dumps({"decision": "block", "reason": answer.to_agent})
    if answer.to_person and agent.name != "cursor":
        return json.dumps({"systemMessage": answer.to_person})
    return ""
