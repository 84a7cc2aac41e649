"""Puts a mutant of a module's constants into a running process, by building them again."""

import __future__

import re
import warnings
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from pytest_specgate.sensor.inside.state import project_modules
from pytest_specgate.sensor.protocol import Rebuild

_SCALARS = (str, bytes, int, float, bool, complex, type(None), range, re.Pattern)
_ABSENT = object()


class Rebinder:
    def __init__(self, root: Path) -> None:
        self._modules = project_modules(root)
        self._clean: dict[tuple[str, ...], dict[str, Any]] = {}
        self._originals: list[tuple[dict[str, Any], str, object]] = []

    def apply(self, rebuild: Rebuild) -> bool:
        """Whether the process now behaves as if it had imported the mutant."""
        if (module := self._modules.get(rebuild.file)) is None:
            return False
        live = vars(module)
        try:
            clean = self._clean_values(rebuild, module.__name__)
            mutated = _values(rebuild.mutated, module.__name__)
            changed = [name for name in clean if not _same(clean[name], mutated.get(name, _ABSENT))]
            faithful = clean.keys() == mutated.keys() and all(
                name not in rebuild.barred
                and _is_data(mutated[name])
                and _same(clean[name], live.get(name, _ABSENT))
                for name in changed
            )
        except (Exception, SystemExit):  # what an import makes of that, only an import can tell
            return False
        if not faithful:
            return False
        for name in changed:
            self._originals.append((live, name, live[name]))
            live[name] = mutated[name]
        return True

    def import_error(self, rebuild: Rebuild) -> str:
        """The exception that an import of the mutant is sure to raise, if any."""
        module = self._modules.get(rebuild.file)
        clean = self._clean.get(rebuild.clean)
        if module is None or clean is None:
            return ""
        # Other code that changes these values at import could keep the error from happening.
        with suppress(Exception):
            if all(_same(value, vars(module).get(name, _ABSENT)) for name, value in clean.items()):
                return _error_of(rebuild.mutated, module.__name__)
        return ""

    def _clean_values(self, rebuild: Rebuild, module: str) -> dict[str, Any]:
        if rebuild.clean not in self._clean:
            self._clean[rebuild.clean] = _values(rebuild.clean, module)
        return self._clean[rebuild.clean]

    def undo(self) -> None:
        while self._originals:
            namespace, name, value = self._originals.pop()
            namespace[name] = value


def _values(statements: tuple[str, ...], module: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": module}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for statement in statements:
            exec(_compiled(statement), namespace)
    # The functions that built the values have done their work; a lambda is a value.
    return {
        name: value
        for name, value in namespace.items()
        if name not in ("__builtins__", "__doc__", "__annotations__")
        and not (type(value) is FunctionType and value.__name__ == name)
    }


def _error_of(statements: tuple[str, ...], module: str) -> str:
    try:
        _values(statements, module)
    except (Warning, SystemExit):
        return ""
    except Exception as error:
        return type(error).__name__
    return ""


@lru_cache(maxsize=1024)
def _compiled(statement: str) -> CodeType:
    code: CodeType = compile(statement, "<tables>", "exec", __future__.annotations.compiler_flag)
    return code


def _same(one: object, other: object) -> bool:
    # `==` alone takes 1 for True, and the text of a long pattern is cut short.
    return one is other or (one == other and (isinstance(one, set) or repr(one) == repr(other)))


def _is_data(value: Any) -> bool:
    if type(value) is dict:
        return all(map(_is_data, value.items()))
    if type(value) in (list, tuple, set, frozenset):
        return all(map(_is_data, value))
    return type(value) in _SCALARS
