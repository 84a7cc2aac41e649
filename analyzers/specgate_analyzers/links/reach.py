"""Which test modules a plain `pytest` run comes to."""

from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import Literal

from specgate_analyzers.python.sources import SourceTree

Obstacle = Literal["testpaths", "norecursedirs"]

_PROJECT_MARKS = frozenset(
    {"pyproject.toml", "pytest.ini", "pytest.toml", "setup.py", "setup.cfg", "tox.ini"}
)


class Reach:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        patterns = [PurePosixPath(path).as_posix() for path in tree.collection.testpaths]
        inside = [each for each in patterns if not PurePosixPath(each).is_absolute()]
        found = [p for each in inside if each != "." for p in tree.root.glob(each)]
        self._starts = {tree.relative(path) for path in found}
        # pytest starts from the root if `testpaths` leads nowhere.
        if not found or "." in patterns:
            self._starts.add(".")

    def obstacle(self, file: str) -> Obstacle | None:
        """The setting that keeps pytest from the file."""
        path = PurePosixPath(file)
        for step in (path, *path.parents):
            if str(step) in self._starts:
                return None
            if step is not path and step.name and self._is_skipped(step):
                return "norecursedirs"
        return "testpaths"

    def in_nested_project(self, file: str) -> bool:
        """A sample project or a second checkout has specs of its own, and its IDs are theirs."""
        folders = (self._tree.root / each for each in PurePosixPath(file).parents if each.name)
        marks = (*_PROJECT_MARKS, ".specs", ".kiro", ".git")
        return any((folder / mark).exists() for folder in folders for mark in marks)

    def _is_skipped(self, folder: PurePosixPath) -> bool:
        return any(
            fnmatch(f"/{folder}", f"*/{pattern}")
            if "/" in pattern
            else fnmatch(folder.name, pattern)
            for pattern in self._tree.collection.norecursedirs
        )
