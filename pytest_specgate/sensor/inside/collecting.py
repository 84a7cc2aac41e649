"""Collects only the few tests that are wanted, which is most of what a fresh import costs."""

from pathlib import Path
from typing import Any

import pytest


class Narrowing:
    def __init__(self, functions: frozenset[str], session: pytest.Session) -> None:
        self._nodes: set[str] = set()
        for function in functions:
            parts = function.split("::")
            self._nodes.update("::".join(parts[:end]) for end in range(1, len(parts) + 1))
        files = {session.config.rootpath / function.partition("::")[0] for function in functions}
        self._paths = files.union(*(file.parents for file in files))

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return None if collection_path in self._paths else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[Any] | None:
        return None if f"{collector.nodeid}::{name}" in self._nodes else []
