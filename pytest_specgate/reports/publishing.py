"""Hands one result to the terminal and to every report that was asked for."""

from rich.console import Console

from pytest_specgate.files import write_atomically
from pytest_specgate.reports import terminal, validation
from pytest_specgate.reports.destinations import Destinations
from specgate_analyzers.result import Result
from specgate_analyzers.sources import SourceTree


def publish(
    result: Result, tree: SourceTree, destinations: Destinations, console: Console, *, verbose: bool
) -> None:
    terminal.show(result, console, verbose=verbose)
    if destinations.json:
        from pytest_specgate.reports import json_report

        write_atomically(destinations.json, json_report.render(result).encode())
    for feature in result.features:
        if destinations.validation and feature.complete:
            page = validation.render(feature, result)
            write_atomically(tree.root / feature.feature.report_path, page.encode())
