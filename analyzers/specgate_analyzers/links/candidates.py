"""The tests that may carry links: those of the run, and those that only their source shows."""

import ast
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.links.scan import Function, StaticTest, body_of, first_line, tests_in
from specgate_analyzers.python.sources import SourceTree


@dataclass(frozen=True)
class Candidate:
    """One test function with all its parametrize rows."""

    id: str
    static: StaticTest | None  # None for a generated test or a doctest
    records: tuple[TestRecord, ...]  # none if this run did not collect it
    stands_for: str = ""  # the record of its module or folder, if that was skipped whole

    @property
    def module(self) -> str:
        return self.id.partition("::")[0]

    @property
    def node_ids(self) -> tuple[str, ...]:
        return tuple(record.id for record in self.records) or (self.stands_for or self.id,)


class Run:
    """The records of a run, by module."""

    def __init__(self, tree: SourceTree, records: Sequence[TestRecord]) -> None:
        self._tree = tree
        self._skipped = {r.id for r in records if r.outcome == "skipped"}
        self.modules: dict[str, dict[str, list[TestRecord]]] = {}
        for record in (each for each in records if "::" in each.id):
            functions = self.modules.setdefault(record.id.partition("::")[0], defaultdict(list))
            functions[record.function_id].append(record)

    def candidates(self, module: str) -> Iterator[Candidate]:
        recorded = self.modules.get(module, {})
        found = tests_in(self._tree, module) if module.endswith(".py") else ()
        static = {test.id: test for test in found}
        for test_id, records in recorded.items():
            test = static.get(test_id) or self._locate(test_id, records[0])
            yield Candidate(test_id, test, tuple(records))
        # pytest lists a whole scope before it narrows the run. So where a test's neighbours have
        # records and it has none, pytest does not take it for a test.
        listed = {test_id.rpartition("::")[0] for test_id in recorded}
        listed |= {module} if recorded else set()
        for test in static.values():
            doubtful = test.id.rpartition("::")[0] in listed or (recorded and test.conditional)
            if test.id not in recorded and not doubtful:
                yield Candidate(test.id, test, (), self.skipped_with(test.id))

    def skipped_with(self, test_id: str) -> str:
        module = test_id.partition("::")[0]
        holders = (test_id.rpartition("::")[0], module, *map(str, PurePosixPath(module).parents))
        return next((holder for holder in holders if holder in self._skipped), "")

    def _locate(self, test_id: str, record: TestRecord) -> StaticTest | None:
        """The function of a test that its module imports, or that a plugin collects."""
        name = record.qualname.rpartition(".")[2]
        if not name or posixpath.splitext(record.file)[1] != ".py":
            return None
        pending: list[ast.AST] = list(body_of(self._tree, record.file))
        for node in pending:
            if not isinstance(node, ast.stmt) or (node.end_lineno or 0) < record.line:
                continue
            if isinstance(node, Function) and (node.name, first_line(node)) == (name, record.line):
                return StaticTest(test_id, record.file, record.line, node)
            if node.lineno <= record.line:
                pending += ast.iter_child_nodes(node)
        return None
