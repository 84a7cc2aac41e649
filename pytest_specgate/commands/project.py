"""Finds the project that a command runs in, with pytest's own search for the rootdir."""

import argparse
import inspect
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest
from _pytest.config.findpaths import determine_setup

from pytest_specgate.git.ignored import ignored_files
from pytest_specgate.pytest_settings import read_collection
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.repository import path_from
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import read_settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.stray_settings import stray_settings


def open_project(
    arguments: argparse.Namespace, paths: Sequence[Path] = ()
) -> tuple[SourceTree, Settings]:
    """`paths` below the working folder lead to their project, as a test's path does in pytest."""
    here = Path.cwd()
    below = [str(path) for path in paths if path.resolve().is_relative_to(here)]
    root = _rootdir(here, below, arguments.rootdir)
    settings = read_settings(root)
    tree = SourceTree(root, read_collection(root))
    tree.ignored = ignored_files(tree)
    for finding in stray_settings(tree, here):
        print(f"WARNING: {finding.place}: {finding.message}", file=sys.stderr)
    return tree, settings


def with_spec_paths(settings: Settings, tree: SourceTree, typed: Sequence[str]) -> Settings:
    """Paths that were typed start at the working folder, and take the place of the setting."""
    paths = tuple(path_from(tree.root, Path(each).absolute()) or each for each in typed)
    return replace(settings, paths=paths or settings.paths)


def _rootdir(here: Path, paths: Sequence[str], given: str | None) -> Path:
    options: dict[str, Any] = {
        "inifile": None,
        "args": paths,
        "rootdir_cmd_arg": given,
        "invocation_dir": here,
    }
    if "override_ini" in inspect.signature(determine_setup).parameters:  # from pytest 9
        options["override_ini"] = None
    try:
        return determine_setup(**options)[0]
    except (pytest.UsageError, pytest.fail.Exception, OSError, ValueError) as error:
        raise InputError(str(error)) from error
