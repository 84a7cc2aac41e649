"""The stages in order: specs, links, recording, judgement, sensor, verdict."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

import pytest

from pytest_specgate import __version__
from pytest_specgate.git.ignored import ignored_files
from pytest_specgate.options import added_dialects, repeating_command, report_files
from pytest_specgate.quick_turn import QuickTurn, SettledCriteria, faults_without, without
from pytest_specgate.sensor.stage import Sensor
from specgate_analyzers.changes.model import Comparison
from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.baseline import read_baseline
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.repository import path_in_repository
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.faults.model import WrittenFaults
from specgate_analyzers.judgement.judge import judge
from specgate_analyzers.judgement.model import Assessment
from specgate_analyzers.links.model import Linking
from specgate_analyzers.mutants.model import Sensing
from specgate_analyzers.python.provenance import take_checksums
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Specs, files_of
from specgate_analyzers.specs.stray_settings import stray_settings
from specgate_analyzers.verdict.code_claims import stubs_run, stubs_to_look_for
from specgate_analyzers.verdict.conclusion import conclude
from specgate_analyzers.verdict.packages import own_part
from specgate_analyzers.verdict.result import Measurements, Request, Result
from specgate_analyzers.verdict.run_rules import with_findings_of_rules

if TYPE_CHECKING:
    from rich.console import Console

    from specgate_analyzers.changes.evasion import Softenings


@dataclass(frozen=True)
class TestRun:
    """What the user's own pytest session showed."""

    tests: tuple[TestRecord, ...]
    checks: Mapping[str, TestChecks]
    collection_errors: tuple[str, ...]
    blockers: tuple[Blocker, ...]

    @property
    def is_red(self) -> bool:
        return bool(self.collection_errors) or any(t.outcome == "failed" for t in self.tests)


