"""Functions that carry a `spec` marker, but that pytest does not take for tests."""

from collections.abc import Iterator, Sequence

from specgate_analyzers.core.places import Place
from specgate_analyzers.links.markers import MarkerReader
from specgate_analyzers.suite.collector import Collector, StaticTest


def marked_non_tests(
    collector: Collector, tests: Sequence[StaticTest], markers: MarkerReader
) -> Iterator[tuple[str, Place, str]]:
    """Each with its name, its marker's place, and the reason."""
    tree = collector.tree
    collected = {test.node for test in tests}
    inherited_from = {base.node for test in tests for base in test.bases}
    for file in tree.test_code:
        if collector.selection.obstacle(file) or ".spec" not in tree.text_or_empty(file):
            continue
        for each in collector.functions_in(file):
            if each.node in collected or each.file != file or each.conditional:
                continue
            if each.classes and each.classes[-1].node in inherited_from:
                continue
            if found := markers.markers_in(file, each.node.decorator_list):
                yield each.node.name, found[0].place, _why(collector, each)


def _why(collector: Collector, function: StaticTest) -> str:
    if not collector.selection.takes_file(function.file):
        return "its file's name does not fit `python_files`"
    return function.hidden or "a decorator, plugin or hook hides it"
