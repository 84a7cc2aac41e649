"""Whether a report of ours still describes the project, and passes."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from pytest_specgate.reports.formats.json import SCHEMA
from pytest_specgate.reports.validation.stamp import DAMAGE, Stamp
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.provenance import Checksums
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.loading import load_specs

_DEPTHS = {"off": 0, "light": 1, "full": 2}


def stamp_of_json(content: bytes, file: str) -> Stamp:
    try:
        report = json.loads(content)
        if report["schema"] > SCHEMA:
            raise InputError("was written by a newer pytest-specgate: upgrade it", file)
        return Stamp.from_json({**report, "specs": [each["spec"] for each in report["features"]]})
    except DAMAGE as error:
        line = error.lineno if isinstance(error, json.JSONDecodeError) else None
        raise InputError("is not a whole report of --spec-json", file, line) from error


def objections(stamp: Stamp, tree: SourceTree, settings: Settings, now: Checksums) -> Iterator[str]:
    """`now` has today's checksums of tests and code, which all reports share."""
    then = stamp.checksums
    if now.for_specs(tree, _spec_files(stamp, tree, settings)).spec != then.spec:
        yield "stale: the spec has changed since"
    if now.tests != then.tests:
        yield "stale: the tests have changed since"
    if now.code != then.code:
        yield "stale: the code has changed since"
    if stamp.verdict not in ("PASS", "RISK-ACCEPTED"):
        yield f"its verdict is {stamp.verdict}"
    if _DEPTHS.get(stamp.sensor, 0) < _DEPTHS[settings.sensor]:
        yield f"its sensor was {stamp.sensor}, which is weaker than the settings' {settings.sensor}"
    if stamp.holds_until and stamp.holds_until < date.today().isoformat():
        yield f"it rests on a waiver that expired on {stamp.holds_until}"


def _spec_files(stamp: Stamp, tree: SourceTree, settings: Settings) -> list[str]:
    """Read anew, since a tasks.md may have come or gone."""
    try:
        specs = load_specs(tree, replace(settings, paths=stamp.specs)) if stamp.specs else None
    except InputError:
        return list(stamp.specs)
    return [file for feature in specs.features for file in feature.files] if specs else []
