"""Finds the project that a command runs in, as pytest would."""

import configparser
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from specgate_analyzers.settings import Settings
from specgate_analyzers.settings_file import read_settings
from specgate_analyzers.sources import Collection, SourceTree

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# In pytest's order of precedence, each with the places where it may hold pytest's settings.
_CONFIG_FILES = {
    "pytest.toml": ("pytest",),
    ".pytest.toml": ("pytest",),
    "pytest.ini": ("pytest",),
    ".pytest.ini": ("pytest",),
    "pyproject.toml": ("tool.pytest.ini_options", "tool.pytest"),
    "tox.ini": ("pytest",),
    "setup.cfg": ("tool:pytest",),
}
_ROOT_MARKS = (*_CONFIG_FILES, "setup.py", ".git")


def open_project() -> tuple[SourceTree, Settings]:
    here = Path.cwd()
    folders = (here, *here.parents)
    root = next((f for f in folders if any((f / mark).exists() for mark in _ROOT_MARKS)), here)
    settings = read_settings(root)
    return SourceTree(root, _collection(root)), settings


def _collection(root: Path) -> Collection:
    tables = (_section(root / name, each) for name, at in _CONFIG_FILES.items() for each in at)
    table: Any = next(filter(None, tables), {})
    given = {field.name: table[field.name] for field in fields(Collection) if field.name in table}
    return Collection(
        **{name: tuple(v.split() if isinstance(v, str) else v) for name, v in given.items()}
    )


def _section(path: Path, section: str) -> Any:
    """A table of pytest's settings. A broken file is pytest's to report, so it reads as empty."""
    try:
        text = path.read_text("utf-8-sig")
        if path.suffix == ".toml":
            table = tomllib.loads(text)
            for key in section.split("."):
                table = table[key]
            return table
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return parser[section]
    except (OSError, ValueError, KeyError, configparser.Error):
        return {}
