"""The `pytest-specgate` command. Each subcommand's module has `add_arguments` and `run`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from pytest_specgate import __version__
from specgate_analyzers.core.errors import InputError

__all__ = ["main"]

COMMANDS = {
    "init": "set up the settings, the coding agent's hook and skill, and the CI job",
    "list": "show each criterion with its ID, outcome values and links",
    "link": "suggest tests for unlinked criteria, and insert the markers that you accept",
    "scaffold": "write a failing, marked test for each criterion that has none",
    "challenge": "have faults written for each criterion, and see whether its tests catch them",
    "hook": "keep a coding agent from stopping while its change has a gap",
    "check": "check that a validation.md or JSON report is true and up to date",
    "baseline": "record today's gaps, so that only new ones fail",
    "merge": "join the JSON reports of shards or packages into one verdict",
    "comment": "post the gate's comment on the pull or merge request, or bring it up to date",
    "show": "show a mutant: its diff, its tests, and how to run it again",
    "explain": "explain a rule, or list them all",
}
_USAGE_ERROR = 4
_INTERRUPTED = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = _parser(words[0] if words else "").parse_args(words)
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return _USAGE_ERROR
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has left; Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _INTERRUPTED
    return status


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="pytest-specgate", description="Tools around the gate, `pytest --spec-coverage`."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, which keeps `check` quick in a commit hook.
        if name == chosen:
            module = import_module(f"{__name__}.{name}_command")
            module.add_arguments(command)
            command.add_argument(
                "--rootdir", metavar="DIR", help="the project's folder (found as pytest finds it)"
            )
            command.set_defaults(run=module.run)
    return parser
