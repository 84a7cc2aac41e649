"""What each criterion was at the merge base, for the comment on a pull request."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from pytest_specgate.reports.validation.stamp import Stamp, read_stamp
from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.fault_change import faults_at_base
from specgate_analyzers.changes.model import FormerCriterion
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.specs.model import Feature
from specgate_analyzers.verdict.backing import LEAST_FAULTS


def former_criteria(change: Change, specs: SpecChange) -> Iterator[FormerCriterion]:
    """The base is not run. Its validation.md tells, or else its links and written faults."""
    stamps = {feature.name: _stamp_of(feature, change) for feature in specs.before}
    linked: set[str] = set()
    faults: Counter[str] = Counter()
    if not all(stamps.values()):
        linked = {each.key for criteria in specs.links_before.values() for each in criteria}
        faults.update(fault.criterion for fault in faults_at_base(change, specs).faults)
    for old, new in specs.successors.items():
        if stamp := stamps[old.feature]:
            covered, challenged = old.id in stamp.covered, old.id in stamp.challenged
        else:
            covered = old.key in linked and not old.deferred
            challenged = covered and new is not None and faults[new.key] >= LEAST_FAULTS
        successor = new.key if new else None
        yield FormerCriterion(old, successor, covered, challenged, recorded=stamp is not None)


def _stamp_of(feature: Feature, change: Change) -> Stamp | None:
    """None unless the page is ours, unedited, and of a format that lists its criteria."""
    with suppress(InputError):
        found = read_stamp(change.before.text_or_empty(feature.report_path), feature.report_path)
        if found and found[1] and found[0].trace:
            return found[0]
    return None
