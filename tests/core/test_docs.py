"""The manual names what the product has, and nothing else."""

import argparse
import re
from dataclasses import fields
from importlib import import_module
from typing import get_args

import pytest

from harness import REPOSITORY
from pytest_specgate.commands import COMMANDS
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Status
from specgate_analyzers.verdict.result import Verdict

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
REFERENCE = (REPOSITORY / "docs" / "reference.md").read_text("utf-8")


def table(heading):
    """The rows of a section of the reference, by the first word of their first cell."""
    section = REFERENCE.partition(f"\n## {heading}")[2].partition("\n## ")[0]
    return dict(re.findall(r"(?m)^\| `([\w-]+)(.*)", section))


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_reference_lists_every_option(project):
    offered = re.findall(r"(?m)^  (--spec-[\w-]+)", project.pytest("--help").output)
    assert sorted(table("Options")) == sorted(offered)


def test_the_reference_lists_every_setting_verdict_status_and_command():
    assert list(table("Settings")) == [field.name for field in fields(Settings)]
    assert tuple(table("Verdicts")) == get_args(Verdict)
    assert tuple(table("Statuses")) == get_args(Status)
    assert list(table("Commands")) == list(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_lists_the_options_of_each_command(command):
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"pytest_specgate.commands.{command}_command").add_arguments(parser)
    offered = re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", parser.format_help())
    assert sorted(re.findall(r"`(--[\w-]+)`", table("Commands")[command])) == sorted(offered)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
