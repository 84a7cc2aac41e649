"""The specs of one run."""

from dataclasses import dataclass

from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.specs.model import Feature


@dataclass(frozen=True)
class Specs:
    features: tuple[Feature, ...] = ()  # those to judge
    others: tuple[Feature, ...] = ()  # left out of this run; a link to one is still no error
    findings: tuple[Finding, ...] = ()
    blockers: tuple[Blocker, ...] = ()
