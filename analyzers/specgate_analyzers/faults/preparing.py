"""The written faults of one run, read and placed before any test runs."""

from collections.abc import Sequence

from specgate_analyzers.faults.loading import load_faults
from specgate_analyzers.faults.model import WrittenFaults
from specgate_analyzers.faults.placing import Placer
from specgate_analyzers.specs.model import Feature


def prepare_faults(placer: Placer, judged: Sequence[Feature]) -> WrittenFaults:
    """`judged` may be narrowed to some tasks, so IDs are looked up among the placer's features."""
    paths = {feature.faults_path for feature in judged}
    found = load_faults(placer.tree, [f for f in placer.features if f.faults_path in paths])
    placer.refuse_forbidden(found.faults)
    keys = {each.key for feature in judged for each in feature.criteria if not each.deferred}
    return WrittenFaults(
        placed=tuple(placer.place(fault) for fault in found.faults if fault.criterion in keys),
        harmless=tuple(ruling for ruling in found.harmless if ruling.criterion in keys),
    )
