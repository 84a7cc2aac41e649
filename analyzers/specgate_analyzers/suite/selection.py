"""Which files and tests pytest's settings take."""

from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatch
from pathlib import PurePosixPath
from posixpath import normpath
from typing import Literal

from specgate_analyzers.core.records import NodeId, file_of
from specgate_analyzers.python.collection_settings import Expression
from specgate_analyzers.python.files import fits_path
from specgate_analyzers.python.sources import SourceTree

Obstacle = Literal["testpaths", "norecursedirs"]


class Selection:
    def __init__(self, tree: SourceTree) -> None:
        self._tree, self._addopts = tree, tree.collection.addopts
        self._testpaths = self._found(tree.collection.testpaths) or {"."}
        self._arguments = self._found(file_of(path) for path in self._addopts.paths)

    @property
    def narrowing(self) -> set[str]:
        """The options in `addopts` that leave tests out."""
        return {option for option, _ in self._options("", ())}

    def takes_class(self, name: str) -> bool:
        return _fits(name, self._tree.collection.python_classes)

    def takes_function(self, name: str) -> bool:
        return _fits(name, self._tree.collection.python_functions)

    def takes_file(self, file: str) -> bool:
        """A file that is named outright need not fit `python_files`."""
        return self._tree.is_test_module(file) or file in (self._arguments or self._testpaths)

    def obstacle(self, file: str) -> Obstacle | None:
        """The setting that keeps pytest from a file, where no argument says where to look."""
        return self._obstacle(file, self._testpaths)

    def leaves_out_file(self, file: str) -> str:
        """The setting that keeps a plain run from a file; empty if there is none."""
        obstacle = self._obstacle(file, self._arguments or self._testpaths)
        if obstacle == "testpaths" and self._arguments:
            return f"addopts = {' '.join(self._addopts.paths)}"
        if not obstacle and not self.takes_file(file):
            return "python_files"
        return obstacle or ""

    def leaves_out_test(self, test_id: str, marks: Collection[str]) -> str:
        """The option in `addopts` that keeps a test from running; empty if there is none."""
        options = self._options(test_id, marks)
        return next((option for option, refuses in options if refuses), "")

    def _options(self, test_id: str, marks: Collection[str]) -> Iterator[tuple[str, bool]]:
        """Each option that narrows a run, and whether it leaves this test out."""
        addopts, test = self._addopts, NodeId.parse(test_id)
        for path in addopts.ignore:
            yield f"--ignore {path}", is_under(test.file, path)
        for path in addopts.ignore_glob:
            yield f"--ignore-glob {path}", is_under(test.file, path)
        for prefix in addopts.deselect:
            yield f"--deselect {prefix}", test_id.startswith(prefix.removeprefix("./"))
        if addopts.keyword.text:
            names = " ".join((*test.file.split("/"), *test.names, *marks)).lower()
            selected = addopts.keyword.evaluate(lambda word, **_: word.lower() in names)
            yield f"-k {addopts.keyword.text}", not selected
        if addopts.markexpr.text:
            yield f"-m {addopts.markexpr.text}", not selects(addopts.markexpr, marks)
        if any("::" in path for path in addopts.paths):
            named = any(_names_test(path, test) for path in addopts.paths)
            yield f"addopts = {' '.join(addopts.paths)}", not named

    def _obstacle(self, file: str, starts: Collection[str]) -> Obstacle | None:
        path = PurePosixPath(file)
        for step in (path, *path.parents):
            if str(step) in starts:
                return None
            is_folder = step is not path and step.name
            if is_folder and fits_path(str(step), self._tree.collection.norecursedirs):
                return "norecursedirs"
        return "testpaths"

    def _found(self, patterns: Iterable[str]) -> set[str]:
        """The files and folders of the project that the patterns lead to."""
        found: set[str | None] = set()
        for pattern in map(PurePosixPath, patterns):
            if pattern.is_absolute() or not pattern.parts:
                found.add(self._tree.relative(str(pattern)))
            else:
                found.update(map(self._tree.relative, self._tree.root.glob(str(pattern))))
        return {path for path in found if path}


def selects(expression: Expression, marks: Collection[str]) -> bool:
    """Whether `-m` takes a test with these marks. Their arguments are not known."""
    return expression.evaluate(lambda name, **_: name in marks)


def is_under(file: str, path: str) -> bool:
    pattern = normpath(path.replace("\\", "/"))
    return pattern == "." or fnmatch(file, pattern) or fnmatch(file, f"{pattern}/*")


def _names_test(argument: str, test: NodeId) -> bool:
    named = NodeId.parse(argument)
    return is_under(test.file, named.file) and test.names[: len(named.names)] == named.names


def _fits(name: str, patterns: Collection[str]) -> bool:
    return any(name.startswith(pattern) or fnmatch(name, pattern) for pattern in patterns)
