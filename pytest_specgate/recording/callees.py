"""Says what is being called, and whether it checks something, without running any of its code."""

import re
import sys
import sysconfig

# Bound now, so that a test's mock of a builtin neither sees nor steers us.
from builtins import issubclass, range, str, type  # noqa: UP029
from collections.abc import Iterable
from fnmatch import translate
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from pytest_specgate.recording.snapshots import (
    attributes,
    class_attribute,
    module_of,
    name_of,
    namespace_of,
    plain_text,
    shape_of,
)
from specgate_analyzers.checks.trace import Origin, RawCallee
from specgate_analyzers.python.asserting_calls import is_library_check, is_route

_STANDARD_FOLDER = sysconfig.get_path("stdlib")
_MOST_WRAPPERS = 8
_module_namespace = namespace_of(ModuleType)["__dict__"].__get__


class Callees:
    def __init__(self, roots: Iterable[str]) -> None:
        self._prefixes = tuple(f"{root.rstrip('/')}/" for root in map(_forward, roots))
        self._homes: dict[str, tuple[Origin, str]] = {}
        self._helper_files: set[str] = set()
        self._helpers: re.Pattern[str] | None = None

    def name_helpers(self, names: Iterable[str]) -> None:
        """`verify`, `shop.testing.verify` and `shop.testing.*` all name the same function."""
        patterns = "|".join(map(translate, names))
        self._helpers = re.compile(rf"(?:^|\.)(?:{patterns})") if patterns else None

    def mark_as_test_code(self, path: str, file: str) -> None:
        self._homes[path] = ("test", file)

    def mark_as_helper(self, file: str) -> None:
        self._helper_files.add(file)

    def home(self, path: str) -> tuple[Origin, str]:
        """Whose code a file holds, and the project's name for it."""
        if (known := self._homes.get(path)) is None:
            known = self._homes[path] = self._find_home(_forward(path))
        return known

    def describe(self, target: Any) -> RawCallee:
        is_bound = type(target) is MethodType or type(target) is BuiltinFunctionType
        owner = target.__self__ if is_bound else None
        for _ in range(_MOST_WRAPPERS):
            if type(target) is MethodType:
                target = target.__func__
            elif type(target) is partial:
                target = target.func
            elif type(target) is FunctionType and "assert_called" in target.__dict__:
                target = target.__dict__.get("mock")  # made by autospec
            elif type(target) is FunctionType and "__wrapped__" in target.__dict__:
                target = target.__dict__["__wrapped__"]
            else:
                break
        callee = self._describe_plain(target)
        if callee[0] == "standard" and owner is not None:
            # A method that one of the project's classes inherits acts on the project's object.
            origin, module, _, file, _ = self._describe_class(type(owner))
            if origin == "project":
                return (origin, module, callee[2], file, 0)
        return callee

    def is_check(self, callee: RawCallee) -> bool:
        origin, module, name, file, _ = callee
        if origin in ("stub", "mock"):
            return False
        if self._helpers and self._helpers.search(f"{module}.{name}"):
            return True
        # The checks inside test code are recorded one by one, and the project's own
        # `assert_allowed` is code under test.
        if origin == "test" or (origin == "project" and file not in self._helper_files):
            return False
        return is_library_check(f"{module}.{name}")

    def _describe_plain(self, target: Any) -> RawCallee:
        cls = type(target)
        if cls is FunctionType:
            code = target.__code__
            origin, file = self.home(code.co_filename)
            module = target.__module__ if type(target.__module__) is str else ""
            return (origin, module, plain_text(target.__qualname__), file, code.co_firstlineno)
        if cls is BuiltinFunctionType:
            module = target.__module__ or module_of(type(target.__self__))
            return (self._home_of_module(module)[0], module, target.__name__, "", 0)
        if issubclass(cls, type):
            return self._describe_class(target)
        if "NonCallableMock" in shape_of(cls).types:
            stored = attributes(target)
            runs_code = stored.get("_mock_wraps") is not None or _is_callable(
                stored.get("_mock_side_effect")
            )
            return ("mock" if runs_code else "stub", "", "", "", 0)
        if name_of(cls) == "_lru_cache_wrapper":
            return self.describe(cls.__dict__["__dict__"].__get__(target).get("__wrapped__"))
        return self._describe_class(cls)

    def _describe_class(self, cls: type) -> RawCallee:
        origin, file = self._home_of_module(module_of(cls))
        return (origin, module_of(cls), name_of(cls), file, 0)

    def _home_of_module(self, name: str) -> tuple[Origin, str]:
        module = sys.modules.get(name)
        if not issubclass(type(module), ModuleType):
            return ("library", "")
        path = _module_namespace(module).get("__file__")
        return self.home(path) if type(path) is str else ("standard", "")

    def _find_home(self, path: str) -> tuple[Origin, str]:
        if "/site-packages/" in path or "/dist-packages/" in path:
            return ("library", "")
        if path.startswith((_forward(_STANDARD_FOLDER), "<frozen")):
            return ("standard", "")
        for prefix in self._prefixes:
            if path.startswith(prefix):
                return ("project", path.removeprefix(prefix))
        return ("library", "")


def demands_request(target: Any, callee: RawCallee) -> bool:
    """Whether this adds a route to an HTTP mock that fails the test unless each is requested."""
    if not is_route(callee[1], callee[2]):
        return False
    method = target.func if type(target) is partial else target
    stored = attributes(method.__self__) if type(method) is MethodType else {}
    flag = stored.get("assert_all_requests_are_fired", stored.get("_assert_all_called"))
    return flag is True


def _forward(path: str) -> str:
    return path.replace("\\", "/")


def _is_callable(effect: object) -> bool:
    """An exception class as a side effect is a scripted answer, not code."""
    cls = type(effect)
    return not issubclass(cls, type) and class_attribute(cls, "__call__") is not None
