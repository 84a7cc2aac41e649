"""Imports test code with probes in it. The bytecode has a cache of its own, apart from pytest's."""

import ast
import marshal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from pathlib import Path
from types import CodeType, ModuleType

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook

from pytest_specgate.recording import instrument
from pytest_specgate.recording.callees import Callees
from specgate_analyzers.checks import spelling, trace
from specgate_analyzers.python import asserting_calls, syntax
from specgate_analyzers.python.sources import Collection, SourceTree


class ProbingFinder(MetaPathFinder):
    def __init__(self, config: pytest.Config, callees: Callees) -> None:
        self.config = config
        self.probed: set[str] = set()
        self._callees = callees
        self._searching: set[str] = set()
        self._tree = SourceTree(config.rootpath, Collection(tuple(config.getini("python_files"))))

    @cached_property
    def recipe(self) -> bytes:
        """All that decides the bytecode, apart from the source and its name."""
        hook = self.config.getini("enable_assertion_pass_hook")
        settings = f"{pytest.__version__} {hook} {sys.flags.optimize}".encode()
        modules = (instrument, asserting_calls, spelling, syntax, trace)
        ours = (Path(module.__file__ or "").read_bytes() for module in modules)
        return MAGIC_NUMBER + source_hash(b"".join((settings, *ours)))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # A later finder may itself ask all the others, this one included.
        if name in self._searching:
            return None
        self._searching.add(name)
        try:
            later = sys.meta_path[sys.meta_path.index(self) + 1 :]
            finders = (each for each in later if hasattr(each, "find_spec"))
            spec = next(
                filter(None, (each.find_spec(name, path, target) for each in finders)), None
            )
        finally:
            self._searching.discard(name)
        if spec:
            self._take_over(spec)
        return spec

    def _take_over(self, spec: ModuleSpec) -> None:
        loader, path = spec.loader, spec.origin or ""
        rewritten = isinstance(loader, AssertionRewritingHook)
        file = self._callees.home(path)[1]
        if not file or not (rewritten or type(loader) is SourceFileLoader):
            return
        role = self._tree.role(file)
        if role == "helper":
            self._callees.mark_as_helper(file)
        elif role != "project":
            self._callees.mark_as_test_code(path, file)
        elif not rewritten:
            return
        if isinstance(loader, AssertionRewritingHook):
            # Else pytest would warn that the module was imported too early to be rewritten.
            loader._rewritten_names[spec.name] = Path(path)
        self.probed.add(path)
        spec.loader = _ProbingLoader(spec.name, path, file, rewritten, self)


class _ProbingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, file: str, rewrite: bool, finder: ProbingFinder):
        super().__init__(name, path)
        self._file, self._rewrite, self._finder = file, rewrite, finder

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        names = f"{self.path} {self._file} {self._rewrite}".encode(errors="replace")
        stamp = self._finder.recipe + source_hash(names + source)
        cache = cache_from_source(self.path, optimization="specgate")
        with suppress(OSError, ValueError, EOFError, TypeError):
            cached = self.get_data(cache)
            if cached.startswith(stamp):
                code: CodeType = marshal.loads(cached[len(stamp) :])
                return code
        code = self._compile(source)
        if not sys.dont_write_bytecode:
            self.set_data(cache, stamp + marshal.dumps(code))
        return code

    def _compile(self, source: bytes) -> CodeType:
        module = ast.parse(source, self.path)
        instrument.instrument(module, self._file)
        if self._rewrite:
            instrument.ProbeAwareRewriter(self.path, self._finder.config, source).run(module)
        return compile(module, self.path, "exec", dont_inherit=True)
