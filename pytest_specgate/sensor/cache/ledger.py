"""The fates of earlier runs, each under a key that changes with whatever could overturn it.

That a mutant survives depends on every file. A kill in a swapped function, by a test that needs no
other before it, depends only on the code that this test can run, so it outlives other edits.
"""

import ast
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cache
from time import monotonic
from typing import Any

from pytest_specgate.sensor.cache.inputs import Inputs, digest
from pytest_specgate.sensor.cache.store import Cache
from pytest_specgate.sensor.cache.stored import load_observation
from pytest_specgate.sensor.campaign.fates import Fate
from pytest_specgate.sensor.campaign.sites import Site
from pytest_specgate.sensor.campaign.suite import Suite
from specgate_analyzers.core.records import function_id
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

_NAME = "fates"
_SECONDS_BETWEEN_SAVES = 2.0
_MOST_ENTRIES = 200_000


class Ledger:
    def __init__(
        self,
        store: Cache,
        inputs: Inputs,
        outside: str,
        tree: SourceTree,
        suite: Suite,
        own_tests: Mapping[str, tuple[str, ...]],
    ) -> None:
        self._store, self._inputs, self._tree = store, inputs, tree
        self._suite, self._own_tests = suite, own_tests
        self._entries: dict[str, tuple[str, dict[str, object]]] = store.read(_NAME) or {}
        self._lock = threading.Lock()
        self._next_save = monotonic() + _SECONDS_BETWEEN_SAVES
        files = inputs.files
        self._everything = digest(inputs.everything, outside)
        data = {name: content for name, content in files.items() if not name.endswith(".py")}
        self._all_but_code = digest(inputs.surroundings, outside, data)
        self._named: dict[str, list[str]] = defaultdict(list)
        for file in files.keys() - data.keys():
            module = file.removesuffix(".py").removesuffix("/__init__")
            self._named[module.rpartition("/")[2]].append(file)
        self._imports = cache(self._imported_by)
        self._test_key = cache(self._key_of_test)
        self._rows: dict[str, list[str]] = defaultdict(list)
        for test in suite.tests:
            for name in {test, function_id(test)}:
                self._rows[name].append(test)

    def recall(self, site: Site) -> Fate | None:
        if entry := self._entries.get(site.mutant.id):
            fate = Fate(**entry[1])  # type: ignore[arg-type]
            if entry[0] == self._key(site, fate):
                stored: Any = fate.observations
                return replace(fate, observations=tuple(map(load_observation, stored)))
        return None

    def record(self, site: Site, fate: Fate | None) -> None:
        with self._lock:
            self._entries.pop(site.mutant.id, None)
            if fate and fate.status != "unmeasured":
                self._entries[site.mutant.id] = self._key(site, fate), asdict(fate)
        if monotonic() > self._next_save:
            self.save()

    def save(self) -> None:
        with self._lock:
            started = monotonic()
            if self._inputs.are_complete():
                self._store.write(_NAME, dict([*self._entries.items()][-_MOST_ENTRIES:]))
            now = monotonic()
            self._next_save = now + max(_SECONDS_BETWEEN_SAVES, 50 * (now - started))

    def _key(self, site: Site, fate: Fate) -> str:
        mutant = site.mutant
        aimed = {aim.criterion: self._own_tests[aim.criterion] for aim in mutant.aims}
        edit = mutant.splices, sorted(aimed.items())
        if not (fate.by_swap and site.swap and fate.killed_by in site.tests):
            return digest(edit, self._everything)
        own = (test for names in aimed.values() for name in names for test in self._rows[name])
        killer = fate.killed_by or ""
        tests = sorted({killer, *self._suite.setters_before(killer), *own})
        return digest(edit, self._all_but_code, [*map(self._test_key, tests)])

    def _key_of_test(self, test: str) -> str:
        """The lines that it ran, and every file that it or a conftest may come to run."""
        ran = self._suite.measures.by_test.get(test, {})
        pending = [test.partition("::")[0], *self._named["conftest"], *ran]
        found = set()
        while pending:
            if (file := pending.pop()) not in found:
                found.add(file)
                pending += self._imports(file)
        lines = sorted((file, sorted(numbers)) for file, numbers in ran.items())
        return digest(test, lines, sorted((file, self._inputs.files.get(file)) for file in found))

    def _imported_by(self, file: str) -> list[str]:
        """Too many rather than too few: any module whose name it imports or holds in a string."""
        if not file.endswith(".py"):
            return [file for files in self._named.values() for file in files]
        try:
            words = set(_dotted_names(self._tree.module(file)))
        except UnreadableSource:
            return []
        words.update(file.split("/")[:-1])
        return [
            each for word in words for part in word.split(".") for each in self._named.get(part, ())
        ]


def _dotted_names(module: ast.Module) -> Iterable[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.alias):
            yield node.name
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value[:200].replace("/", ".").replace(":", ".")
