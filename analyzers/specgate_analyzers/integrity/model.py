"""What the merge gate found."""

from dataclasses import dataclass
from typing import Literal

from specgate_analyzers.findings import Finding
from specgate_analyzers.specs.model import Claim


@dataclass(frozen=True)
class Comparison:
    """A change against its merge base."""

    merge_base: str
    tests_before: int
    tests_after: int  # counted in the same way as those before
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class ClaimResult:
    feature: str
    claim: Claim
    verdict: Literal["CONFIRMED", "UNCONFIRMED", "CONTRADICTED"]
    why: str
    should_state: str  # the status that the spec should give it
