"""`pytest-specgate hook`: keeps a coding agent from stopping while its change has a gap.

It always exits with 0, as agents take other statuses for all kinds of things. When nothing has
changed it imports neither pytest nor the gate.
"""

import argparse
import sys

from pytest_specgate.commands.arguments import add_pytest_arguments
from pytest_specgate.commands.hook.agents import AGENTS, Answer, Event, as_output, read_event
from pytest_specgate.commands.hook.memory import Memory, Notebook
from pytest_specgate.git.snapshots import Snapshots
from specgate_analyzers.core.repository import repository_top

_SHARE_OF_TIME = 0.85  # of what the agent allows, so that it always gets an answer
_CALLS_US = b"specgate hook"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", choices=AGENTS, default="claude", help="whose protocol to speak (claude)")
    add("--timeout", type=float, metavar="SECONDS", help="how long the agent waits for a hook")
    add_pytest_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    content = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    event = read_event(content, AGENTS[arguments.agent])
    try:
        answer = _answer(event, arguments)
    except Exception as error:  # whatever it is, the agent must neither pass nor be trapped
        answer = _after_own_failure(event, error)
    if answer.to_person:
        print(answer.to_person, file=sys.stderr)
    if output := as_output(answer, event.agent):
        print(output)
    return 0


def _answer(event: Event, arguments: argparse.Namespace) -> Answer:
    # The agent may have changed its folder, so --rootdir counts from the top of the repository.
    top = repository_top(event.folder.resolve())
    project = top / arguments.rootdir if arguments.rootdir else event.folder
    git = Snapshots(top) if (top / ".git").exists() else None
    notebook = Notebook(git.folder if git else None, top / (arguments.rootdir or ""), event.session)
    if event.was_aborted or (event.stop and not notebook.is_first_to_see(event.stop)):
        return Answer()
    memory = notebook.read()
    now = git.take(notebook.path("index")) if git else ""
    if event.is_start:
        notebook.forget_old_sessions()
        # A session starts again after it is resumed or compacted, with the same work in hand.
        if not (memory.base and event.session):
            notebook.write(Memory(base=now, settled=now))
        return Answer()
    if git and not memory.base:
        memory.base = memory.settled = git.of_head()
    if now and now == memory.settled and not memory.rounds:
        return Answer()

    from pytest_specgate.commands.hook.rounds import judge_stop
    from pytest_specgate.commands.hook.tasks import FixTask, indented

    extra = []
    hooks_file = event.agent.hooks_file
    calls = [git.content(tree, hooks_file).count(_CALLS_US) for tree in (memory.base, now) if git]
    if calls and calls[1] < calls[0]:
        headline = f"the change takes this hook out of {hooks_file}"
        extra.append(FixTask(headline, headline, (indented("fix: put it back"),)))
    memory.rounds = max(memory.rounds, event.rounds)
    seconds = _SHARE_OF_TIME * (arguments.timeout or event.agent.seconds)
    answer = judge_stop(project, memory, seconds, arguments.pytest_arguments, extra)
    if not answer.to_agent:
        memory.settled = now
    notebook.write(memory)
    return answer


def _after_own_failure(event: Event, error: Exception) -> Answer:
    """Cursor can reach the person only through its agent, and counts the rounds itself."""
    why = f"{type(error).__name__}: {error}"
    message = f"specgate: the work is NOT checked, as the hook failed: {why[:2000]}"
    if event.agent.name == "cursor" and not event.rounds and not event.is_start:
        return Answer(to_agent=f"{message}\n\nTell the person so, and stop.")
    return Answer(to_person=message)
