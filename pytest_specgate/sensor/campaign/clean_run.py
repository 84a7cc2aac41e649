"""Runs clean code in the copy: the survey of its lines, and the controls of the copy itself."""

import os
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_specgate.sensor.errors import SensorError
from pytest_specgate.sensor.protocol import Cost, Failure, Measures, Trial, TrialResult
from pytest_specgate.sensor.workers.limits import Limits
from pytest_specgate.sensor.workers.pool import Pool
from pytest_specgate.sensor.workers.usage import STARTS_PYTHON
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.python.sources import SourceTree

RED_FIX = (
    "make it pass in a fresh copy of the rootdir (which has nothing beside it), "
    "or leave it out with --deselect"
)
_FORCED_FAULT = b"import os\nos._exit(70)\n"


@dataclass(frozen=True)
class CleanRun:
    measures: Measures
    failures: tuple[Failure, ...]
    cut_short: bool  # by the budget


def run_clean(
    pool: Pool,
    tree: SourceTree,
    tests: Sequence[TestRecord],
    functions: Collection[str] | None = None,
    *,
    last: frozenset[str] = frozenset(),
    stop_at: float | None = None,
) -> CleanRun:
    """Surveys these test functions, or the whole suite."""
    wanted = None if functions is None else frozenset(functions)
    names = None if functions is None else tuple(functions)
    trial = Trial(names, measure=True, in_order=True, last=last, stop_at=stop_at)

    def run(worker: Worker, _: int) -> TrialResult:
        return worker.run_fresh(trial, _limits(tests), {}, functions=wanted, traced=True)

    (outcome,) = pool.map(run, [0])
    if outcome.measures is None:
        raise red_error(outcome.failures[0])
    return CleanRun(_with_usage(outcome, tree), outcome.failures, outcome.cut_short)


def failures_untraced(pool: Pool, tests: Sequence[TestRecord]) -> tuple[Failure, ...]:
    """Of the whole suite with no tracer, which can upset a test."""
    trial = Trial(until="end")
    return pool.map(lambda w, _: w.run_fresh(trial, _limits(tests), {}), [0])[0].failures


def check_forced_fault(pool: Pool, tests: Sequence[TestRecord], file: str) -> None:
    """Where nothing was killed, shows that a change to the copy can reach the tests at all."""
    planted = {file: _FORCED_FAULT}
    if not pool.map(lambda w, _: w.run_fresh(Trial(), _limits(tests), planted), [0])[0].failures:
        raise SensorError(
            f"the tests pass even when {file} ends the process as it is imported",
            "check that the tests run the project's own files, and that failures are reported",
        )


def _with_usage(outcome: TrialResult, tree: SourceTree) -> Measures:
    measures, usage = outcome.measures, dict(outcome.usage.by_test)
    assert measures
    usage[""] = usage.get("", frozenset()) | outcome.usage.before
    own_code = {f"file:{file}": file for file in tree.project_code}
    read, only_read, with_python, unwatched = {}, {}, set(), set()
    for test, records in usage.items():
        if files := sorted(own_code[record] for record in records if record in own_code):
            read[test] = tuple(files)
            ran = measures.in_call.get(test, {})
            only_read[test] = tuple(
                file
                for file in files
                if file not in ran and records.isdisjoint({f"top:{file}", f"code:{file}", "exec:"})
            )
        if STARTS_PYTHON in records:
            with_python.add(test)
        if any(record.startswith("unwatched:") for record in records):
            unwatched.add(test)
    return replace(
        measures,
        usage=usage,
        source_read=read,
        source_only_read=only_read,
        start_processes=frozenset(with_python | unwatched),
        unwatched=frozenset(unwatched),
    )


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


def red_error(failure: Failure) -> SensorError:
    how = "does not end" if failure.ending == "time" else "fails"
    cause = f" ({failure.message})" if failure.message and failure.ending != "time" else ""
    subject = failure.test or "pytest"
    return SensorError(f"{subject} {how} on clean code in the sensor's copy{cause}", RED_FIX)
