"""Notices when tests leave something behind: in the project's objects, the process or the files.

A process serves another mutant only while nothing has changed, so that it is as good as a new one.
"""

import gc
import io
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from operator import is_
from pathlib import Path
from types import CodeType, FrameType, FunctionType, GeneratorType, ModuleType, TracebackType
from typing import Any, Literal, get_args

import pytest

from pytest_specgate.sensor.workspace.listing import Listing, list_folder
from specgate_analyzers.python.sources import SourceTree

_MOST_OBJECTS = 50_000
_GROUP_SIZE = 200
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
_Holdings = Sequence[tuple[object, list[object]]]  # objects, each with what it refers to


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


class _Group:
    """Some objects, and what each refers to. One call tells that all of them are as they were."""

    def __init__(self, reach: Reach, contents: _Holdings) -> None:
        self.reach = reach
        self._holders = [holder for holder, _ in contents]
        self._contents = [held for _, held in contents]
        self.held = gc.get_referents(*self._holders)

    def changed_contents(self) -> list[list[object]]:
        """What each object that has changed holds now."""
        held = gc.get_referents(*self._holders)
        if _identical(held, self.held):
            return []
        pairs = zip(map(_contents, self._holders), self._contents, strict=True)
        changed = [now for now, before in pairs if not _identical(now, before)]
        if not changed:  # only bookkeeping
            self.held = held
        return changed

    def catch_up(self) -> None:
        if not _identical(held := gc.get_referents(*self._holders), self.held):
            self._contents, self.held = [*map(_contents, self._holders)], held


class State:
    def __init__(self, tree: SourceTree, watched: Path) -> None:
        self._tree, self._watched = tree, watched
        self._groups: list[_Group] = []
        self._seen: dict[int, object] = {}  # kept alive, so that no other object gets the ID
        self._names: set[object] = set()
        self._room = _MOST_OBJECTS
        self._module_count = 0
        self.opaque = False  # it holds something whose changes cannot be seen
        self._marks: list[object] = []
        self._walk_modules(self._new_modules())
        self._surroundings = self._look_around()
        held = sum(len(group.held) for group in self._groups)
        self.size = held + 30 * len(self._surroundings[0])  # a measure of one check

    def change(self) -> Reach | None:
        """Where something has changed: in reach of any test, of one module's, or of one's rows."""
        if self._new_modules() or self._look_around() != self._surroundings:
            return "shared"
        return next((group.reach for group in self._groups if group.changed_contents()), None)

    def catch_up(self) -> None:
        """Takes things as they are now for the normal state."""
        for group in self._groups[:]:
            for contents in group.changed_contents():
                self._walk(contents[:], group.reach)
            group.catch_up()
        if modules := self._new_modules():
            self._walk_modules(modules)
        self._groups.sort(key=lambda group: get_args(Reach).index(group.reach))
        self._surroundings = self._look_around()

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

    def _new_modules(self) -> dict[str, ModuleType]:
        if len(sys.modules) == self._module_count:
            return {}
        modules = project_modules(self._tree.root).items()
        new = {file: module for file, module in modules if id(vars(module)) not in self._seen}
        if not new:
            self._module_count = len(sys.modules)
        return new

    def _walk_modules(self, modules: dict[str, ModuleType]) -> None:
        by_reach: dict[Reach, list[dict[str, Any]]] = {"shared": [], "test-module": []}
        for file, module in modules.items():
            namespace = self._seen[id(vars(module))] = vars(module)
            self._names.add(namespace.get("__name__"))
            by_reach["test-module" if self._tree.is_test_module(file) else "shared"] += [namespace]
        for reach, namespaces in by_reach.items():
            contents = [(namespace, _contents(namespace)) for namespace in namespaces]
            self._add(contents, reach)
            self._walk([value for _, values in contents for value in values], reach)
        marks, self._marks = self._marks, []
        self._walk([each for mark in marks for each in _contents(mark)], "rows")

    def _walk(self, pending: list[object], reach: Reach) -> None:
        """Adds every object that these lead to, short of other people's code."""
        found: list[tuple[object, list[object]]] = []
        while pending and len(found) < self._room:
            each = pending.pop()
            kind: type = type(each)
            if kind in _CONSTANT or (key := id(each)) in self._seen:
                continue
            self._seen[key] = each
            if type(each) is FunctionType:
                pending += (vars(each), each.__closure__, each.__defaults__, each.__kwdefaults__)
            elif kind is pytest.Mark and reach != "rows":
                self._marks.append(each)
            elif _is_mock(kind):
                self.opaque = True  # it records its calls, in a graph that is too large to walk
            elif self._is_state(each, kind):
                self.opaque |= _is_opaque(kind)
                found.append((each, _contents(each)))
                pending += found[-1][1]
        self.opaque |= bool(pending)
        self._add(found, reach)

    def _add(self, contents: _Holdings, reach: Reach) -> None:
        self._room -= len(contents)
        for start in range(0, len(contents), _GROUP_SIZE):
            self._groups.append(_Group(reach, contents[start : start + _GROUP_SIZE]))

    def _is_state(self, each: object, kind: type) -> bool:
        is_class = issubclass(kind, type)
        return each.__module__ in self._names if is_class else not _is_tooling(kind)


def _contents(holder: object) -> list[object]:
    if type(holder) is not dict:
        return gc.get_referents(holder)
    contents: list[object] = []
    for item in holder.items():
        if type(item[0]) is not str or item[0] not in _BOOKKEEPING:
            contents += item
    return contents


def _identical(now: list[object], before: list[object]) -> bool:
    return len(now) == len(before) and all(map(is_, now, before))


@cache
def _is_tooling(kind: type) -> bool:
    # Markers hold the rows of `parametrize`, which a mutant can change in place.
    if kind.__module__ == _MARKS and kind is not pytest.MarkGenerator:
        return False
    return issubclass(kind, _MACHINERY) or _package(kind) in _TOOL_PACKAGES


@cache
def _is_mock(kind: type) -> bool:
    return any(base.__name__ == "NonCallableMock" for base in kind.__mro__)


@cache
def _is_opaque(kind: type) -> bool:
    iterator = hasattr(kind, "__next__") and not issubclass(kind, io.IOBase | GeneratorType)
    return iterator or issubclass(kind, _OPAQUE) or _package(kind) in _OPAQUE_PACKAGES


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]
