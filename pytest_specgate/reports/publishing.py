"""Hands one result to every report that was asked for. A format is imported only when used."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path

from rich.console import Console

from pytest_specgate.files import write_atomically
from pytest_specgate.reports import terminal
from pytest_specgate.reports.destinations import Destinations
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.validation import page
from pytest_specgate.reports.validation.inputs import PageInputs
from pytest_specgate.reports.validation.stamp import is_conflicted, is_untouched
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.python.provenance import take_checksums
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import files_of
from specgate_analyzers.verdict.result import FeatureResult, Result


def publish(
    result: Result, tree: SourceTree, destinations: Destinations, console: Console, *, verbose: bool
) -> None:
    """A file that cannot be written costs no other report: its error comes after them all."""
    overview = Overview(result)
    written: list[str] = []
    errors: list[str] = []
    for write in _writers(overview, tree, destinations):
        try:
            written.append(write())
        except InputError as error:
            errors.append(str(error))
    terminal.show(overview, console, written, verbose=verbose)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from pytest_specgate.reports import github

        github.publish(overview, tree, console)
    if errors:
        raise InputError("; ".join(errors))


def _writers(
    overview: Overview, tree: SourceTree, destinations: Destinations
) -> Iterator[Callable[[], str]]:
    result = overview.result
    complete = [feature for feature in (*result.features, *result.changes) if feature.complete]
    if destinations.validation and complete:
        edited = (
            take_checksums(tree, files_of(overview.measured.features))
            != overview.measured.checksums
        )
        inputs = PageInputs(tree, edited_during_run=edited)
        for feature in complete:
            yield partial(_write_page, feature, overview, inputs)
    for name, path in destinations.files.items():
        report_format = import_module(f"pytest_specgate.reports.formats.{name}")
        yield partial(_write, path, report_format.render(overview, tree))


def _write(path: Path, text: str) -> str:
    write_atomically(path, text.encode("utf-8", "backslashreplace"))
    return _as_typed(path)


def _write_page(feature: FeatureResult, overview: Overview, inputs: PageInputs) -> str:
    path = inputs.tree.root / feature.feature.report_path
    kept = _keep_foreign_page(path)
    name = _write(path, page.render(feature, overview, inputs))
    return f"{name} (the page that was there is now {kept.name})" if kept else name


def _keep_foreign_page(path: Path) -> Path | None:
    """Copies aside a page that somebody else wrote or edited. No earlier copy is overwritten."""
    try:
        if not path.is_file():
            return None
        content = path.read_bytes()
        text = content.decode("utf-8-sig", "replace")
        if is_untouched(text) or is_conflicted(text):  # git has both sides of a conflict
            return None
        suffixes = (f".previous{f'.{n}' if n > 1 else ''}.md" for n in count(1))
        copies = map(path.with_suffix, suffixes)
        copy = next(each for each in copies if not each.is_file() or each.read_bytes() == content)
    except OSError as error:
        raise InputError(f"cannot be read to keep it: {error.strerror}", str(path)) from error
    write_atomically(copy, content)
    return copy


def _as_typed(path: Path) -> str:
    here = Path.cwd()
    path = Path(os.path.normpath(path))
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
