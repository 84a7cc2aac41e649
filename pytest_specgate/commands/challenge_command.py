"""`pytest-specgate challenge`: briefs to write faults from, and the way in for the answers."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from pytest_specgate.commands.arguments import add_pytest_arguments
from pytest_specgate.commands.challenge.applying import (
    apply_faults,
    show_faults,
    show_refusals,
    store_faults,
)
from pytest_specgate.commands.challenge.asking import Reply, Verifier
from pytest_specgate.commands.challenge.briefing import briefs_as_json, make_briefs
from pytest_specgate.commands.challenge.selection import ChosenCriteria
from pytest_specgate.commands.questions import confirm
from pytest_specgate.reports.screen import Screen
from pytest_specgate.reports.terminal import console_for
from pytest_specgate.reports.wording import one_line, visible
from specgate_analyzers.briefs.building import USUAL_SIZE
from specgate_analyzers.briefs.markdown import prompt_for
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.text import count
from specgate_analyzers.faults.answers import LARGEST_ANSWER, entries_in
from specgate_analyzers.faults.writing import format_faults

_NONE_DUE = "No criterion lacks written faults. --show-tests gives a second round."
_LEAST_SIZE = 5000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "names", nargs="*", metavar="NAME", help="a criterion, a pattern such as rooms:*, or a spec"
    )
    add("--feature", action="append", default=[], metavar="NAME", help="only this one; repeatable")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--json", action="store_true", help="print the briefs as JSON")
    mode("--apply", metavar="FILE", help="vet the answers in FILE (or -), add them and run them")
    mode("--with", dest="command", metavar="COMMAND", help="have COMMAND answer each brief")
    add("--show-tests", action="store_true", help="put the tests in the briefs: a second round")
    add("--size", type=int, default=USUAL_SIZE, metavar="N", help="most characters in a brief")
    add("--jobs", type=int, default=4, metavar="N", help="commands at a time (4)")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for one answer (600)")
    add("--yes", action="store_true", help="run the command's faults without asking")
    add_pytest_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.size < _LEAST_SIZE:
        raise InputError(f"--size must be at least {_LEAST_SIZE}")
    if arguments.jobs < 1 or not arguments.timeout > 0:
        raise InputError("--jobs and --timeout must be above 0")
    selection = ChosenCriteria(arguments)
    if arguments.apply is not None:
        return _apply(selection, arguments.apply)
    if arguments.command is not None:
        return _ask(selection, arguments)
    briefs = make_briefs(selection, arguments.size, show_tests=arguments.show_tests)
    if arguments.json:
        print(briefs_as_json(briefs))
    elif briefs:
        print("\n".join(map(visible, prompt_for(briefs).split("\n"))), end="")
        advice = "Add the answers with `pytest-specgate challenge --apply FILE`."
        print(f"{count(len(briefs), 'brief')}. {advice}", file=sys.stderr)
    else:
        print(_NONE_DUE, file=sys.stderr)
    return 0


def _apply(selection: ChosenCriteria, name: str) -> int:
    source = "the input" if name == "-" else name
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as stream:
            content = stream.read(LARGEST_ANSWER + 1)
        if len(content) > LARGEST_ANSWER:
            raise InputError("is over 5 MB, the limit for answers: split it", source)
        entries = entries_in(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", source) from error
    except UnicodeError as error:
        raise InputError("is not UTF-8: save it as that", source) from error
    if not entries:
        raise InputError(
            "holds no [[fault]]; `pytest-specgate challenge` prints the format", source
        )
    refusals = selection.vetting.vet(entries, source)
    return apply_faults(selection, refusals, Screen(console_for()))


def _ask(selection: ChosenCriteria, arguments: argparse.Namespace) -> int:
    verifier = Verifier(arguments.command, arguments.timeout, selection.vetting)
    briefs = make_briefs(selection, arguments.size, show_tests=arguments.show_tests)
    screen, faults = Screen(console_for()), selection.vetting.accepted
    if not briefs:
        screen.line(_NONE_DUE)
        return 0
    replies: list[Reply] = []

    def done(reply: Reply) -> None:
        replies.append(reply)
        news = [count(reply.accepted, "fault")]
        if reply.refusals:
            news.append(f"{len(reply.refusals)} refused")
        if reply.trouble:
            news.append(reply.trouble)
        screen.line(
            one_line(f"[{len(replies)}/{len(briefs)}] {reply.criterion}: {'; '.join(news)}")
        )

    screen.line(f"Asking for faults for {count(len(briefs), 'criterion', 'criteria')} ...")
    agreed = arguments.yes
    try:
        verifier.ask_all(briefs, arguments.jobs, done)
        refusals = [refusal for reply in replies for refusal in reply.refusals]
        show_faults(faults, screen)
        if faults and not (agreed := agreed or _agrees(len(faults))):
            show_refusals(refusals, screen)
            _set_aside(selection, screen)
            return 1
        status = apply_faults(selection, refusals, screen)
    except (KeyboardInterrupt, InputError) as error:
        if faults and agreed and isinstance(error, KeyboardInterrupt):
            files = ", ".join(store_faults(selection, faults))
            screen.line(
                one_line(f"Stopped. {count(len(faults), 'fault')} added to {files}, not run.")
            )
        elif faults:
            _set_aside(selection, screen)
        raise
    return 1 if any(reply.trouble for reply in replies) else status


def _agrees(number: int) -> bool:
    return confirm(
        f"\nThis is code, and will run with your rights. Add and run {count(number, 'fault')}?"
    )


def _set_aside(selection: ChosenCriteria, screen: Screen) -> None:
    """Answers cost time and money, so those that were not added are kept outside the project."""
    with tempfile.NamedTemporaryFile(
        prefix="specgate-answers-", suffix=".toml", delete=False
    ) as file:
        file.write(format_faults(selection.vetting.accepted).encode())
    command = shlex.join(["pytest-specgate", "challenge", "--apply", file.name])
    screen.line(f"Nothing was added or run. The faults are kept; to go on: {command}")
