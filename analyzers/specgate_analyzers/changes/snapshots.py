"""Snapshot files that a change edits while their tests' criteria stay."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import PurePosixPath

from specgate_analyzers.changes.change import Change, is_snapshot
from specgate_analyzers.changes.quoting import at_base, content, line_at
from specgate_analyzers.changes.rules.expectation_changed import snapshot_changed
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.records import NodeId, file_of


def changed_snapshots(change: Change, specs: SpecChange) -> Iterator[Finding]:
    files = sorted(filter(is_snapshot, change.edited))
    excused = set(_names_of_reworded_tests(specs)) if files and specs.touched else set()
    for file in files:
        was, now = (content(tree, file).splitlines() for tree in (change.before, change.after))
        only_grew = file.endswith(".ambr") and set(was) <= set(now)
        only_a_pointer = bool(was) and was[0].startswith(b"version https://git-lfs")
        if only_grew or only_a_pointer or any(name in file for name in excused):
            continue
        pairs = enumerate(zip_longest(was, now), 1)
        if line := next((number for number, (old, new) in pairs if old != new), 0):
            before = at_base(line_at(change.before, file, line))
            yield snapshot_changed(before, line_at(change.after, file, line))


def _names_of_reworded_tests(specs: SpecChange) -> Iterator[str]:
    """A snapshot is named after its test or its test's module."""
    for test in filter(specs.rewordings_of, specs.links_before):
        yield PurePosixPath(file_of(test)).stem
        yield NodeId.parse(test).name
