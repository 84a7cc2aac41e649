"""The specs and links of a project, for the commands that write markers."""

import argparse

from pytest_specgate.commands.plugins import load_project_specs
from pytest_specgate.commands.project import open_project, with_spec_paths
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.links.linker import link_tests
from specgate_analyzers.links.model import Link
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Specs


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a spec, or a folder of specs")
    parser.add_argument(
        "--feature", action="append", default=[], metavar="NAME", help="only this one; repeatable"
    )


def open_linked_project(
    arguments: argparse.Namespace,
) -> tuple[SourceTree, Specs, tuple[Link, ...]]:
    tree, settings = open_project(arguments)
    if "marker" not in settings.links:
        message = 'the setting `links` leaves out "marker", so a new marker would link nothing'
        raise InputError(message, "pyproject.toml")
    settings = with_spec_paths(settings, tree, arguments.paths)
    specs = load_project_specs(tree, settings, arguments.feature)
    return tree, specs, link_tests(tree, specs, (), settings).links
