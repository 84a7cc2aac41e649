"""Finds the project that a command runs in, as pytest would."""

from pathlib import Path

from pytest_specgate.pytest_settings import read_collection
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import read_settings
from specgate_analyzers.python.collection_settings import CONFIG_FILES
from specgate_analyzers.python.sources import SourceTree

_ROOT_MARKS = (*CONFIG_FILES, "setup.py", ".git")


def open_project() -> tuple[SourceTree, Settings]:
    here = Path.cwd()
    folders = (here, *here.parents)
    root = next((f for f in folders if any((f / mark).exists() for mark in _ROOT_MARKS)), here)
    settings = read_settings(root)
    return SourceTree(root, read_collection(root)), settings
