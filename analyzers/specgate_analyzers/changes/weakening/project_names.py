"""What the comparison of tests needs to know of the code under test."""

import builtins
import re
from collections import defaultdict
from functools import cached_property

from specgate_analyzers.changes.change import Change
from specgate_analyzers.python.sources import SourceTree

_CLASS = re.compile(r"(?m)^[ \t]*class (\w+)\(([^()]{1,500})\)")


class ProjectNames:
    def __init__(self, change: Change) -> None:
        self._change, self.code_changed = change, change.touches_code

    def ancestors(self, name: str) -> set[str]:
        """The names of a class's bases, at any distance."""
        found = {"object", "BaseException"} | ({"Exception"} if name != "BaseException" else set())
        waiting = [name]
        while waiting:
            built_in = getattr(builtins, current := waiting.pop(), None)
            bases = [each.__name__ for each in getattr(built_in, "__mro__", ())[1:]]
            waiting += (fresh := {*bases, *self._bases.get(current, ())} - found)
            found |= fresh
        return found

    def are_distinct(self, old: str, new: str) -> bool:
        """Whether two names stand side by side in the code: one is not the other renamed."""
        return old != new and old in self._words_after and new in self._words_before

    @cached_property
    def _words_before(self) -> set[str]:
        return _words(self._change.before)

    @cached_property
    def _words_after(self) -> set[str]:
        return _words(self._change.after)

    @cached_property
    def _bases(self) -> dict[str, set[str]]:
        bases = defaultdict(set)
        tree = self._change.after
        for text in map(tree.text_or_empty, tree.python_files):
            for name, listed in _CLASS.findall(text):
                bases[name].update(re.findall(r"(\w+)\s*(?:,|\[|$)", listed))
        return bases


def _words(tree: SourceTree) -> set[str]:
    texts = map(tree.text_or_empty, tree.project_code)
    return {word for text in texts for word in re.findall(r"\w+", text)}
