"""`pytest-specgate merge`: one verdict from the JSON reports of all shards."""

import argparse
import json
from datetime import date
from pathlib import Path

from cattrs import BaseValidationError

from pytest_specgate import __version__
from pytest_specgate.commands.plugins import announce_result
from pytest_specgate.commands.project import open_project
from pytest_specgate.handover import report_formats
from pytest_specgate.reports.destinations import Destinations
from pytest_specgate.reports.publishing import publish
from pytest_specgate.reports.terminal import console_for
from specgate_analyzers.core.baseline import read_baseline
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.python.provenance import take_checksums
from specgate_analyzers.verdict.conclusion import conclude, exit_status
from specgate_analyzers.verdict.result import Measurements
from specgate_analyzers.verdict.shards import deserialise, join


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reports", nargs="+", metavar="REPORT", help="each shard's JSON report")
    for name, meaning in report_formats().items():
        option = name.replace("_", "-")
        parser.add_argument(
            f"--{option}", f"--spec-{option}", type=Path, metavar="FILE", help=meaning
        )
    parser.add_argument(
        "--no-write", "--spec-no-write", action="store_true", help="leave validation.md as it is"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="show every gap")


def run(arguments: argparse.Namespace) -> int:
    tree, _ = open_project()
    measured = join([(name, _read(name)) for name in arguments.reports])
    spec_files = (file for feature in measured.features for file in feature.files)
    if take_checksums(tree, spec_files) != measured.checksums:
        raise InputError(
            f"the shards ran on other specs, tests or code than those in {tree.root}: "
            "run `merge` in a checkout of the same commit"
        )
    result = conclude(measured, tree, read_baseline(tree.root), date.today())
    asked = {name: getattr(arguments, name) for name in report_formats()}
    files = {name: path.absolute() for name, path in asked.items() if path}
    destinations = Destinations(validation=not arguments.no_write, files=files)
    try:
        announce_result(tree, result)
    finally:
        publish(result, tree, destinations, console_for(), verbose=arguments.verbose)
    return exit_status(result.verdict)


def _read(name: str) -> Measurements:
    try:
        report = json.loads(Path(name).read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", name) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not JSON: {error}", name) from error
    if not isinstance(report, dict) or "measurements" not in report:
        raise InputError("is not the report of a run with --spec-shard=I/N", name)
    if report.get("version") != __version__:
        message = f"was written by version {report.get('version')}, and this is {__version__}"
        raise InputError(message, name)
    try:
        return deserialise(report["measurements"])
    except (BaseValidationError, TypeError) as error:
        raise InputError("is damaged: run that shard again", name) from error
