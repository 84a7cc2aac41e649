"""`pytest-specgate merge`: one verdict from the JSON reports of all shards, or packages."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from cattrs import BaseValidationError

from pytest_specgate import __version__
from pytest_specgate.commands.plugins import announce_result
from pytest_specgate.commands.project import open_project
from pytest_specgate.files import read_json
from pytest_specgate.git.ignored import ignored_files
from pytest_specgate.handover import report_formats
from pytest_specgate.pytest_settings import read_collection
from pytest_specgate.reports.destinations import Destinations
from pytest_specgate.reports.publishing import publish
from pytest_specgate.reports.terminal import console_for
from specgate_analyzers.core.baseline import read_baseline
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.repository import repository_top
from specgate_analyzers.python.provenance import take_checksums
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import files_of
from specgate_analyzers.verdict.conclusion import conclude, exit_status
from specgate_analyzers.verdict.packages import join_packages, seen_from
from specgate_analyzers.verdict.result import Measurements, Result
from specgate_analyzers.verdict.shards import deserialise, join


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reports", nargs="+", metavar="REPORT", help="the JSON report of each shard or package"
    )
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
    tree, _ = open_project(arguments)
    reports = [(name, _read(name)) for name in arguments.reports]
    if all(each.request.shard and not each.request.part for _, each in reports):
        result = _conclude(join(reports), tree)
    else:
        result = _join_packages(reports, tree)
    asked = {name: getattr(arguments, name) for name in report_formats()}
    files = {name: path.absolute() for name, path in asked.items() if path}
    destinations = Destinations(validation=not arguments.no_write, files=files)
    try:
        announce_result(tree, result)
    finally:
        publish(result, tree, destinations, console_for(), verbose=arguments.verbose)
    return exit_status(result.verdict)


def _conclude(measured: Measurements, tree: SourceTree) -> Result:
    if take_checksums(tree, files_of(measured.features)) != measured.checksums:
        raise InputError(
            f"the shards or packages ran on other specs, tests or code than those in {tree.root}: "
            "run `merge` in a checkout of the same commit"
        )
    return conclude(measured, tree, read_baseline(tree.root), date.today())


def _join_packages(reports: Sequence[tuple[str, Measurements]], tree: SourceTree) -> Result:
    shards_of = defaultdict(list)
    for name, measured in reports:
        shards_of[measured.rootdir].append((name, measured))
    results = []
    for rootdir, shards in sorted(shards_of.items()):
        root = repository_top(tree.root) / rootdir
        if not root.is_dir() or not root.resolve().is_relative_to(tree.root):
            message = f"is the report of {root}: run `merge` in a folder that holds every package"
            raise InputError(message, shards[0][0])
        package, measured = SourceTree(root, read_collection(root)), join(shards)
        package.ignored = ignored_files(package)
        whole = replace(measured, request=replace(measured.request, part=False))
        way_there = package.root.relative_to(tree.root).as_posix()
        results.append(seen_from(_conclude(whole, package), package, way_there))
    return join_packages(results, tree, take_checksums(tree, ()))


def _read(name: str) -> Measurements:
    report = read_json(name)
    if not isinstance(report, dict) or "measurements" not in report:
        raise InputError("is not the report of a run with --spec-shard=I/N or --spec-part", name)
    if report.get("version") != __version__:
        message = f"was written by version {report.get('version')}, and this is {__version__}"
        raise InputError(message, name)
    try:
        return deserialise(report["measurements"])
    except (BaseValidationError, TypeError) as error:
        raise InputError("is damaged: run that shard again", name) from error
