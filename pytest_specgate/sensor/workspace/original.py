"""The user's project and invocation as they stood before the first test ran."""

import os
import re
import stat
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from pytest_specgate.handover import STARTING_POINT
from pytest_specgate.sensor.workspace.listing import Listing, list_folder
from specgate_analyzers.python.sources import is_tool_folder

SCRATCH_PREFIX = "specgate-run-"


@dataclass(frozen=True)
class Invocation:
    root: Path
    directory: Path
    environment: Mapping[str, str]
    arguments: tuple[str, ...] = ()
    import_path: tuple[str, ...] = ()
    settings_file: Path | None = None
    test_patterns: tuple[str, ...] = ()
    uses_cache: bool = False
    pytest_folders: frozenset[Path] = frozenset()  # its cache and temp files

    @classmethod
    def of(cls, config: pytest.Config) -> "Invocation":
        environment, import_path = config.stash.get(STARTING_POINT, (os.environ, sys.path))
        folders = [config.option.basetemp]
        if uses_cache := config.pluginmanager.has_plugin("cacheprovider"):
            folders.append(config.rootpath / os.path.expanduser(config.getini("cache_dir")))
        return cls(
            root=config.rootpath,
            directory=config.invocation_params.dir.resolve(),
            environment=dict(environment),
            arguments=tuple(map(str, config.invocation_params.args)),
            import_path=tuple(map(str, import_path)),
            settings_file=config.inipath,
            test_patterns=tuple(config.getini("python_files")),
            uses_cache=uses_cache,
            pytest_folders=frozenset(Path(folder).resolve() for folder in folders if folder),
        )


class Original:
    def __init__(self, invocation: Invocation, files_from: Path | None = None) -> None:
        """`files_from` holds another version of the project, to be run in the same way."""
        self.invocation = invocation
        self.root = invocation.root.resolve()
        self.source = files_from or self.root
        self.left_out: set[str] = set()
        self.with_git = False
        self.listing = self._list()

    def changes(self) -> set[str]:
        """The listed files that have been written or removed since."""
        now = self._list()
        return {name for name, before in self.listing.items() if now.get(name) != before}

    def catch_up(self) -> bool:
        """Takes in what the user's own run wrote over, but no file that it added."""
        before, now = self.listing, self._list()
        self.listing = {name: now[name] for name in before if name in now}
        return self.listing != before

    def take_in_git(self) -> bool:
        """Adds the repository, which few suites need. False if there is none to add."""
        if ".git" not in self.left_out:
            return False
        self.left_out.remove(".git")
        self.with_git = True
        self.listing = {n: s for n, s in self._list().items() if n in self.listing or _in_git(n)}
        return True

    @cached_property
    def anchor(self) -> Path:
        """The folder that a copy stands for: it holds the root and the working folder."""
        shared = (
            folder
            for folder in self.root.parents
            if self.invocation.directory.is_relative_to(folder)
        )
        return next(shared, self.root.parent)

    def moved(self, text: str, copy: Path) -> str:
        """An argument or variable, with each path into the project leading into the copy."""

        def move(found: re.Match[str]) -> str:
            rest = found[1] or ""
            inner = rest.replace("\\", "/").lstrip("/") + "/"
            stays = any(inner.startswith(f"{folder}/") for folder in self.left_out)
            return found[0] if stays else f"{copy}{rest}"

        spellings = {str(self.root), str(self.invocation.root)}
        roots = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        path = rf"(?<![\w.~-])(?:{roots})(?![\w.-])([/\\][^\s{os.pathsep}]*)?"
        return re.sub(path, move, text)

    def _list(self) -> Listing:
        return {
            name: signature
            for name, signature in list_folder(self.source, self._leave_out).items()
            if stat.S_IFMT(signature[0]) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
            # As a file it points to the real repository.
            and (name.rpartition("/")[2] != ".git" or stat.S_ISDIR(signature[0]))
        }

    def _leave_out(self, name: str) -> bool:
        if self.with_git and _in_git(name):
            return False
        folder = self.source / name
        transient = folder.name == ".hypothesis" or folder.name.startswith(SCRATCH_PREFIX)
        if transient or folder in self.invocation.pytest_folders or is_tool_folder(folder):
            self.left_out.add(name)
        return name in self.left_out


def _in_git(name: str) -> bool:
    return name.partition("/")[0] == ".git"
