"""Notices when tests leave something behind: in the project's objects, the process or the files.

A process serves another mutant only while nothing has changed, so that it is as good as a new one.
"""

import gc
import io
import logging
import os
import random
import sys
from collections.abc import Iterator
from operator import is_
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType

import pytest

from pytest_specgate.sensor.listing import list_folder

_MOST_OBJECTS = 200_000
_CONSTANT = frozenset({str, bytes, int, float, bool, complex, type(None), CodeType, range})
_NOT_THE_PROJECTS = (ModuleType, logging.Logger, pytest.Config, pytest.Item, pytest.Collector)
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
        seen = {id(vars(module)) for _, module in module_files()}
        seen.add(id(__builtins__))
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
            if issubclass(kind, type):
                if each.__module__ not in names:
                    continue
            elif issubclass(kind, _NOT_THE_PROJECTS) or kind.__name__ == "_abc_data":
                continue
            elif kind is FunctionType:
                vars(each)  # made on first use, which would look like a change
            elif kind is not BuiltinFunctionType and _is_opaque(kind):
                self.opaque = True
            holders.append(each)
            pending += gc.get_referents(each)
        self.opaque |= bool(pending)
        return holders


def _is_machinery(name: str) -> bool:
    return name in ("__spec__", "__loader__", "__builtins__", "__path__")


def _is_opaque(kind: type) -> bool:
    package = str(kind.__module__).partition(".")[0]
    return issubclass(kind, _OPAQUE) or package in _OPAQUE_PACKAGES or hasattr(kind, "__next__")
