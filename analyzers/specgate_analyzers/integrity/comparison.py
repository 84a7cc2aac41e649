"""Everything that the merge gate says of a change, from its two source trees."""

from collections.abc import Iterator
from itertools import zip_longest

from specgate_analyzers.findings import Finding
from specgate_analyzers.integrity.change import Change, is_snapshot
from specgate_analyzers.integrity.contracts import changed_contracts
from specgate_analyzers.integrity.quoting import at_base, content, line_at, quote
from specgate_analyzers.integrity.relaxations import find_relaxations
from specgate_analyzers.integrity.spec_change import SpecChange, wording
from specgate_analyzers.integrity.suite_change import SuiteChange
from specgate_analyzers.integrity.suite_findings import SuiteFindings
from specgate_analyzers.links.model import Linking
from specgate_analyzers.records import function_id
from specgate_analyzers.rules.expectation_changed import snapshot_changed
from specgate_analyzers.rules.stale_link import stale_link
from specgate_analyzers.rules.unlinked_test import unlinked_test


def compare_sources(change: Change, specs: SpecChange, suite: SuiteChange) -> Iterator[Finding]:
    yield from SuiteFindings(suite, specs).find()
    yield from _snapshots(change, specs)
    yield from changed_contracts(change, specs)
    yield from _stale_links(specs, suite)
    yield from find_relaxations(change, specs)


def new_unlinked_tests(
    suite: SuiteChange, specs: SpecChange, linking: Linking
) -> Iterator[Finding]:
    """Less those that the linker has linked or reported, or that another feature claims."""
    known = {function_id(link.test) for link in linking.links}
    known.update(function_id(finding.test) for finding in linking.findings if finding.test)
    for case in suite.arrivals:
        if not (
            case.id in known or case.id in specs.links_after or suite.disablings.is_off_after(case)
        ):
            yield unlinked_test(case.id, quote(suite.change.after, case.site), None, is_new=True)


def _snapshots(change: Change, specs: SpecChange) -> Iterator[Finding]:
    files = sorted(filter(is_snapshot, change.edited))
    reworded = _tests_of_reworded_criteria(specs) if files else []
    for file in files:
        was, now = content(change.before, file), content(change.after, file)
        # A snapshot that only gains entries, or a pointer to a large file, tells of no change.
        grew = set(was.splitlines()) <= set(now.splitlines()) and file.endswith(".ambr")
        modules = (
            test.partition("::")[0].rpartition("/")[2].removesuffix(".py") for test in reworded
        )
        names = (test.rpartition("::")[2] for test in reworded)
        if (
            grew
            or was.startswith(b"version https://git-lfs")
            or any(w in file for w in (*modules, *names))
        ):
            continue
        pairs = enumerate(zip_longest(was.splitlines(), now.splitlines()), 1)
        if line := next((number for number, (old, new) in pairs if old != new), 0):
            before = at_base(line_at(change.before, file, line))
            yield snapshot_changed(before, line_at(change.after, file, line))


def _tests_of_reworded_criteria(specs: SpecChange) -> list[str]:
    pairs = specs.successors.items() if specs.touched else ()
    changed = {old for old, new in pairs if not new or wording(old) != wording(new)}
    linked = specs.links_before.items() if changed else ()
    return [test for test, criteria in linked if changed.intersection(criteria)]


def _stale_links(specs: SpecChange, suite: SuiteChange) -> Iterator[Finding]:
    pairs = specs.successors if specs.touched else {}
    if all(
        new and (old.id, old.aliases, wording(old)) == (new.id, new.aliases, wording(new))
        for old, new in pairs.items()
    ):
        return
    before = {(case.id, case.behaviour) for case in suite.before}
    edited = {case.id for case in suite.after if (case.id, case.behaviour) not in before}
    attended = {each for test in edited for each in specs.links_after.get(test, ())}
    reported = set()
    for test, news in sorted(specs.links_after.items()):
        olds = specs.links_before.get(test, []) if test not in edited else []
        lost = [old for old in olds if wording(old) not in map(wording, news)]
        for new in (each for each in news if wording(each) not in map(wording, olds)):
            names = {new.id, *new.aliases}
            old = next(
                (each for each in lost if not names.isdisjoint({each.id, *each.aliases})), None
            )
            renumbered = old is not None and pairs[old] != new
            if (
                old
                and new not in reported
                and not new.deferred
                and (renumbered or new not in attended)
            ):
                reported.add(new)
                yield stale_link(new, at_base(old.place), test, renumbered)
