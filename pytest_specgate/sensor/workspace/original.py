"""The user's project and invocation as they stood before the first test ran."""

import os
import re
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_specgate.handover import STARTING_POINT
from pytest_specgate.sensor.workspace.checkout import Checkout
from pytest_specgate.sensor.workspace.listing import Listing, list_folder
from specgate_analyzers.python.sources import is_tool_folder

SCRATCH_PREFIX = "specgate-run-"
_TEST_SETUP = re.compile("test|fixture|settings")
_WORKER_NAME = re.compile(rb"PYTEST_XDIST_WORKER|workerinput|\bworker_id\b")
_LARGE_FILE, _WORTH_LEAVING_OUT = 2**20, 32 * 2**20  # one file, and all of them
_CODE = re.compile(r"\.(py|pyd|dll|dylib|exe|jar|so[.\d]*)$")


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
        self.checkout: Checkout | None = None
        self.copies_large_files = False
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

    def large_files(self) -> set[Path]:
        """The data that a copy gets only when a test opens it."""
        sizes = {
            name: size
            for name, (mode, size, _) in self.listing.items()
            if size >= _LARGE_FILE and _is_data(name, mode)
        }
        if self.copies_large_files or sum(sizes.values()) < _WORTH_LEAVING_OUT:
            return set()
        return {self.source / name for name in sizes}

    def tells_workers_apart(self) -> bool:
        """Whether the suite asks for its worker's name, as one with a database for each does."""
        if "pytest_django" in sys.modules:  # it does so for the suite
            return True
        for name in self.listing:
            with suppress(OSError):
                is_setup = name.endswith(".py") and _TEST_SETUP.search(name)
                if is_setup and _WORKER_NAME.search((self.source / name).read_bytes()):
                    return True
        return False

    def take_in_more(self) -> bool:
        """Adds to later copies what few suites need. False if nothing is left to add.

        First the content of large files, for what reads them unseen, and then the repository.
        """
        if self.large_files():
            self.copies_large_files = True
            return True
        if self.checkout or self.source != self.root:
            return False
        self.checkout = Checkout.around(self.root)
        return self.checkout is not None

    @property
    def anchor(self) -> Path:
        """The folder that a copy stands for: it holds what is copied, and the working folder."""
        top = self.checkout.top if self.checkout else self.root
        shared = (each for each in top.parents if self.invocation.directory.is_relative_to(each))
        return next(shared, top.parent)

    def moved(self, text: str, copy: Path) -> str:
        """An argument or variable, with each path into the project leading into the copy."""

        def move(found: re.Match[str]) -> str:
            rest = found[1] or ""
            inner = rest.replace("\\", "/").lstrip("/") + "/"
            stays = any(inner.startswith(f"{folder}/") for folder in self.left_out)
            return found[0] if stays else f"{copy}{rest}"

        # In a URL, such as that of a SQLite file, a path has forward slashes on Windows too.
        spellings = {
            text
            for root in (self.root, self.invocation.root)
            for text in (str(root), root.as_posix())
        }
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
        folder = self.source / name
        transient = folder.name == ".hypothesis" or folder.name.startswith(SCRATCH_PREFIX)
        if transient or folder in self.invocation.pytest_folders or is_tool_folder(folder):
            self.left_out.add(name)
        return name in self.left_out


def _is_data(name: str, mode: int) -> bool:
    """Programs and libraries are loaded by the system, which no audit event shows."""
    return stat.S_ISREG(mode) and not mode & stat.S_IXUSR and not _CODE.search(name)
