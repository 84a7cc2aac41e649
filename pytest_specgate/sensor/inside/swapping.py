"""Puts a mutant into a running process by exchanging the code of its function objects."""

import gc
import os
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType

from pytest_specgate.sensor.protocol import Swap


class Swapper:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._functions: dict[tuple[str, int, str], set[FunctionType]] = defaultdict(set)
        self._originals: list[tuple[FunctionType, CodeType]] = []

    def find_functions(self) -> None:
        """Adds those that are new since the last `gc.freeze`, so call it before the next."""
        prefix = os.path.join(self._root, "")
        for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
            if (code := function.__code__).co_filename.startswith(prefix):
                self._functions[_key(code)].add(function)

    def apply(self, swap: Swap) -> bool:
        """Whether the process now behaves as if it had imported the mutant."""
        path = str(self._root / swap.file)
        try:
            clean = _function_in(swap.clean, path, swap.name)
            mutated = _function_in(swap.mutated, path, swap.name)
        except SyntaxError:
            return False
        if clean is None or mutated is None or _key(clean) not in self._functions:
            return False
        exchanges = []
        for old, new in _pairs(clean, mutated):
            for function in self._functions.get(_key(old), ()):
                # Other code than we compiled is an import hook's work, or another lambda's.
                if function.__code__ != old or new is None or _shape(new) != _shape(old):
                    return False
                exchanges.append((function, new))
        for function, code in exchanges:
            self._originals.append((function, function.__code__))
            function.__code__ = code
        return True

    def undo(self) -> None:
        while self._originals:
            function, code = self._originals.pop()
            function.__code__ = code


@lru_cache(maxsize=4)
def _function_in(source: str, path: str, name: str) -> CodeType | None:
    with warnings.catch_warnings():
        # A warning as it compiles may be an error for the project: only an import can tell.
        warnings.simplefilter("error")
        level = [compile(source, path, "exec", dont_inherit=True)]
    while level := [inner for code in level for inner in _inner(code)]:
        for code in level:
            if code.co_name == name and code.co_flags & 1:  # a function, not a class of that name
                return code
    return None


def _pairs(old: CodeType, new: CodeType | None) -> Iterator[tuple[CodeType, CodeType | None]]:
    """A function and those nested in it, of which closures may be alive, each with its mutant."""
    yield old, new
    before, after = _inner(old), _inner(new) if new else []
    aligned = [code.co_name for code in before] == [code.co_name for code in after]
    for index, code in enumerate(before):
        yield from _pairs(code, after[index] if aligned else None)


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _key(code: CodeType) -> tuple[str, int, str]:
    return os.path.normpath(code.co_filename), code.co_firstlineno, code.co_name


def _shape(code: CodeType) -> tuple[object, ...]:
    return code.co_freevars, code.co_flags, code.co_argcount, code.co_kwonlyargcount
