"""One stop of the agent: let it go, send it back, or hand the gaps to the person."""

import argparse
import contextlib
import os
from pathlib import Path

from pytest_specgate.commands.gate_run import run_gate
from pytest_specgate.commands.hook.agents import Answer
from pytest_specgate.commands.hook.memory import Memory
from pytest_specgate.commands.hook.tasks import FixTask, listed, tasks_of, wording_of_gaps
from pytest_specgate.commands.project import open_project
from pytest_specgate.exchange import Order
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.text import count, shorten
from specgate_analyzers.verdict.result import Result

MOST_ROUNDS = 3
_SENSORS_SHARE = 0.6  # of the time; the rest is for the tests themselves
_RULES = (
    "Mend the tests, or the code where it differs from the spec. Do not edit the spec, "
    "faults.toml, the baseline, or the settings of pytest and the gate, even where a fix offers "
    "that: it is the person's choice. "
    "`pytest --spec-changed -q` checks your work."
)
_LAST_ROUND = "This is the last round. If a gap remains, tell the person which; do not say done."


def judge_stop(
    project: Path, memory: Memory, seconds: float, pytest_arguments: list[str], extra: list[FixTask]
) -> Answer:
    try:
        result = _quick_turn(project, memory.base, seconds, pytest_arguments)
    except InputError as error:
        return no_verdict(memory, str(error))
    memory.failure = ""
    tasks = [*extra, *tasks_of(result, memory.wording)]
    memory.wording = wording_of_gaps(result) | memory.wording
    new = [task for task in tasks if task.key not in memory.handed_over]
    if new and memory.rounds < MOST_ROUNDS:
        memory.rounds += 1
        opening = (
            f"specgate: the work is not done. {count(len(new), 'gap')}, worst first "
            f"(round {memory.rounds} of {MOST_ROUNDS}):"
        )
        closing = f"{_RULES} {_LAST_ROUND}" if memory.rounds == MOST_ROUNDS else _RULES
        return Answer(to_agent=listed(opening, new, closing, in_full=True))
    memory.rounds, memory.wording = 0, {}
    memory.handed_over = [task.key for task in tasks]
    if not tasks:
        return Answer()
    opening = f"specgate: the agent has stopped with {count(len(tasks), 'gap')} open:"
    closing = "`pytest --spec-coverage` shows each with its fix."
    return Answer(to_person=listed(opening, tasks, closing, in_full=False))


def no_verdict(memory: Memory, why: str) -> Answer:
    """The agent may have caused it, so it hears of it once. Then it is the person's."""
    message = f"specgate: the work is NOT checked, as the gate could not run: {shorten(why, 3000)}"
    # Times and temp folders differ from one try to the next, so any second failure counts.
    if memory.failure or memory.rounds >= MOST_ROUNDS:
        memory.rounds = 0
        return Answer(to_person=message)
    memory.rounds, memory.failure = memory.rounds + 1, why
    advice = "If your change caused this, mend it. If not, tell the person that it is unchecked."
    return Answer(to_agent=f"{message}\n\n{advice}")


def _quick_turn(project: Path, base: str, seconds: float, pytest_arguments: list[str]) -> Result:
    os.chdir(project)
    with contextlib.redirect_stdout(None):  # only the answer may stand there
        tree, settings = open_project(argparse.Namespace(rootdir=None))
    os.chdir(tree.root)
    # Named, so that no `-p no:specgate` in the project's settings can turn the gate off.
    options = ["-pspecgate", "--spec-changed", f"--spec-budget={seconds * _SENSORS_SHARE:.1f}"]
    if base:
        options.append(f"--spec-base={base}")
    if settings.sensor == "full":
        options.append("--spec-sensor=light")
    return run_gate([*options, *pytest_arguments], Order(), seconds).result