class Gate:
    def __init__(
        self,
        config: pytest.Config,
        tree: SourceTree,
        request: Request,
        settings: Settings,
        cleanup: ExitStack,
    ) -> None:
        """Reads all input, so that bad input is refused before any test runs."""
        if request.shard and settings.sensor == "off":
            raise InputError("--spec-shard shares out the sensor's work, but the sensor is off")
        if request.changed and (request.shard or request.part or settings.sensor == "full"):
            raise InputError(
                "--spec-changed cannot go with --spec-shard, --spec-part or the full sensor"
            )
        self.config, self.tree, self.request = config, tree, request
        self.dialects = added_dialects(config) if request.coverage else []
        self.base = None
        if request.base:
            from pytest_specgate.git.merge_base import open_base

            self.base = cleanup.enter_context(
                open_base(tree, request.base, settings, self.dialects, config)
            )
        self.settings = self.base.settings if self.base else settings
        self.baseline = read_baseline(tree.root)
        self.specs = Specs()
        self.faults = WrittenFaults()
        self._fault_findings: tuple[Finding, ...] = ()
        self._softenings: Softenings | None = None
        if request.coverage:
            # Imported here, as in `link`, so that --spec-lint alone does not pay for it.
            from specgate_analyzers.promises.reading import check_stated_values
            from specgate_analyzers.specs.loading import load_specs

            self.specs = load_specs(
                tree, self.settings, request.features, request.tasks, self.dialects
            )
            check_stated_values(self.specs.features)
            self._prepare_faults()
        sensor = Sensor(config, tree, self.settings, ignored=report_files(config, tree))
        self.sensor = cleanup.enter_context(sensor)
        tree.ignored = ignored_files(tree)
        self.checksums = take_checksums(tree, files_of(self.specs.features))
        self._settled = SettledCriteria(self.sensor, self.settings, self.baseline, self.faults)
        self._left_out: set[str] = set()
        if request.changed:
            quick_turn = QuickTurn(config, self._choose_tests)
            config.pluginmanager.register(quick_turn, "specgate-changed")
            self.sensor.left_out = quick_turn.left_out

    def link(self, tests: tuple[TestRecord, ...]) -> Linking:
        if not self.request.coverage:
            return Linking()
        from specgate_analyzers.links.linker import link_tests

        return link_tests(self.tree, self.specs, tests, self.settings)

    def judge(self, run: TestRun, console: "Console") -> Result:
        tree, specs = self.tree, self.specs
        linking = self.link(run.tests)
        features = without(specs.features, self._left_out)
        judged = judge(features, linking, run.tests, run.checks, lint=self.request.lint)
        if self._softenings:
            judged = self._softenings.judge(judged, linking, run.tests, run.checks, self.baseline)
        sensing = self._sense(run, judged, console)
        claims = self._inspect_code(run, judged)
        comparison = self._compare(run, linking)
        strays = tuple(stray_settings(tree, self.config.invocation_params.dir))
        found = (
            strays
            + specs.findings
            + linking.findings
            + judged.findings
            + claims
            + self._fault_findings
        )
        measurements = Measurements(
            request=self.request,
            settings=self.settings,
            features=features,
            tests=run.tests,
            collection_errors=run.collection_errors,
            searched=linking.searched,
            assessment=replace(
                judged, findings=found, blockers=run.blockers + specs.blockers + judged.blockers
            ),
            sensing=sensing,
            comparison=comparison,
            checksums=self.checksums,
            command=repeating_command(self.config, self.request, self.settings),
            version=__version__,
            faults=faults_without(self.faults, self._left_out),
            left_out=tuple(sorted(self._left_out)),
            rootdir=path_in_repository(tree.root),
            files_run=self._files_run(run, judged, sensing),
        )
        measurements = with_findings_of_rules(measurements, tree)
        result = conclude(measurements, tree, self.baseline, date.today())
        if self.request.coverage and self.sensor.cache.is_on:
            self._settled.update(result, linking)
        return own_part(result) if self.request.part else result

    def _choose_tests(self) -> set[str]:
        recorder = self.config.pluginmanager.get_plugin("specgate-outcomes")
        assert recorder
        linking = self.link(recorder.collected)
        changed = self.base.changed_lines if self.base else None
        self._left_out = self._settled.among(self.specs.features, linking, changed)
        features = without(self.specs.features, self._left_out)
        judged = {criterion.key for feature in features for criterion in feature.criteria}
        return {link.test for link in linking.links if link.criterion in judged}

    def _prepare_faults(self) -> None:
        from specgate_analyzers.faults.placing import Placer, prepare_faults
        from specgate_analyzers.specs.loading import load_specs

        whole, judged = self.specs, self.specs.features
        if self.request.tasks:
            whole = load_specs(self.tree, self.settings, self.request.features, (), self.dialects)
        placer = Placer(self.tree, whole.all_features)
        self.faults = prepare_faults(placer, judged)
        if self.base:
            from specgate_analyzers.changes import evasion, fault_change

            before = fault_change.faults_at_base(self.base.change, self.base.specs)
            dropped = fault_change.dropped_faults(before, self.faults, placer, judged)
            self.faults = replace(self.faults, placed=(*self.faults.placed, *dropped))
            self._fault_findings = tuple(fault_change.fault_relaxations(before, self.faults))
            self._softenings = evasion.Softenings(self.base.specs, judged)
            softened = fault_change.softened_faults(before, self.faults, placer, self._softenings)
            self.faults = replace(self.faults, placed=(*self.faults.placed, *softened))

    def _inspect_code(self, run: TestRun, judged: Assessment) -> tuple[Finding, ...]:
        # A survey costs a run of the suite, so there is none unless some function is a stub.
        stubs = stubs_to_look_for(self.tree, judged.judgements)
        if not stubs:
            return ()
        changed = self.base.changed_lines if self.base else {}
        survey = self.sensor.linked_survey(run.tests, judged.judgements)
        return tuple(stubs_run(stubs, judged.judgements, survey, changed))

    def _compare(self, run: TestRun, linking: Linking) -> Comparison | None:
        if self.base is None:
            return None
        comparison, may_lose_lines = self.base.compare(self.config, self.specs, linking, run.tests)
        if self.request.coverage:
            from pytest_specgate.reports.former import former_criteria

            former = tuple(former_criteria(self.base.change, self.base.specs))
            comparison = replace(comparison, former=former)
        if not may_lose_lines:
            return comparison
        from specgate_analyzers.changes.line_coverage import UnrunLines

        unrun = UnrunLines(self.base.change, linking.links, self.sensor.survey(run.tests))
        findings = [*comparison.findings, *unrun.added()]
        if unrun.old and (before := self.sensor.survey_of(self.base.whole_tree())):
            findings += unrun.lost_since(before)
        return replace(comparison, findings=tuple(findings))

    def _files_run(
        self, run: TestRun, judged: Assessment, sensing: Sensing
    ) -> dict[str, tuple[str, ...]]:
        """Only where the sensor has worked, since its survey is then at hand."""
        if not (self.request.coverage and sensing.results):
            return {}
        from pytest_specgate.reports.validation.inputs import files_run

        return files_run(
            self.tree, self.sensor.linked_survey(run.tests, judged.judgements), judged.judgements
        )

    def _sense(self, run: TestRun, judged: Assessment, console: "Console") -> Sensing:
        tier = self.settings.sensor
        if tier == "off" or run.blockers:
            return Sensing(tier, skipped=True)
        if run.is_red:
            why = "the sensor did not run: on a red suite every fault would look noticed"
            return Sensing(tier, blockers=(Blocker(why, "mend the failures, then run again"),))
        written = self.faults.mutants_for(judged.judgements)
        if self.base:
            from specgate_analyzers.changes.taken_back import taken_back

            written = (*written, *taken_back(self.base.change, self.base.specs, judged.judgements))
        return self.sensor.sense(
            run.tests,
            run.checks,
            judged.judgements,
            written=written,
            ruled={ruling.criterion for ruling in self.faults.harmless},
            changed=self.base.changed_lines if self.base else None,
            shard=self.request.shard,
            console=console,
        )
