"""Collects only the few tests that are wanted, which is most of what a fresh import costs."""

import os
from pathlib import Path
from typing import Any

import pytest

from specgate_analyzers.core.records import file_of, function_id


class Narrowing:
    def __init__(self, wanted: frozenset[str], session: pytest.Session) -> None:
        """`wanted` are test functions, or whole test files."""
        self._wanted = wanted
        self._nodes: set[str] = set()
        for node in wanted:
            parts = node.split("::")
            self._nodes.update("::".join(parts[:end]) for end in range(1, len(parts) + 1))
        self._config = config = session.config
        self._files = {config.rootpath / file_of(node): file_of(node) for node in wanted}
        self._paths = set(self._files).union(*(file.parents for file in self._files))
        # pytest collects what its arguments name in any case, and fails if that is not there.
        if not config.option.pyargs:
            config.args[:] = filter(self._is_needed, config.args)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return None if collection_path in self._paths else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[Any] | None:
        return None if self._is_wanted(f"{collector.nodeid}::{name}") else []

    def _is_wanted(self, node: str) -> bool:
        return node in self._nodes or file_of(node) in self._wanted

    def _is_needed(self, argument: str) -> bool:
        text, colons, names = function_id(argument).partition("::")
        path = Path(os.path.abspath(self._config.invocation_params.dir / text))
        if colons and path in self._files:
            return self._is_wanted(f"{self._files[path]}::{names}")
        return path in self._paths
