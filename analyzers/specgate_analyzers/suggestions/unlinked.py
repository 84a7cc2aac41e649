"""Which criteria still lack a test."""

from collections.abc import Sequence

from specgate_analyzers.links.model import Link
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.specs.model import Criterion, Specs, criteria_of


def unlinked_criteria(specs: Specs, links: Sequence[Link]) -> list[Criterion]:
    """Those that gate and have no link of their own."""
    linked = {link.criterion for link in links if not link.via_group}
    criteria = criteria_of(specs.features)
    return [each for each in criteria if each.gates and not (each.deferred or each.key in linked)]


def untested_criteria(specs: Specs, links: Sequence[Link]) -> list[Criterion]:
    """Less the open questions, and those whose values a test of their group may prove."""
    in_group = {link.criterion for link in links}
    return [
        each
        for each in unlinked_criteria(specs, links)
        if not each.open_question
        and not (each.key in in_group and read_outcome(each).basis == "values")
    ]
