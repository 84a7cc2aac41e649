"""`pytest-specgate show`: one mutant of the last run, and a way to try it with plain pytest."""

import argparse
import json
import shlex
from dataclasses import dataclass, fields
from pathlib import Path

from rich.console import Console
from rich.text import Text

from pytest_specgate.commands.project import open_project
from pytest_specgate.reports.formats.json import Json, describe_mutant
from pytest_specgate.reports.terminal import console_for
from pytest_specgate.reports.wording import visible
from pytest_specgate.sensor.cache.store import FOLDER, RESULTS, Cache
from pytest_specgate.sensor.cache.stored import load_results
from specgate_analyzers.core.errors import InputError, did_you_mean

_TESTS_SHOWN = 20
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@dataclass(frozen=True)
class _ShownMutant:
    """A mutant as the JSON report has it."""

    id: str
    file: str
    line: int
    description: str
    criteria: list[str]
    status: str
    killed_by: str | None
    how: str | None
    reason: str
    survived_for: list[str]
    tests: list[str]
    patch: str
    # Older reports lack these.
    name: str = ""
    scope: str = "suite"
    broke_setup: bool = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "mutant", metavar="MUTANT", help="its ID or the start of it, or a written fault's name"
    )
    parser.add_argument("--report", metavar="FILE", help="a JSON report (else the last run here)")
    parser.add_argument("-v", "--verbose", action="store_true", help="list all of its tests")
    parser.add_argument(
        "--run",
        dest="pytest_arguments",
        nargs=argparse.REMAINDER,
        help="run pytest on a temp copy with this mutant; further arguments go to pytest",
    )


def run(arguments: argparse.Namespace) -> int:
    tree, _ = open_project(arguments)
    entries = _from_report(arguments.report) if arguments.report else _from_cache(tree.root)
    entry = _find(arguments.mutant, entries)
    console = console_for()
    _describe(entry, console, arguments.verbose)
    if arguments.pytest_arguments is None:
        report = [f"--report={arguments.report}"] if arguments.report else []
        command = shlex.join(["pytest-specgate", "show", entry.id, *report, "--run"])
        console.print(f"\nrun it alone: {command}", soft_wrap=True)
        return 0
    from pytest_specgate.sensor.rerun import rerun

    console.print()
    return rerun(tree.root, entry.patch, arguments.pytest_arguments)


def _from_cache(root: Path) -> list[_ShownMutant]:
    kept = Cache(root / ".pytest_cache" / "d" / FOLDER).read(RESULTS)
    if kept is None:
        raise InputError("no run of the sensor is cached here: run the gate, or give --report=FILE")
    return [_entry(describe_mutant(result)) for result in load_results(kept["value"])]


def _from_report(name: str) -> list[_ShownMutant]:
    try:
        return [_entry(mutant) for mutant in json.loads(Path(name).read_bytes())["mutants"]]
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", name) from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError("is not a report written by --spec-json", name) from error


def _entry(described: Json) -> _ShownMutant:
    return _ShownMutant(
        **{f.name: described[f.name] for f in fields(_ShownMutant) if f.name in described}
    )


def _find(wanted: str, entries: list[_ShownMutant]) -> _ShownMutant:
    named = [entry for entry in entries if entry.name and entry.name == wanted]
    if len(named) > 1:
        ids = ", ".join(f"{entry.id} ({', '.join(entry.criteria)})" for entry in named)
        raise InputError(f"several features have a fault {wanted!r}: give its ID, one of {ids}")
    found = named or [entry for entry in entries if entry.id.startswith(wanted)]
    if len(found) > 1:
        raise InputError(f"{len(found)} mutants start with {wanted!r}: give more of the ID")
    if not found:
        hint = did_you_mean(wanted, (entry.name or entry.id for entry in entries))
        raise InputError(f"that run has no mutant {wanted!r}.{hint}")
    return found[0]


def _fate(entry: _ShownMutant) -> str:
    if entry.broke_setup:
        return "only broke set-up, which does not count as caught"
    if entry.status == "killed":
        return f"killed by {entry.killed_by} ({entry.how})"
    return entry.status


def _describe(entry: _ShownMutant, console: Console, verbose: bool) -> None:
    def line(text: str, style: str = "") -> None:
        console.print(Text(visible(text), style), soft_wrap=True)

    title = f"{entry.name} ({entry.id})" if entry.name else entry.id
    line(f"{title}  {entry.file}:{entry.line}  {entry.description}", "bold")
    line(f"{_fate(entry)}: {entry.reason}" if entry.reason else _fate(entry))
    if entry.survived_for:
        line(f"missed by the tests of {', '.join(entry.survived_for)}")
    if entry.scope == "linked":
        line(f"only the tests of {', '.join(entry.criteria)} were run on it")
    line("")
    for row in entry.patch.splitlines():
        line(row, _DIFF_STYLES.get(row[:1], ""))
    line("")
    if not entry.tests:
        if not entry.name:
            by_import = "" if entry.status == "unreached" else " except by import"
            line(f"no test runs its line{by_import}")
        return
    line(f"tests that run its line ({len(entry.tests)}):")
    shown = entry.tests if verbose else entry.tests[:_TESTS_SHOWN]
    for test in shown:
        line(f"  {test}")
    if more := len(entry.tests) - len(shown):
        line(f"  and {more} more, which -v lists", "dim")
