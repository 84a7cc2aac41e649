"""The written faults of the merge base: a change cannot drop or soften the one that it fails."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.evasion import Softenings
from specgate_analyzers.changes.quoting import at_base
from specgate_analyzers.changes.rules.gate_relaxed import gate_relaxed
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.faults.loading import load_faults
from specgate_analyzers.faults.model import Fault, FaultFile, Harmless, PlacedFault, WrittenFaults
from specgate_analyzers.faults.placing import Placer
from specgate_analyzers.specs.model import Feature


def faults_at_base(change: Change, specs: SpecChange) -> FaultFile:
    """The base's entries whose criteria are still there, each under its criterion's key today."""
    if not any(file.endswith("faults.toml") for file in change.files_before):
        return FaultFile()
    keys = {old.key: new.key for old, new in specs.successors.items() if new}
    faults: list[Fault] = []
    harmless: list[Harmless] = []
    for path in dict.fromkeys(feature.faults_path for feature in specs.before):
        # The change may be the one that mends the file, so this cannot be a refusal.
        with suppress(InputError):
            found = load_faults(change.before, [f for f in specs.before if f.faults_path == path])
            faults += [
                replace(each, criterion=keys[each.criterion], place=at_base(each.place))
                for each in found.faults
                if each.criterion in keys
            ]
            harmless += [
                replace(each, criterion=keys[each.criterion])
                for each in found.harmless
                if each.criterion in keys
            ]
    return FaultFile(tuple(faults), tuple(harmless))


def dropped_faults(
    base: FaultFile, today: WrittenFaults, placer: Placer, judged: Sequence[Feature]
) -> Iterator[PlacedFault]:
    """Those of the base that still apply, and that no fault of today plants."""
    unchanged = {(p.fault.criterion, p.fault.breaks, p.fault.edits) for p in today.placed}
    keys = {each.key for feature in judged for each in feature.criteria if not each.deferred}
    judged_faults = (fault for fault in base.faults if fault.criterion in keys)
    dropped = (f for f in judged_faults if (f.criterion, f.breaks, f.edits) not in unchanged)
    return _unplanted(dropped, today, placer)


def softened_faults(
    base: FaultFile, today: WrittenFaults, placer: Placer, softenings: Softenings
) -> Iterator[PlacedFault]:
    """Those of the base that no longer run only because their criterion was deferred or blurred."""
    softened = (fault for fault in base.faults if fault.criterion in softenings)
    return _unplanted(softened, today, Placer(placer.tree, softenings.former_features()))


def _unplanted(
    faults: Iterable[Fault], today: WrittenFaults, placer: Placer
) -> Iterator[PlacedFault]:
    planted = {(p.fault.criterion, p.mutant.splices) for p in today.placed if p.mutant}
    for fault in faults:
        placed = placer.place(fault, of_base=True)
        if placed.mutant and (fault.criterion, placed.mutant.splices) not in planted:
            yield placed


def fault_relaxations(base: FaultFile, today: WrittenFaults) -> Iterator[Finding]:
    ruled = {(each.criterion, each.mutant) for each in base.harmless}
    for ruling in today.harmless:
        if (ruling.criterion, ruling.mutant) not in ruled:
            what = f"rules mutant {ruling.mutant} harmless to {ruling.criterion}: {ruling.reason}"
            yield gate_relaxed(what, ruling.place, feature=ruling.criterion.partition(":")[0])
    for fault in (placed.fault for placed in today.placed if placed.of_base):
        what = f"drops or alters the written fault {fault.name} of {fault.criterion}"
        place = Place(fault.place.file.removeprefix("base:"), 0)
        feature = fault.criterion.partition(":")[0]
        yield gate_relaxed(f"{what}, which still ran this time", place, (fault.place,), feature)
