"""Finds the tests that specs name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from specgate_analyzers.core.records import NodeId
from specgate_analyzers.links.pointers import Pointers
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suite.collector import StaticTest


class NamedTests:
    def __init__(self, tests: Iterable[StaticTest], pointers: Pointers) -> None:
        self._pointers = pointers
        self._by_name: dict[str, list[StaticTest]] = defaultdict(list)
        for test in tests:
            for name in NodeId.parse(test.id).names:
                self._by_name[name].append(test)

    def find(self, name: str, criterion: Criterion) -> list[StaticTest]:
        """Tests of several modules mean that the name is ambiguous."""
        path, _, inner = name.partition(".py::") if ".py::" in name else ("", "", name)
        parts = inner.replace(".", "::")
        fitting = [
            test
            for test in self._by_name.get(parts.rpartition("::")[2], ())
            if f"::{parts}::" in f"{test.id}::" and _same_file(test.module, path)
        ]
        return list(self._of_feature(fitting, criterion.feature)) or fitting

    def _of_feature(self, tests: list[StaticTest], feature: str) -> Iterator[StaticTest]:
        return (test for test in tests if feature in self._pointers.features_of(test))


def _same_file(module: str, written: str) -> bool:
    """The spec may give a path from another folder than the rootdir."""
    ours, theirs = f"/{module}", f"/{written.removeprefix('./')}.py"
    return not written or ours.endswith(theirs) or theirs.endswith(ours)
