"""One worker's copy of the project, which can be put back as it was."""

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.workspace.listing import Listing, Signature, list_folder, signature
from pytest_specgate.sensor.workspace.original import Original

_SECOND = 10**9


@dataclass(frozen=True)
class Mark:
    """A state of the folder. `written` holds the files that differ from the project's."""

    listing: Listing
    written: dict[str, bytes] = field(default_factory=dict)


class Workspace:
    def __init__(self, original: Original, folder: Path) -> None:
        self._original = original
        self.private = folder
        self.watched = folder / "w"
        self.session_files = folder / "s"  # pytest's cache, and its base for `tmp_path`
        self.temp = self.watched / "tmp"
        self._anchor = self.watched / "copy"
        self.root = self._anchor / original.root.relative_to(original.anchor)
        self._prefix = f"{self.root.relative_to(self.watched).as_posix()}/"
        self._plantings = 0
        self.directory = self._counterpart(original.invocation.directory) or self.root
        for needed in (self.session_files, self.temp, self.root, self.directory):
            needed.mkdir(parents=True, exist_ok=True)
        for name, (mode, _, _) in original.listing.items():
            # What is unreadable or gone by now is missed by the tests, if they need it.
            with suppress(PermissionError, FileNotFoundError):
                self._copy(name, mode)
        self.clean = Mark(list_folder(self.watched))

    def plant(self, file: str, content: bytes) -> None:
        path = self.root / file
        if not path.parent.resolve().is_relative_to(self.root):
            raise SensorError(f"{file} lies outside the copy", "leave it out with `exclude`")
        before = path.stat()
        path.unlink()  # it may be a link
        path.write_bytes(content)
        path.chmod(before.st_mode)
        # Bytecode is matched to its source by size and whole seconds, so each text gets its own.
        self._plantings += 1
        own_time = before.st_mtime_ns + 2 * _SECOND * self._plantings
        os.utime(path, ns=(own_time, own_time))

    def mark(self) -> Mark:
        listing = list_folder(self.watched)
        written = {
            name: (self.watched / name).read_bytes()
            for name, now in listing.items()
            if stat.S_ISREG(now[0]) and now != self.clean.listing.get(name)
        }
        return Mark(listing, written)

    def restore(self, mark: Mark) -> None:
        for path in self.session_files.iterdir():
            if path.name != "pytest":  # which pytest clears itself
                _remove(path)
        found = list_folder(self.watched)
        if found == mark.listing:
            return
        for name, now in found.items():
            wanted = mark.listing.get(name)
            # A waiting process may hold a file of its own open, so that is rewritten in place.
            in_place = name in mark.written and stat.S_ISREG(now[0])
            if now != wanted and not in_place:
                _remove(self.watched / name)
        for name, wanted in mark.listing.items():
            if found.get(name) != wanted:
                self._bring_back(name, wanted, mark)

    def _bring_back(self, name: str, wanted: Signature, mark: Mark) -> None:
        path, (mode, _, modified) = self.watched / name, wanted
        file = name.removeprefix(self._prefix)
        if stat.S_ISDIR(mode):
            path.mkdir(parents=True, exist_ok=True)
        elif name in mark.written:
            path.write_bytes(mark.written[name])
            os.utime(path, ns=(modified, modified))
        elif file in self._original.listing:
            self._copy(file, mode)
            if stat.S_ISREG(mode) and signature(path.stat())[1:] != wanted[1:]:
                raise SensorError(f"{file} changed while the sensor ran", "run the gate again")

    def _copy(self, name: str, mode: int) -> None:
        source, target = self._original.source / name, self.root / name
        if stat.S_ISDIR(mode):
            target.mkdir(exist_ok=True)
        elif stat.S_ISLNK(mode):
            target.symlink_to(self._link_target(source), source.is_dir())
        else:
            shutil.copy2(source, target)

    def _link_target(self, link: Path) -> Path:
        """A link into the project, or to a folder above it, must not let a write through."""
        original = self._original
        target = Path(os.path.realpath(link))
        if target.is_relative_to(original.source):
            inner = original.root / target.relative_to(original.source)
            return Path(original.moved(str(inner), self.root))
        if original.root.is_relative_to(target):
            return self._counterpart(target) or self._anchor
        return target

    def _counterpart(self, folder: Path) -> Path | None:
        anchor = self._original.anchor
        return self._anchor / folder.relative_to(anchor) if folder.is_relative_to(anchor) else None


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
