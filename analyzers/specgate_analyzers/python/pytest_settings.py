"""pytest's own settings, read from a folder's files where no pytest session can be asked."""

import configparser
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from specgate_analyzers.python.sources import Collection

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# In pytest's order of precedence, each with the places where it may hold pytest's settings.
CONFIG_FILES = {
    "pytest.toml": ("pytest",),
    ".pytest.toml": ("pytest",),
    "pytest.ini": ("pytest",),
    ".pytest.ini": ("pytest",),
    "pyproject.toml": ("tool.pytest.ini_options", "tool.pytest"),
    "tox.ini": ("pytest",),
    "setup.cfg": ("tool:pytest",),
}


def read_pytest_settings(root: Path) -> tuple[str, dict[str, Any]]:
    """The name of the file that holds them, and its table."""
    for name, sections in CONFIG_FILES.items():
        for section in sections:
            if table := _section(root / name, section):
                return name, dict(table)
    return "", {}


def read_collection(root: Path) -> Collection:
    _, table = read_pytest_settings(root)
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
