"""The project's files, each outlined once."""

from functools import cached_property

from specgate_analyzers.checks.outline import Outline
from specgate_analyzers.checks.syntax import Function
from specgate_analyzers.checks.trace import Callee
from specgate_analyzers.python.sources import SourceTree, UnreadableSource


class Code:
    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self._outlines: dict[str, Outline] = {}
        self._unreadable = {""}

    def outline(self, file: str) -> Outline:
        if file not in self._outlines:
            self._outlines[file] = Outline(self.tree, file)
        return self._outlines[file]

    def readable(self, file: str) -> Outline | None:
        try:
            return None if file in self._unreadable else self.outline(file)
        except UnreadableSource:
            self._unreadable.add(file)
            return None

    def function(self, callee: Callee | None) -> tuple[Outline, Function] | None:
        outline = self.readable(callee.file) if callee and callee.line else None
        function = outline.functions.get(callee.line) if outline and callee else None
        return (outline, function) if outline and function else None

    @cached_property
    def module_names(self) -> frozenset[str]:
        """The top-level names under which the project's code may be imported."""
        paths = (file.removeprefix("src/").removesuffix(".py") for file in self.tree.project_code)
        return frozenset(path.partition("/")[0] for path in paths)
