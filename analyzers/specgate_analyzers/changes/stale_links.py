"""Links whose ID now names other words, while their tests stayed as they were."""

from collections.abc import Iterator

from specgate_analyzers.changes.quoting import at_base
from specgate_analyzers.changes.rules.stale_link import stale_link
from specgate_analyzers.changes.spec_change import SpecChange, wording
from specgate_analyzers.changes.weakening.suite_change import SuiteChange
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.specs.model import Criterion


def stale_links(specs: SpecChange, suite: SuiteChange) -> Iterator[Finding]:
    pairs = specs.successors if specs.touched else {}
    if all(new and _reads_the_same(old, new) for old, new in pairs.items()):
        return
    before = {(case.id, case.behaviour) for case in suite.before}
    edited = {case.id for case in suite.after if (case.id, case.behaviour) not in before}
    attended = {each for test in edited for each in specs.links_after.get(test, ())}
    reported = set()
    for test in sorted(specs.links_after.keys() - edited):
        for old, new in _shifted(specs.links_before.get(test, []), specs.links_after[test]):
            renumbered = pairs[old] != new
            if new not in reported and not new.deferred and (renumbered or new not in attended):
                reported.add(new)
                yield stale_link(new, at_base(old.place), test, renumbered)


def _reads_the_same(old: Criterion, new: Criterion) -> bool:
    return (old.id, old.aliases, wording(old)) == (new.id, new.aliases, wording(new))


def _shifted(olds: list[Criterion], news: list[Criterion]) -> Iterator[tuple[Criterion, Criterion]]:
    """Of one test's criteria, each new one that took the name of one that it lost."""
    lost = [old for old in olds if wording(old) not in map(wording, news)]
    for new in (each for each in news if wording(each) not in map(wording, olds)):
        names = {new.id, *new.aliases}
        if old := next((each for each in lost if names & {each.id, *each.aliases}), None):
            yield old, new
