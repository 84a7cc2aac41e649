"""Write the mutants for Stryker's viewer and dashboard."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.wording import fate_of, test_name
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.python.sources import SourceTree

Json = dict[str, Any]

_SCHEMA_VERSION = "2"  # of mutation-testing-report-schema
_THRESHOLDS = {"high": 80, "low": 60}  # Stryker's own; they only colour the score
_STATUSES = {
    "killed": "Killed",
    "survived": "Survived",
    "timeout": "Timeout",
    "unreached": "NoCoverage",
    "unmeasured": "Pending",
}


def render(overview: Overview, tree: SourceTree) -> str:
    by_file: dict[str, list[MutantResult]] = defaultdict(list)
    for result in overview.mutants:
        by_file[result.mutant.file].append(result)
    report = {
        "schemaVersion": _SCHEMA_VERSION,
        "thresholds": _THRESHOLDS,
        "framework": {"name": "pytest-specgate", "version": overview.measured.version},
        "files": {
            file: _file(file, tree.text_or_empty(file), results, overview)
            for file, results in by_file.items()
        },
        "testFiles": _test_files(overview),
    }
    return json.dumps(report, indent=2) + "\n"


def _file(file: str, source: str, results: Sequence[MutantResult], overview: Overview) -> Json:
    line_starts = [0, *(found.end() for found in re.finditer("\n", source))]

    def position(offset: int) -> Json:
        line = bisect_right(line_starts, offset)
        before = source[line_starts[line - 1] : offset]
        # The viewer is JavaScript, which counts a string in UTF-16 units.
        return {"line": line, "column": len(before.encode("utf-16-le", "replace")) // 2 + 1}

    mutants = [
        {
            **_mutant(result, overview),
            "location": {
                "start": position(result.mutant.start),
                "end": position(result.mutant.end),
            },
        }
        for result in results
    ]
    suffix = PurePosixPath(file).suffix.removeprefix(".")
    return {
        "language": "python" if suffix == "py" else suffix,
        "source": source,
        "mutants": mutants,
    }


def _mutant(result: MutantResult, overview: Overview) -> Json:
    mutant = result.mutant
    description = f"{mutant.name}: {mutant.description}" if mutant.name else mutant.description
    if mutant.further:
        description += f" (only its first edit is shown; see `pytest-specgate show {mutant.id}`)"
    return {
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "description": description,
        "replacement": mutant.replacement,
        "status": "RuntimeError" if result.broke_setup else _STATUSES[result.status],
        "statusReason": result.reason or fate_of(result),
        # The viewer refuses an ID that is not in `testFiles`, such as a module's that failed.
        "coveredBy": [test for test in result.tests if test in overview.tests],
        "killedBy": [result.killed_by] if result.killed_by in overview.tests else [],
    }


def _test_files(overview: Overview) -> Json:
    tests: dict[str, list[Json]] = defaultdict(list)
    for test in overview.measured.tests:
        tests[test.file].append({"id": test.id, "name": test_name(test.id)})
    return {file: {"tests": listed} for file, listed in tests.items()}
