"""The one object that every report is drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from specgate_analyzers.changes.model import Comparison
from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.faults.model import WrittenFaults
from specgate_analyzers.judgement.model import Assessment, Judgement
from specgate_analyzers.mutants.model import Sensing
from specgate_analyzers.python.provenance import Checksums
from specgate_analyzers.specs.model import Claim, Feature

Verdict = Literal["FAIL", "BLOCKED", "PARTIAL", "RISK-ACCEPTED", "PASS"]  # worst first


@dataclass(frozen=True)
class Request:
    """What one run was asked for, beyond its settings."""

    coverage: bool = False
    lint: bool = False
    features: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    base: str | None = None
    shard: tuple[int, int] | None = None  # (I, N), from 1
    part: bool = False  # other packages test the rest of the specs
    changed: bool = False  # only the criteria that edits can affect, and those with open gaps


@dataclass(frozen=True)
class Measurements:
    """All that a run measured, before any verdict. Shards differ only in their mutants."""

    request: Request
    settings: Settings
    features: tuple[Feature, ...]
    tests: tuple[TestRecord, ...]  # sorted by ID; a module skipped whole is one record
    collection_errors: tuple[str, ...]  # node IDs
    searched: tuple[str, ...]  # the test files that were read for links
    assessment: Assessment  # before the sensor has had its say
    sensing: Sensing
    comparison: Comparison | None
    checksums: Checksums
    command: str  # repeats the run; the same whatever the workers and report paths
    version: str
    faults: WrittenFaults = field(default_factory=WrittenFaults)
    rootdir: str = ""  # from the top of the repository, with a closing slash
    # By feature: the files in which its tests ran a function, where the sensor saw that.
    files_run: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()  # the criteria that `--spec-changed` did not judge


@dataclass(frozen=True)
class ClaimResult:
    feature: str
    claim: Claim
    verdict: Literal["CONFIRMED", "UNCONFIRMED", "CONTRADICTED"]
    why: str
    should_state: str  # the status that the spec should give it


@dataclass(frozen=True)
class FeatureResult:
    feature: Feature
    verdict: Verdict
    judgements: tuple[Judgement, ...]
    claims: tuple[ClaimResult, ...]
    findings: tuple[Finding, ...]  # its own and those of no feature, ranked
    blockers: tuple[Blocker, ...]  # likewise
    complete: bool  # False after a partial run, which must leave validation.md as it is


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    gaps_discovered: int
    hard_stop: bool
    features: tuple[FeatureResult, ...]
    findings: tuple[Finding, ...]  # ranked: what matters most comes first
    blockers: tuple[Blocker, ...]
    measured: Measurements
    changes: tuple[FeatureResult, ...] = ()  # for the validation.md of each OpenSpec change

    @property
    def judgements(self) -> list[Judgement]:
        return [each for feature in self.features for each in feature.judgements]
