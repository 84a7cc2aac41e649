"""`pytest-specgate comment`: keeps one comment on the pull or merge request up to date.

The gate decides the job, so a comment that cannot be posted is only a warning.
"""

import argparse
from pathlib import Path
from urllib.parse import quote

from pytest_specgate.commands.code_hosts import HostError, current_thread
from pytest_specgate.reports.formats.comment import MARKER, within_limit
from specgate_analyzers.core.errors import InputError, reading
from specgate_analyzers.core.repository import path_in_repository

# It takes the place of the last verdict, which would otherwise seem to hold.
_NO_VERDICT = "\n**The gate gave no verdict on the latest commit.** The job's log says why.\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what --spec-comment wrote")
    parser.add_argument(
        "--name", help="each name has a comment of its own (the folder's path in the repository)"
    )


def run(arguments: argparse.Namespace) -> int:
    name = arguments.name or path_in_repository(Path(arguments.rootdir or ".").resolve()) or "."
    opening = f"{MARKER}\n<!-- for {quote(name)} -->"
    text = within_limit(opening + _body(arguments.file))
    try:
        thread = current_thread()
        if thread is None:
            print("No comment is posted, as this job is not for a pull or merge request.")
            return 0
        ours = next((each for each in thread.own_comments() if each.text.startswith(opening)), None)
        if ours is None:
            thread.post(text)
        elif ours.text.strip() != text.strip():
            thread.edit(ours, text)
    except HostError as error:
        print(f"WARNING: no comment is posted: {error}")
    else:
        print("The comment is up to date.")
    return 0


def _body(file: Path) -> str:
    if not file.exists():
        print(f"{file} does not exist, so the gate gave no verdict.")
        return _NO_VERDICT
    with reading(file):
        text = file.read_text("utf-8", "replace")
    if not text.startswith(MARKER):
        raise InputError("was not written by --spec-comment", str(file), 1)
    return text.removeprefix(MARKER)
