"""Runs the clean suite in the copy: the survey of its lines, and the control that it passes."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.protocol import Cost, Failure, Measures, Outcome, Trial
from pytest_specgate.sensor.workers.limits import Limits
from pytest_specgate.sensor.workers.pool import Pool
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import TestRecord, function_id
from specgate_analyzers.mutants.model import Survey
from specgate_analyzers.python.sources import SourceTree

_RED_FIX = (
    "make it pass in a fresh copy of the rootdir (which has nothing beside it), "
    "or leave it out with --deselect"
)


@dataclass(frozen=True)
class Baseline:
    measures: Measures
    failures: tuple[Failure, ...]
    foreign_data: frozenset[str]

    @property
    def survey(self) -> Survey:
        measures = self.measures
        return Survey(measures.by_test, measures.at_import, measures.in_call)

    def missing(self, tests: Sequence[TestRecord]) -> str | None:
        """A test that passed for the user and did not run here."""
        measures = self.measures
        ran = {function_id(test) for test in measures.costs if test not in measures.skipped}
        return next(
            (t.id for t in tests if t.outcome == "passed" and t.function_id not in ran), None
        )


def take_baseline(pool: Pool, tests: Sequence[TestRecord], *, twice: bool) -> Baseline:
    """With `twice`, a second worker runs the suite meanwhile: tests that collide will show."""
    limits = _limits(tests)

    def run(worker: Worker, traced: bool) -> Outcome:
        return worker.run_fresh(Trial(measure=traced), limits, {}, traced=traced)

    outcomes = pool.map(run, [True, False] if twice and pool.size > 1 else [True])
    if outcomes[0].failures and len(outcomes) > 1:
        # A test that collided stopped early, so the lines are recorded again, alone.
        outcomes.insert(0, pool.map(run, [True])[0])
    if outcomes[0].measures is None:
        raise _red(outcomes[0].failures[0])
    usage = outcomes[0].usage
    read = (r[5:] for r in usage.before | usage.during if r.startswith("file:"))
    failures = tuple(f for each in outcomes for f in each.failures)
    return Baseline(outcomes[0].measures, failures, frozenset(filter(os.path.isabs, read)))


def control_baseline(pool: Pool, baseline: Baseline, tests: Sequence[TestRecord]) -> set[str]:
    """Raises unless the copy does as the user's own run did. Returns the tests that wavered."""
    flaky = frozenset(test.id for test in tests if test.outcome == "flaky")
    wavering = {failure.test for failure in baseline.failures} - flaky
    if wavering:
        again = Trial(ignored=flaky)
        (outcome,) = pool.map(lambda w, trial: w.run_fresh(trial, _limits(tests), {}), [again])
        if outcome.failures:
            raise _red(outcome.failures[0])
        pool.size = 1  # they may share a port or a database
    if missing := baseline.missing(tests):
        raise SensorError(
            f"{missing} passes, but is skipped or not collected in the sensor's copy", _RED_FIX
        )
    return wavering


def shadowed_files(tree: SourceTree, measures: Measures) -> dict[str, str]:
    """Project files that never ran, as their module was imported from an installed copy."""
    ran = set(measures.at_import).union(*measures.by_test.values())
    return {
        file: name
        for file in tree.project_code
        if file not in ran
        for name in _installed_twin(tree, file, measures.foreign_modules)
    }


def _installed_twin(tree: SourceTree, file: str, foreign: Mapping[str, str]) -> Iterator[str]:
    parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
    for start in range(len(parts)):
        name, folder = ".".join(parts[start:]), tree.root.joinpath(*parts[:start])
        if name not in foreign or parts[start] in sys.stdlib_module_names:
            continue
        # A module inside a package, or a lone script elsewhere, may just share a library's name.
        importable = not (folder / "__init__.py").exists()
        usual_place = parts[:start] in ([], ["src"], ["lib"])
        if importable and (usual_place or _same_bytes(tree.root / file, foreign[name])):
            yield name


def _same_bytes(own: Path, other: str) -> bool:
    return os.path.isfile(other) and b"" != own.read_bytes() == Path(other).read_bytes()


def _limits(tests: Sequence[TestRecord]) -> Limits:
    seconds = 120 + 30 * max((test.seconds for test in tests), default=0.0)
    return Limits(lambda test: Cost(seconds, seconds) if test else Cost(600, 600))


def _red(failure: Failure) -> SensorError:
    how = "does not end" if failure.ending == "time" else "fails"
    cause = f" ({failure.message})" if failure.message and failure.ending != "time" else ""
    subject = failure.test or "pytest"
    return SensorError(f"{subject} {how} on clean code in the sensor's copy{cause}", _RED_FIX)
