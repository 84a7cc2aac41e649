"""The stages in order: specs, links, recording, judgement, sensor, verdict."""

from collections.abc import Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

import pytest

from pytest_specgate import __version__
from pytest_specgate.base.checkout import open_base
from pytest_specgate.options import repeating_command
from pytest_specgate.sensor.stage import Sensor
from specgate_analyzers.assertions.model import TestChecks
from specgate_analyzers.errors import InputError
from specgate_analyzers.findings import Blocker
from specgate_analyzers.integrity.baseline import read_baseline
from specgate_analyzers.integrity.code_claims import inspect_code
from specgate_analyzers.judgement.judge import judge
from specgate_analyzers.judgement.model import Assessment
from specgate_analyzers.links.model import Linking
from specgate_analyzers.mutants.model import Sensing
from specgate_analyzers.provenance import take_checksums
from specgate_analyzers.records import TestRecord
from specgate_analyzers.result import Measurements, Request, Result
from specgate_analyzers.settings import Settings
from specgate_analyzers.sources import SourceTree
from specgate_analyzers.specs.selection import Specs
from specgate_analyzers.verdict import conclude

if TYPE_CHECKING:
    from rich.console import Console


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
        self.config, self.tree, self.request = config, tree, request
        base = open_base(tree, request.base, settings) if request.base else nullcontext()
        self.base = cleanup.enter_context(base)
        self.settings = self.base.settings if self.base else settings
        self.baseline = read_baseline(tree)
        self.specs = Specs()
        if request.coverage:
            # Imported here, as in `link`, so that --spec-lint alone does not pay for it.
            from specgate_analyzers.specs.loading import load_specs

            self.specs = load_specs(tree, self.settings, request.features, request.tasks)
        self.sensor = cleanup.enter_context(Sensor(config, tree, self.settings))
        spec_files = (file for feature in self.specs.features for file in feature.files)
        self.checksums = take_checksums(tree, spec_files)

    def link(self, tests: tuple[TestRecord, ...]) -> Linking:
        if not self.request.coverage:
            return Linking()
        from specgate_analyzers.links.linker import link_tests

        return link_tests(self.tree, self.specs, tests, self.settings)

    def judge(self, run: TestRun, console: "Console") -> Result:
        tree, specs, base = self.tree, self.specs, self.base
        linking = self.link(run.tests)
        judged = judge(specs.features, linking, run.tests, run.checks, lint=self.request.lint)
        sensing = self._sense(run, judged, console)
        changed = base.changed_lines if base else None
        claims = inspect_code(
            tree, judged.judgements, lambda: self.sensor.survey(run.tests), changed
        )
        comparison = None
        if base:
            comparison = base.compare(self.config, specs, linking, run.tests, self.sensor)
        found = specs.findings + linking.findings + judged.findings + claims
        measurements = Measurements(
            request=self.request,
            settings=self.settings,
            features=specs.features,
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
        )
        return conclude(measurements, tree, self.baseline, date.today())

    def _sense(self, run: TestRun, judged: Assessment, console: "Console") -> Sensing:
        tier = self.settings.sensor
        if tier == "off" or run.blockers:
            return Sensing(tier, skipped=True)
        if run.is_red:
            why = "the sensor did not run: on a red suite every fault would look noticed"
            return Sensing(tier, blockers=(Blocker(why, "mend the failures, then run again"),))
        return self.sensor.sense(
            run.tests,
            run.checks,
            judged.judgements,
            changed=self.base.changed_lines if self.base else None,
            shard=self.request.shard,
            console=console,
        )
