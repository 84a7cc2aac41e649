"""Notices when tests leave something behind: in the project's objects, the process or the files.

A process serves another mutant only while nothing has changed, so that it is as good as a new one.
"""

import gc
import io
import os
import sys
import threading
from collections.abc import Iterator
from functools import cache
from operator import is_
from pathlib import Path
from types import CodeType, FrameType, FunctionType, GeneratorType, ModuleType, TracebackType
from typing import Any, Literal

import pytest

from pytest_specgate.sensor.workspace.listing import Listing, list_folder
from specgate_analyzers.python.sources import SourceTree

_MOST_OBJECTS = 50_000
_CONSTANT = frozenset({str, bytes, int, float, bool, complex, type(None), CodeType, range})
_MARKS = "_pytest.mark.structures"
_MACHINERY = (ModuleType, FrameType, TracebackType)
_TOOL_PACKAGES = ("_pytest", "pluggy", "pytest_specgate", "coverage", "logging", "typing", "_abc")
# What Python, pickle and unittest note down in modules and classes as they go.
_BOOKKEEPING = frozenset(
    {"__spec__", "__loader__", "__builtins__", "__path__", "__warningregistry__", "__slotnames__"}
    | {"__annotations__", "__annotations_cache__", "_classSetupFailed", "_class_cleanups"}
    | {"tearDown_exceptions"}
)
# These change without changing what they refer to.
_OPAQUE = (bytearray, io.StringIO, io.BytesIO)
_OPAQUE_PACKAGES = ("sqlite3", "array", "numpy", "socket", "_socket")

Reach = Literal["shared", "test-module", "rows"]


def project_modules(root: Path) -> dict[str, ModuleType]:
    """The imported modules whose files lie in the copy, by relative path."""
    prefix = os.path.join(root, "")
    return {
        os.path.normpath(file)[len(prefix) :].replace(os.sep, "/"): module
        for file, module in module_files()
        if file.startswith(prefix)
    }


def module_files() -> Iterator[tuple[str, ModuleType]]:
    for module in list(sys.modules.values()):
        # Any attribute of a lazy module may import it.
        if issubclass(type(module), ModuleType):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str):
                yield file, module


class State:
    def __init__(self, tree: SourceTree, watched: Path) -> None:
        self._root, self._watched = tree.root, watched
        modules = project_modules(tree.root)
        self._module_count, self._own_modules = len(sys.modules), len(modules)
        self._names = {vars(module).get("__name__") for module in modules.values()}
        self._seen = {id(vars(module)) for module in modules.values()}
        self._holders: list[Any] = []
        self.opaque = False  # it holds something whose changes cannot be seen
        self._marks: list[object] = []
        self._walk_modules([m for file, m in modules.items() if not tree.is_test_module(file)])
        self._shared_holders = len(self._holders)
        self._walk_modules([m for file, m in modules.items() if tree.is_test_module(file)])
        self._module_holders = len(self._holders)
        self._walk([each for mark in self._marks for each in _contents(mark)], rows=True)
        self._contents = [*map(_contents, self._holders)]
        self._held = gc.get_referents(*self._holders)
        self._surroundings = self._look_around()
        self.size = len(self._held) + 30 * len(self._surroundings[0])  # a measure of one check

    def change(self) -> Reach | None:
        """Where something has changed: in reach of any test, of one module's, or of one's rows."""
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            if len(project_modules(self._root)) != self._own_modules:
                return "shared"
        if self._look_around() != self._surroundings:
            return "shared"
        held = gc.get_referents(*self._holders)  # one call tells that all is as it was
        if _identical(held, self._held):
            return None
        for index, (holder, before) in enumerate(zip(self._holders, self._contents, strict=True)):
            if not _identical(_contents(holder), before):
                if index < self._shared_holders:
                    return "shared"
                return "test-module" if index < self._module_holders else "rows"
        self._held = held
        return None

    def _look_around(self) -> tuple[Listing, object]:
        try:
            folder = os.getcwd()
        except FileNotFoundError:
            folder = ""
        environment = dict(getattr(os.environ, "_data", os.environ))
        return list_folder(self._watched), (
            folder,
            environment,
            sys.path[:],
            threading.active_count(),
        )

    def _walk_modules(self, modules: list[ModuleType]) -> None:
        self._holders += map(vars, modules)
        self._walk([value for module in modules for value in _contents(vars(module))])

    def _walk(self, pending: list[object], *, rows: bool = False) -> None:
        """Adds every object that these lead to, short of other people's code."""
        while pending and len(self._holders) < _MOST_OBJECTS:
            each = pending.pop()
            kind: type = type(each)
            if kind in _CONSTANT or id(each) in self._seen:
                continue
            self._seen.add(id(each))
            if type(each) is FunctionType:
                pending += (vars(each), each.__closure__, each.__defaults__, each.__kwdefaults__)
            elif kind is pytest.Mark and not rows:
                self._marks.append(each)
            elif _is_mock(kind):
                self.opaque = True  # it records its calls, in a graph that is too large to walk
            elif self._is_state(each, kind):
                self.opaque |= _is_opaque(kind)
                self._holders.append(each)
                pending += _contents(each)
        self.opaque |= bool(pending)

    def _is_state(self, each: object, kind: type) -> bool:
        is_class = issubclass(kind, type)
        return each.__module__ in self._names if is_class else not _is_tooling(kind)


def _contents(holder: object) -> list[object]:
    if type(holder) is dict:
        items = (
            item
            for item in holder.items()
            if type(item[0]) is not str or item[0] not in _BOOKKEEPING
        )
        return [part for item in items for part in item]
    return gc.get_referents(holder)


def _identical(now: list[object], before: list[object]) -> bool:
    return len(now) == len(before) and all(map(is_, now, before))


@cache
def _is_tooling(kind: type) -> bool:
    # Markers hold the rows of `parametrize`, which a mutant can change in place.
    if kind.__module__ == _MARKS and kind is not pytest.MarkGenerator:
        return False
    return issubclass(kind, _MACHINERY) or _package(kind) in _TOOL_PACKAGES


def _is_mock(kind: type) -> bool:
    return any(base.__name__ == "NonCallableMock" for base in kind.__mro__)


@cache
def _is_opaque(kind: type) -> bool:
    iterator = hasattr(kind, "__next__") and not issubclass(kind, io.IOBase | GeneratorType)
    return iterator or issubclass(kind, _OPAQUE) or _package(kind) in _OPAQUE_PACKAGES


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]
