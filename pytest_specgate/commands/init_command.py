"""`pytest-specgate init`: sets up the settings, the agents' hook and skill, and the CI job."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from pytest_specgate.commands import baseline_command
from pytest_specgate.commands.hook.agents import AGENTS
from pytest_specgate.commands.init.hooks import find_agents, plan_agents
from pytest_specgate.commands.init.installing import (
    UNKNOWN_SOURCE,
    checked_source,
    installed_source,
)
from pytest_specgate.commands.init.plan import Updates
from pytest_specgate.commands.init.settings import find_specs, plan_settings
from pytest_specgate.commands.init.workflows import SERVICES, find_services, plan_services
from pytest_specgate.commands.project import open_project
from pytest_specgate.commands.questions import confirm
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.core.baseline import BASELINE_FILE
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.repository import path_in_repository, repository_top
from specgate_analyzers.core.text import count, first_few

_PLAIN_FOLDER = re.compile(r"[\w.][\w./ +-]*")  # it is written into YAML and shell commands
_SPECS_SHOWN = 5
_NEXT_STEPS = """\
  pytest --spec-coverage      the gate: shows each gap with its fix
  pytest-specgate link        suggests tests for the criteria that have none
  pytest-specgate challenge   prints the briefs to write faults from"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--agent",
        action="append",
        choices=[*AGENTS, "none"],
        help="whose hook and skill to write; repeatable (those whose files are here)",
    )
    add("--ci", choices=[*SERVICES, "none"], help="whose job to write (the one that is in use)")
    add(
        "--spec-path",
        action="append",
        default=[],
        metavar="PATH",
        help="a spec, or a folder of specs, from the rootdir; repeatable (those that are found)",
    )
    add(
        "--install-from",
        metavar="URL",
        help="the git URL from which CI installs pytest-specgate (where this copy came from)",
    )
    add("--baseline", action="store_true", help="also record today's gaps, so only new ones fail")
    add("--yes", action="store_true", help="write without asking")
    add("--dry-run", action="store_true", help="only show what would be written")


def run(arguments: argparse.Namespace) -> int:
    plan = _make_plan(arguments)
    has_work = bool(plan.edits or plan.git_settings)
    for line in plan.preview():
        print(line)
    if not has_work:
        print("\nNothing to change.")
    elif arguments.dry_run:
        print("\nNothing is written, as this is a dry run.")
    elif arguments.yes or confirm("\nWrite this?"):
        plan.carry_out()
        print(f"\nWrote {count(len(plan.edits), 'file')}.")
    else:
        print("\nNothing is written.")
        return 1
    for note in plan.notes:
        print(f"NOTE: {note}")
    if not arguments.dry_run and (has_work or arguments.baseline):
        _offer_baseline(plan, arguments)
        where = "" if plan.folder == "." else f", in {plan.folder}"
        print(f"\nCommit what was written. Then{where}:\n{_NEXT_STEPS}")
    return 0


def _make_plan(arguments: argparse.Namespace) -> Updates:
    given_source = arguments.install_from and checked_source(arguments.install_from)
    tree, settings = open_project(arguments)
    plan = Updates(repository_top(tree.root), path_in_repository(tree.root).rstrip("/") or ".")
    if not _PLAIN_FOLDER.fullmatch(plan.folder):
        raise InputError("cannot be named in a hook or a CI job: rename the folder", plan.folder)
    specs, paths = find_specs(tree, settings, arguments.spec_path)
    agents = _chosen(arguments.agent or find_agents(plan))
    services = _chosen([arguments.ci] if arguments.ci else find_services(plan))
    features = [one_line(feature.name) for feature in specs.features]
    print(f"Project  {tree.root}\nSpecs    {first_few(features, _SPECS_SHOWN)}")
    print(f"Agents   {', '.join(agents) or 'none (--agent names one)'}")
    print(f"CI       {', '.join(services) or 'none (--ci names one)'}")

    @cache
    def get_source() -> str:
        return given_source or installed_source() or _ask_for_source(arguments)

    plan_settings(plan, paths)
    plan_agents(plan, agents)
    plan_services(plan, services, get_source)
    notices = (each for each in specs.findings if each.rule == "spec-not-gated")
    plan.notes += (one_line(f"{each.place}: {each.message}; {each.fix}.") for each in notices)
    return plan


def _chosen(names: Sequence[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name != "none"]


def _ask_for_source(arguments: argparse.Namespace) -> str:
    if sys.stdin.isatty() and not (arguments.yes or arguments.dry_run):
        with suppress(EOFError):
            question = "\nFrom which git URL can CI install pytest-specgate? (Enter: later) "
            if answer := input(question).strip():
                return checked_source(answer)
    return UNKNOWN_SOURCE


def _offer_baseline(plan: Updates, arguments: argparse.Namespace) -> None:
    """--yes does not answer this question: a baseline accepts gaps that nobody has seen."""
    if (plan.root / BASELINE_FILE).exists():
        return
    print("\nToday's gaps will fail CI and send the agent back, unless a baseline sets them aside.")
    question = "Run the gate now and record them?"
    if arguments.baseline or (not arguments.yes and confirm(question, "--baseline")):
        os.chdir(plan.root)
        baseline_command.run(argparse.Namespace(prune=False, report=None, options=[], rootdir=None))
    else:
        print("`pytest-specgate baseline` records one.")
