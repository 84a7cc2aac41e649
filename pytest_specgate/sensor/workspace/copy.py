"""One worker's copy of the project, which can be put back as it was."""

import errno
import os
import shutil
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.guardian import remove
from pytest_specgate.sensor.workspace import placeholders
from pytest_specgate.sensor.workspace.listing import Listing, Signature, list_folder, signature
from pytest_specgate.sensor.workspace.original import Original

_SECOND = 10**9


@dataclass(frozen=True)
class Mark:
    """A state of the folder. `written` holds the files that differ from the project's."""

    listing: Listing
    written: dict[str, bytes] = field(default_factory=dict)


class Workspace:
    def __init__(self, original: Original, folder: Path, *, with_placeholders: bool = True) -> None:
        self._original = original
        self.private = folder
        self.watched = folder / "w"
        self.session_files = folder / "s"  # pytest's cache, and its base for `tmp_path`
        self.temp = self.watched / "tmp"
        self._anchor = self.watched / "copy"
        self.root = self._anchor / original.root.relative_to(original.anchor)
        self._sources: dict[str, Path] = {}  # by name in the watched folder
        self._large_files = original.large_files() if with_placeholders else set()
        self._plantings = 0
        self.directory = self._counterpart(original.invocation.directory) or self.root
        for needed in (self.session_files, self.temp, self.root, self.directory):
            needed.mkdir(parents=True, exist_ok=True)
        self._copy_all(self.root, {name: original.source / name for name in original.listing})
        self.clean = Mark(list_folder(self.watched))
        if checkout := original.checkout:
            top = self._anchor / checkout.top.relative_to(original.anchor)
            self._copy_all(top, checkout.files)
            self.clean = Mark(list_folder(self.watched))
            checkout.detach(top)
            self.clean = self.mark()

    def plant(self, file: str, content: bytes) -> None:
        path = self.root / file
        if not path.parent.resolve().is_relative_to(self.root):
            raise SensorError(f"{file} lies outside the copy", "leave it out with `exclude`")
        before = path.stat()
        _remove(path)  # it may be a link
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
        return Mark(listing, self.clean.written | written)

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
        if stat.S_ISDIR(mode):
            path.mkdir(parents=True, exist_ok=True)
        elif name in mark.written:
            with suppress(FileNotFoundError):
                path.chmod(stat.S_IRUSR | stat.S_IWUSR)
            path.write_bytes(mark.written[name])
            path.chmod(mode)
            os.utime(path, ns=(modified, modified))
        elif source := self._sources.get(name):
            self._copy(source, path)
            if stat.S_ISREG(mode) and signature(path.stat())[1:] != wanted[1:]:
                file = Path(os.path.relpath(source, self._original.source)).as_posix()
                raise SensorError(f"{file} changed while the sensor ran", "run the gate again")

    def _copy_all(self, folder: Path, sources: Mapping[str, Path]) -> None:
        prefix = folder.relative_to(self.watched).as_posix()
        for parent in {name.rpartition("/")[0] for name in sources}:
            (folder / parent).mkdir(parents=True, exist_ok=True)
        for name, source in sources.items():
            self._sources[f"{prefix}/{name}"] = source
            # What is unreadable or gone by now is missed by the tests, if they need it.
            with suppress(PermissionError, FileNotFoundError):
                self._copy(source, folder / name)

    def _copy(self, source: Path, target: Path) -> None:
        mode = source.lstat().st_mode
        if stat.S_ISDIR(mode):
            target.mkdir(exist_ok=True)
        elif stat.S_ISLNK(mode):
            target.symlink_to(self._link_target(source), source.is_dir())
        elif not (source in self._large_files and self._placeholder(source, target)):
            shutil.copy2(source, target)

    def _placeholder(self, source: Path, target: Path) -> bool:
        (self.private / placeholders.FOLDER).mkdir(exist_ok=True)
        try:
            placeholders.create(str(self.private), str(source), str(target))
        except OSError:  # such as on a file system without hard links
            return False
        shutil.copystat(source, target)
        return True

    def _link_target(self, link: Path) -> Path:
        """A link into the project, or to a folder above it, must not let a write through."""
        original = self._original
        target = Path(os.path.realpath(link))
        if target.is_relative_to(original.source):
            inner = original.root / target.relative_to(original.source)
            return Path(original.moved(str(inner), self.root))
        in_checkout = original.checkout and target.is_relative_to(original.checkout.top)
        if in_checkout or original.root.is_relative_to(target):
            return self._counterpart(target) or self._anchor
        return target

    def _counterpart(self, folder: Path) -> Path | None:
        anchor = self._original.anchor
        return self._anchor / folder.relative_to(anchor) if folder.is_relative_to(anchor) else None


def _remove(path: Path) -> None:
    remove(path)
    if os.path.lexists(path):
        raise PermissionError(errno.EACCES, f"{path.name} cannot be removed")
