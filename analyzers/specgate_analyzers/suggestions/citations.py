"""Tests that a person or another tool has cited for a criterion in its validation.md."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.ids import find_mentions, key_of
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.specs.names import Names
from specgate_analyzers.specs.reading import OUR_REPORT
from specgate_analyzers.suggestions.index import Wordings
from specgate_analyzers.suite.collector import StaticTest

# `test_cart.py:31`, a further `:40` in the same file, or a name with or without its file.
_CITATION = re.compile(
    r"(?<![\w./-])(?P<file>[\w./-]+\.py)(?:(?::|#L)(?P<line>\d{1,7}))?"
    r"|(?<=[`\s,]):(?P<further>\d{1,7})"
    r"|(?<![\w/-])(?P<name>\w+)(?![\w/-]|\.py)"
)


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
        subjects = _Subjects(feature)
        under_heading: list[Criterion] = []
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith("#"):
                under_heading = subjects.named_in(line)
            cited = list(self._cited(line))
            if cited:
                lead = line[: cited[0][0]]
                criteria = subjects.named_in(lead) or subjects.worded_like(lead) or under_heading
                place = Place(file, number)
                yield from ((each, test, place) for each in criteria for _, test in cited)

    def _cited(self, line: str) -> Iterator[tuple[int, StaticTest]]:
        file = ""
        for found in _CITATION.finditer(line):
            file = (found["file"] or file).lstrip("./")
            tests: list[StaticTest] = []
            if number := found["line"] or found["further"]:
                near = self._by_file_name.get(PurePosixPath(file).name, ())
                tests = [t for t in near if t.line <= int(number) <= (t.node.end_lineno or 0)]
            elif found["name"]:
                tests = self._by_name.get(found["name"], [])
            inside = [test for test in tests if f"/{test.file}".endswith(f"/{file}")]
            yield from ((found.start(), test) for test in inside or tests)


class _Subjects:
    """Which criteria a line of a report speaks of."""

    def __init__(self, feature: Feature) -> None:
        self._criteria = feature.criteria
        self._by_id = {each.id: each for each in feature.criteria}
        self._names = Names(feature.criteria, feature.groups)
        self._wordings = Wordings([each.text for each in feature.criteria])

    def named_in(self, line: str) -> list[Criterion]:
        named = (self._names.resolve(key_of(each.id)) or () for each in find_mentions(line))
        return [self._by_id[name] for names in named for name in names]

    def worded_like(self, text: str) -> list[Criterion]:
        nearest = self._wordings.nearest(text)
        return [] if nearest is None else [self._criteria[nearest]]
