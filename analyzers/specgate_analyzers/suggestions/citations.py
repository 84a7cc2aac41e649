"""Tests that a person or another tool has cited for a criterion in its validation.md."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from specgate_analyzers.audit.citations import Citation, read_citations
from specgate_analyzers.audit.entries import read_entries
from specgate_analyzers.audit.subjects import Subjects
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.specs.reading import OUR_REPORT
from specgate_analyzers.suite.collector import StaticTest

_WORD = re.compile(r"(?<![\w/-])\w+(?![\w/-]|\.py)")


class Citations:
    def __init__(self, tree: SourceTree, tests: Sequence[StaticTest]) -> None:
        self._tree = tree
        self._by_name: dict[str, list[StaticTest]] = defaultdict(list)
        self._by_file_name: dict[str, list[StaticTest]] = defaultdict(list)
        for test in tests:
            self._by_name[test.node.name].append(test)
            self._by_file_name[PurePosixPath(test.file).name].append(test)

    def of(self, feature: Feature) -> Iterator[tuple[Criterion, StaticTest, Place]]:
        # The gate's first run moves a report that it did not write to the second name.
        previous = feature.report_path.removesuffix(".md") + ".previous.md"
        for file in (feature.report_path, previous):
            with suppress(InputError):
                text = read_spec_text(self._tree, file)
                if not text.startswith(OUR_REPORT):
                    yield from self._in_report(feature, file, text)

    def _in_report(
        self, feature: Feature, file: str, text: str
    ) -> Iterator[tuple[Criterion, StaticTest, Place]]:
        subjects, path = Subjects(feature), ""
        for entry in read_entries(text):
            citations, _ = read_citations(entry.evidence, path)
            if citations:
                path = citations[-1].path
            tests = [test for each in citations if not each.test for test in self._at(each)]
            # A test's name is a good clue even without its file, though `check` would not take it.
            for name in _WORD.findall(f"{entry.more} {entry.evidence}"):
                named = self._by_name.get(name, [])
                tests += [test for test in named if _is_in(test, path)] or named
            if tests:
                place = Place(file, entry.line)
                yield from ((each, test, place) for each in subjects.of(entry) for test in tests)

    def _at(self, citation: Citation) -> list[StaticTest]:
        near = self._by_file_name.get(PurePosixPath(citation.path).name, ())
        tests = [
            test
            for test in near
            if test.line <= citation.last and citation.first <= (test.node.end_lineno or 0)
        ]
        return [test for test in tests if _is_in(test, citation.path)] or tests


def _is_in(test: StaticTest, path: str) -> bool:
    """A report may give only the end of a path."""
    return f"/{test.file}".endswith(f"/{path.lstrip('./')}")
