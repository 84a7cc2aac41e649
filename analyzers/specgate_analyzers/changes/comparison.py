"""Everything that the merge gate says of a change, from its two source trees."""

from collections.abc import Iterator

from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.contracts import changed_contracts
from specgate_analyzers.changes.quoting import quote
from specgate_analyzers.changes.relaxations import find_relaxations
from specgate_analyzers.changes.snapshots import changed_snapshots
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.changes.stale_links import stale_links
from specgate_analyzers.changes.weakening.suite_change import SuiteChange
from specgate_analyzers.changes.weakening.suite_findings import SuiteFindings
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.records import function_id
from specgate_analyzers.links.model import Linking
from specgate_analyzers.links.rules.unlinked_test import unlinked_test


def compare_sources(change: Change, specs: SpecChange, suite: SuiteChange) -> Iterator[Finding]:
    yield from SuiteFindings(suite, specs).find()
    yield from changed_snapshots(change, specs)
    yield from changed_contracts(change, specs)
    yield from stale_links(specs, suite)
    yield from find_relaxations(change, specs)


def new_unlinked_tests(
    suite: SuiteChange, specs: SpecChange, linking: Linking
) -> Iterator[Finding]:
    """Less those that the linker has linked or reported, or that another feature claims."""
    known = {function_id(link.test) for link in linking.links}
    known.update(function_id(finding.test) for finding in linking.findings if finding.test)
    for case in suite.arrivals:
        if not (case.id in known or case.id in specs.links_after or case.is_off):
            yield unlinked_test(case.id, quote(suite.change.after, *case.site), None, is_new=True)
