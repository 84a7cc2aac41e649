"""The tests that may carry links: those of the run, and those that only their source shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from specgate_analyzers.core.records import NodeId, TestRecord, file_of
from specgate_analyzers.python.syntax import Function, first_line, statements
from specgate_analyzers.suite import scopes
from specgate_analyzers.suite.collector import Collector, StaticTest


@dataclass(frozen=True)
class Linkable:
    """One test function with all its parametrize rows."""

    id: str
    static: StaticTest | None  # None for a generated test or a doctest
    records: tuple[TestRecord, ...]  # none if this run did not collect it
    stands_for: str = ""  # the record of its module or folder, if that was skipped whole

    @property
    def module(self) -> str:
        return file_of(self.id)

    @property
    def node_ids(self) -> tuple[str, ...]:
        return tuple(record.id for record in self.records) or (self.stands_for or self.id,)


class RunRecords:
    """The records of a run, by module."""

    def __init__(self, collector: Collector, records: Sequence[TestRecord]) -> None:
        self._collector = collector
        self._skipped = {r.id for r in records if r.outcome == "skipped"}
        self.modules: dict[str, dict[str, list[TestRecord]]] = {}
        for record in (each for each in records if "::" in each.id):
            functions = self.modules.setdefault(file_of(record.id), defaultdict(list))
            functions[record.function_id].append(record)

    def candidates(self, module: str) -> Iterator[Linkable]:
        recorded = self.modules.get(module, {})
        static = {test.id: test for test in self._collector.tests_in(module)}
        for test_id, records in recorded.items():
            test = static.get(test_id) or self._locate(test_id, records[0])
            yield Linkable(test_id, test, tuple(records))
        # pytest lists a whole scope before it narrows the run. So where a test's neighbours have
        # records and it has none, pytest does not take it for a test.
        listed = {NodeId.parse(test_id).parent for test_id in recorded}
        if recorded:
            listed.add(module)
        for test in static.values():
            doubtful = NodeId.parse(test.id).parent in listed or (recorded and test.conditional)
            if test.id not in recorded and not doubtful:
                yield Linkable(test.id, test, (), self.skipped_with(test.id))

    def skipped_with(self, test_id: str) -> str:
        test = NodeId.parse(test_id)
        holders = (test.parent, test.file, *map(str, PurePosixPath(test.file).parents))
        return next((holder for holder in holders if holder in self._skipped), "")

    def _locate(self, test_id: str, record: TestRecord) -> StaticTest | None:
        """The function of a test that only pytest found, as through a plugin or a decorator."""
        name = record.qualname.rpartition(".")[2]
        if not name:
            return None
        for node in statements(self._collector.tree.body_or_empty(record.file)):
            if isinstance(node, Function) and (node.name, first_line(node)) == (name, record.line):
                scope = self._collector.modules.scope(record.file)
                return StaticTest(test_id, scopes.Function(node, scope), node)
        return None
