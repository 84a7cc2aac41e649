"""Results of earlier runs, each with the records of what it rests on.

The ledger is saved with a snapshot of those inputs. When it is read again, every entry that rests
on something that has changed is dropped, and the line numbers of the others are brought up to date.
`inside/watching.py` lists the kinds of record. Two more are made here and by the survey:
`support:FILE` is all of a file but its test functions, and `data:*` is every file of the project
that compiled code may have read unseen.
"""

import logging
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Any

from pytest_specgate.sensor.cache.inputs import Inputs, Snapshot
from pytest_specgate.sensor.cache.outlines import FileChange, compare, rewritten
from pytest_specgate.sensor.cache.store import Cache
from specgate_analyzers.python.sources import SourceTree

Basis = tuple[frozenset[str], ...]  # in parts, as many entries share the larger ones
StoredLines = dict[str, dict[str, list[int]]]  # by any label, then by file

_NAME = "ledger"
_UNWATCHED = "unwatched"
_SECONDS_BETWEEN_SAVES = 2.0
_MOST_ENTRIES = 200_000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CachedResult:
    value: Any
    basis: Basis
    lines: StoredLines


class Ledger:
    def __init__(self, cache: Cache, inputs: Inputs, tree: SourceTree) -> None:
        self._cache, self._inputs, self._tree = cache, inputs, tree
        self._entries: dict[str, CachedResult] = {}
        # What all entries rest on. Libraries change seldom, and would fill each entry's basis.
        self._common = {"import:conftest"}
        self._reduced: dict[frozenset[str], frozenset[str]] = {}
        self._lock = threading.RLock()
        self._is_saved = True
        self.unwatched: set[str] = set()  # programs that kept a result of this run from the cache
        if stored := cache.read(_NAME):
            self._load(stored)
        self._next_save = monotonic() + _SECONDS_BETWEEN_SAVES

    def get(self, name: str) -> CachedResult | None:
        return self._entries.get(name)

    def names(self, prefix: str) -> list[str]:
        with self._lock:
            return [name for name in self._entries if name.startswith(prefix)]

    def put(
        self,
        name: str,
        value: Any,
        basis: Iterable[frozenset[str]],
        lines: StoredLines | None = None,
    ) -> CachedResult:
        with self._lock:
            parts = tuple(dict.fromkeys(map(self._reduce, basis))) if self._cache.is_on else ()
            self._entries.pop(name, None)
            self._entries[name] = entry = CachedResult(value, parts, lines or {})
            self._is_saved = False
        return entry

    def drop(self, name: str) -> None:
        with self._lock:
            self._is_saved &= self._entries.pop(name, None) is None

    def save_now_and_then(self) -> None:
        """So that an interrupted run loses little."""
        if (started := monotonic()) > self._next_save:
            self._next_save = float("inf")
            self.save()
            now = monotonic()
            self._next_save = now + max(_SECONDS_BETWEEN_SAVES, 50 * (now - started))

    def snapshot(self) -> Snapshot | None:
        """Of all that the entries rest on. None if some of it was edited while the sensor ran."""
        with self._lock:
            snapshot = self._inputs.snapshot(self.records())
        return snapshot if self._inputs.were_steady(snapshot) else None

    def records(self) -> set[str]:
        parts = {part for entry in self._entries.values() for part in entry.basis}
        return self._common.union(*parts)

    def save(self) -> None:
        with self._lock:
            if self._is_saved or not self._cache.is_on or not (snapshot := self.snapshot()):
                return
            numbers: dict[frozenset[str], int] = {}
            entries = {
                name: (e.value, [numbers.setdefault(p, len(numbers)) for p in e.basis], e.lines)
                for name, e in list(self._entries.items())[-_MOST_ENTRIES:]
            }
            records = self.records()
            loaded = (file for file in snapshot["python"] if f"top:{file}" in records)
            stored = {
                "snapshot": snapshot,
                "texts": {file: self._tree.text_or_empty(file) for file in loaded},
                "common": list(self._common),
                "parts": list(map(list, numbers)),
                "entries": entries,
            }
            self._cache.write(_NAME, stored)
            self._is_saved = True

    def _reduce(self, records: frozenset[str]) -> frozenset[str]:
        if records not in self._reduced:
            own = set()
            for record in records:
                kind, _, name = record.partition(":")
                if kind == _UNWATCHED:
                    self.unwatched.add(name)
                    own.add(_UNWATCHED)
                elif kind in ("import", "data") or "-packages" in name:
                    self._common.add(self._inputs.portable(record))
                else:
                    own.add(self._inputs.portable(record))
                    if kind in ("def", "code", "support") and name != "*":
                        own.add(f"top:{name.partition('::')[0]}")
            reduced = frozenset(own)
            self._reduced[records] = self._reduced.setdefault(reduced, reduced)
        return self._reduced[records]

    def _load(self, stored: dict[str, Any]) -> None:
        snapshot: Snapshot = stored["snapshot"]
        if snapshot["surroundings"] != self._inputs.surroundings:
            _log.debug("cache: Python, a package, a variable, an option or a setting has changed")
            return
        changed = self._inputs.changes_since(snapshot)
        edits = {
            file: self._edit_of(file, stored["texts"].get(file))
            for file in self._inputs.edited_since(snapshot)
        }
        changed.update(*(edit.changed for edit in edits.values()))
        _log.debug("cache: changed since the last run: %s", ", ".join(sorted(changed)) or "nothing")
        if not changed.isdisjoint(stored["common"]):
            return
        changed.add(_UNWATCHED)
        self._common.update(stored["common"])
        parts = list(map(frozenset, stored["parts"]))
        stale = {number for number, part in enumerate(parts) if not changed.isdisjoint(part)}
        self._reduced.update((part, part) for part in parts if _UNWATCHED not in part)
        for name, (value, numbers, lines) in stored["entries"].items():
            if stale.isdisjoint(numbers):
                basis = tuple(parts[number] for number in numbers)
                self._entries[name] = CachedResult(value, basis, _moved(lines, edits))

    def _edit_of(self, file: str, old: str | None) -> FileChange:
        if old is None or file not in self._inputs.python:
            return rewritten(file)
        new, holds_tests = self._tree.text_or_empty(file), self._tree.is_test_module(file)
        return compare(file, old, new, holds_tests=holds_tests)


def _moved(lines: StoredLines, edits: Mapping[str, FileChange]) -> StoredLines:
    for by_file in lines.values():
        for file in by_file.keys() & edits.keys():
            moved = edits[file].moved
            by_file[file] = sorted({new for old in by_file[file] for new in moved.get(old, ())})
    return lines
