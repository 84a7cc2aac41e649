"""Notices when tests leave something behind: in the project's objects, the process or the files.

A process serves another mutant only while nothing has changed, so that it is as good as a new one.
"""

import gc
import io
import os
import random
import sys
from collections.abc import Iterator
from functools import cache
from operator import is_
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType, TracebackType

import pytest

from pytest_specgate.sensor.listing import list_folder

_MOST_OBJECTS = 50_000
_CONSTANT = frozenset({str, bytes, int, float, bool, complex, type(None), CodeType, range})
_MARKS = "_pytest.mark.structures"
_MACHINERY = (ModuleType, FrameType, TracebackType)
_TOOL_PACKAGES = ("_pytest", "pluggy", "pytest_specgate", "coverage", "logging", "typing", "_abc")
# These change without changing what they refer to.
_OPAQUE = (bytearray, random.Random, io.StringIO, io.BytesIO)
_OPAQUE_PACKAGES = ("sqlite3", "array", "numpy", "socket", "_socket")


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
    def __init__(self, root: Path, watched: Path) -> None:
        self._root, self._watched = root, watched
        modules = project_modules(root)
        self._module_count, self._own_modules = len(sys.modules), len(modules)
        self.opaque = False  # it holds something whose changes cannot be seen
        self._holders = self._walk([vars(module) for module in modules.values()])
        self._held = gc.get_referents(*self._holders)
        self._surroundings = self._look_around()
        self.size = len(self._held) + 30 * len(self._surroundings[0])  # a measure of one check

    def changed(self) -> bool:
        held = gc.get_referents(*self._holders)
        if len(held) != len(self._held) or not all(map(is_, held, self._held)):
            return True
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            if len(project_modules(self._root)) != self._own_modules:
                return True
        return self._look_around() != self._surroundings

    def _look_around(self) -> tuple[dict[str, tuple[int, int, int]], object]:
        try:
            folder = os.getcwd()
        except FileNotFoundError:
            folder = ""
        environment = dict(getattr(os.environ, "_data", os.environ))
        return list_folder(self._watched), (folder, environment, sys.path[:])

    def _walk(self, namespaces: list[dict[str, object]]) -> list[object]:
        """Every object that the project's modules lead to, short of other people's code."""
        names = {namespace.get("__name__") for namespace in namespaces}
        seen = {id(namespace) for namespace in namespaces}
        pending: list[object] = []
        for namespace in namespaces:
            seen.add(id(namespace.setdefault("__warningregistry__", {})))
            pending += [value for name, value in namespace.items() if not _is_machinery(name)]
        holders: list[object] = [*namespaces]
        while pending and len(holders) < _MOST_OBJECTS:
            each = pending.pop()
            kind = type(each)
            if kind in _CONSTANT or id(each) in seen:
                continue
            seen.add(id(each))
            if each.__module__ not in names if issubclass(kind, type) else _is_tooling(kind):
                continue
            self.opaque |= _is_opaque(kind)
            holders.append(each)
            if type(each) is FunctionType:
                pending += (vars(each), each.__closure__, each.__defaults__, each.__kwdefaults__)
            else:
                pending += gc.get_referents(each)
        self.opaque |= bool(pending)
        return holders


def _is_machinery(name: str) -> bool:
    return name in ("__spec__", "__loader__", "__builtins__", "__path__")


@cache
def _is_tooling(kind: type) -> bool:
    # Markers hold the rows of `parametrize`, which a mutant can change in place.
    if kind.__module__ == _MARKS and kind is not pytest.MarkGenerator:
        return False
    return issubclass(kind, _MACHINERY) or _package(kind) in _TOOL_PACKAGES


@cache
def _is_opaque(kind: type) -> bool:
    iterator = hasattr(kind, "__next__") and not issubclass(kind, io.IOBase)
    return iterator or issubclass(kind, _OPAQUE) or _package(kind) in _OPAQUE_PACKAGES


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]
