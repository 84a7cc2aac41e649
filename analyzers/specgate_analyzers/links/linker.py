"""Joins tests to the criteria that they claim."""

from collections.abc import Sequence

from specgate_analyzers.links.model import Link, Linking
from specgate_analyzers.places import Place
from specgate_analyzers.records import TestRecord
from specgate_analyzers.settings import Settings
from specgate_analyzers.sources import SourceTree
from specgate_analyzers.specs.selection import Specs


def link_tests(
    tree: SourceTree, specs: Specs, tests: Sequence[TestRecord], settings: Settings
) -> Linking:
    keys = {
        spelling.lower(): criterion.key
        for feature in specs.features
        for criterion in feature.criteria
        for name in (criterion.id, *criterion.aliases)
        for spelling in (name, f"{feature.name}:{name}")
    }
    links = tuple(
        Link(test.id, keys[marker.lower()], "marker", Place(test.file, test.line))
        for test in tests
        for marker in test.markers
        if marker.lower() in keys
    )
    return Linking(links, searched=tuple(sorted({test.file for test in tests})))
