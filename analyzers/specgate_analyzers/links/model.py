"""Claims that a test proves a criterion."""

from dataclasses import dataclass

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import LinkSource


@dataclass(frozen=True)
class Link:
    test: str  # a node ID; one that only the static scan found has no record in this run
    criterion: str  # "feature:ID"
    source: LinkSource
    place: Place
    via_group: bool = False  # then the test counts only if it asserts the criterion's values


@dataclass(frozen=True)
class Linking:
    links: tuple[Link, ...] = ()
    findings: tuple[Finding, ...] = ()
    searched: tuple[str, ...] = ()  # the test files that were read
