"""The project's files at the merge base, copied out of git into a temp folder.

The copy keeps the project's place in its repository, so that `../` leads to the same specs.
Paths in this module start at the top of the repository, unless it says otherwise.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pytest_specgate.git.repository import Repository
from specgate_analyzers.core.errors import InputError


class BaseFiles:
    def __init__(self, repository: Repository, commit: str, root: Path, folder: Path) -> None:
        """`repository` is opened at its top, and `root` is the project's folder today."""
        self._before: dict[str, tuple[Repository, str]] = {}  # who holds each file, and its object
        self._today: set[str] = set()
        self._unread_submodules: list[str] = []
        self._list(repository, commit, "")
        self._prefix = "".join(f"{part}/" for part in root.relative_to(repository.root).parts)
        self._old_prefix = self._former_place()
        self._top = folder.resolve() / "top"
        self.root = self._top / self._old_prefix
        self.root.mkdir(parents=True)
        # The search for specs above the rootdir ends at a `.git`.
        (folder / ".git").mkdir()

    @property
    def working_files(self) -> frozenset[str]:
        """The project's tracked and new files today, from the rootdir."""
        return frozenset(_below(self._prefix, self._today))

    @property
    def unread_submodules(self) -> list[str]:
        """Those of the project whose commit at the base is not at hand, from the rootdir."""
        return list(_below(self._old_prefix, self._unread_submodules))

    def export(self, wanted: Callable[[str], bool]) -> None:
        """Copies the project's files that are wanted by their paths from the rootdir."""
        files = [self._old_prefix + f for f in _below(self._old_prefix, self._before) if wanted(f)]
        if self._old_prefix != self._prefix:
            # What stayed behind when the project moved was never part of it.
            files = [file for file in files if file not in self._today]
        self._copy(files)

    def export_outer(self, paths: Iterable[str], wanted: Callable[[str], bool]) -> set[str]:
        """Copies what lies at paths such as `../specs`. Returns its files on either side."""
        paths = list(paths)
        before = self._outer(self._old_prefix, paths, filter(wanted, self._before))
        self._copy(before)
        today = self._outer(self._prefix, paths, filter(wanted, self._today))
        return {*before.values(), *today.values()}

    @staticmethod
    def _outer(prefix: str, paths: list[str], files: Iterable[str]) -> dict[str, str]:
        """The files at those paths and outside the project, each with its path from the rootdir."""
        starts = tuple(f"{posixpath.normpath(prefix + p)}/".removeprefix("./") for p in paths)
        outer = (f for f in files if f"{f}/".startswith(starts) and not f.startswith(prefix))
        return {file: posixpath.relpath(f"/{file}", f"/{prefix}") for file in outer}

    def _list(self, repository: Repository, commit: str | None, prefix: str) -> None:
        index = repository.index()
        before = repository.entries_at(commit) if commit else {}
        self._today.update(prefix + path for path in repository.working_files())
        for path in dict.fromkeys((*before, *index)):
            old, new, place = before.get(path), index.get(path), repository.root / path
            if new and new.is_skipped and not place.exists():
                continue  # outside a sparse checkout, and so on neither side
            if old and old.is_file:
                self._before[prefix + path] = repository, old.object
            old_commit = old.object if old and old.is_submodule else None
            if new and new.is_submodule:
                self._list_submodule(place, old_commit, prefix + path)
            elif old_commit:
                self._unread_submodules.append(prefix + path)

    def _list_submodule(self, place: Path, commit: str | None, path: str) -> None:
        if not (place / ".git").exists():
            return  # not checked out, so none of its tests can run
        submodule = Repository(place)
        if commit and not submodule.has_commit(commit):
            self._unread_submodules.append(path)
        else:
            self._list(submodule, commit, f"{path}/")

    def _former_place(self) -> str:
        """A project that the base lacks may have moved: from where most of its modules are gone."""
        if any(file.endswith(".py") for file in _below(self._prefix, self._before)):
            return self._prefix
        modules = {file for file in _below(self._prefix, self._today) if file.endswith(".py")}
        gone = [file for file in self._before.keys() - self._today if file.endswith(".py")]
        votes: Counter[str] = Counter()
        for parts in (file.split("/") for file in gone):
            for depth in range(len(parts)):
                if "/".join(parts[depth:]) in modules:
                    votes["".join(f"{part}/" for part in parts[:depth])] += 1
        best = max(sorted(votes), key=votes.__getitem__, default=None)
        if best is None:
            return self._prefix
        fewer = min(len(modules), len(list(_below(best, gone))))
        return best if votes[best] * 2 >= fewer else self._prefix

    def _copy(self, files: Iterable[str]) -> None:
        objects: dict[Repository, dict[str, str]] = defaultdict(dict)
        for file in files:
            repository, name = self._before[file]
            objects[repository][file] = name
        for repository, own in objects.items():
            for file, content in repository.contents(own):
                self._write(file, content)

    def _write(self, file: str, content: bytes) -> None:
        path = (self._top / file).resolve()
        if not path.is_relative_to(self._top):
            raise InputError("this path at the merge base leads out of the project", file)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            raise InputError(f"cannot be copied from the base: {error.strerror}", file) from error


def _below(prefix: str, paths: Iterable[str]) -> Iterator[str]:
    return (path.removeprefix(prefix) for path in paths if path.startswith(prefix))
