"""`pytest-specgate baseline`: records today's gaps, or drops those that are gone."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_specgate.commands.gate_run import run_gate
from pytest_specgate.commands.project import open_project
from pytest_specgate.exchange import Order
from pytest_specgate.files import read_json, write_atomically
from specgate_analyzers.core.baseline import BASELINE_FILE, Entry, format_baseline, read_baseline
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.records import file_of, function_id
from specgate_analyzers.core.text import count
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.run_scope import RunScope

Json = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--prune", action="store_true", help="only drop the gaps that are gone; add none"
    )
    parser.add_argument(
        "--report", type=Path, metavar="FILE", help="read this JSON report; do not run the gate"
    )
    parser.add_argument(
        "options",
        nargs="*",
        metavar="PYTEST_OPTION",
        help="after `--`: what to pass to pytest (--spec-coverage, unless it names another mode)",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.report and arguments.options:
        raise InputError("--report takes the place of a run, so it takes no options for pytest")
    tree, settings = open_project(arguments)
    old = read_baseline(tree.root).entries
    if arguments.prune and not (tree.root / BASELINE_FILE).exists():
        raise InputError("does not exist, so there is nothing to prune", BASELINE_FILE)
    if arguments.report:
        report = _read(arguments.report)
    elif arguments.rootdir:
        # pytest looks for tests and its own settings from the working folder, whatever the rootdir.
        folder = None if Path.cwd().is_relative_to(tree.root) else tree.root
        report = _run_gate([f"--rootdir={tree.root}", *arguments.options], folder)
    else:
        report = _run_gate(arguments.options)
    try:
        scope = _scope_of(tree, report)
        found, obstacles = _gaps(report, scope), _obstacles(report)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError("is not a whole report of --spec-json", str(arguments.report)) from error

    # What this run did not look for stays as it is.
    entries = {
        key: entry
        for key, entry in old.items()
        if not scope.covers(entry) or settings.severity.get(entry.rule) == "off"
    }
    for key, (entry, waived) in found.items():
        if key in old and (arguments.prune or waived):
            entries.setdefault(key, replace(old[key], count=min(entry.count, old[key].count)))
        elif not arguments.prune and not waived:
            entries[key] = entry
    write_atomically(tree.root / BASELINE_FILE, format_baseline(entries.values()).encode())

    added, dropped = len(entries.keys() - old.keys()), len(old.keys() - entries.keys())
    held = count(len(entries), "gap")
    print(f"{BASELINE_FILE} holds {held}: {added} added, {dropped} dropped. Commit it.")
    for obstacle in obstacles:
        print(f"No baseline lifts this, so the gate still fails: {obstacle}")
    return 0


def _run_gate(options: list[str], working_folder: Path | None = None) -> Json:
    has_mode = any(each in ("--spec-lint", "--spec-sensor=full") for each in options)
    with TemporaryDirectory(prefix="specgate-baseline-") as folder:
        path = Path(folder, "report.json")
        words = options if has_mode else ["--spec-coverage", *options]
        print(f"Running pytest {' '.join(words)}", flush=True)
        try:
            run_gate([*words, f"--spec-json={path}"], Order(), cwd=working_folder)
        except InputError as error:
            message = f"the gate gave no verdict, so nothing was recorded.\n{error}"
            raise InputError(message) from error
        return _read(path)


def _read(path: Path) -> Json:
    report = read_json(path)
    if not isinstance(report, dict) or report.get("schema") != 1:
        raise InputError("is not a report of --spec-json that this release reads", str(path))
    if report.get("measurements", {}).get("request", {}).get("shard"):
        raise InputError("is one shard's: join them with `pytest-specgate merge`", str(path))
    return report


def _scope_of(tree: SourceTree, report: Json) -> RunScope:
    statuses = {each["status"] for feature in report["features"] for each in feature["criteria"]}
    return RunScope(
        tree=tree,
        command=report["command"],
        tier=report["sensor"],
        features={feature["name"] for feature in report["features"]},
        test_files={file_of(test["id"]) for test in report["tests"]},
        outcomes=statuses | {test["outcome"] for test in report["tests"]},
        blocked={blocker["feature"] for blocker in report["blockers"]}
        | ({None} if report["collection_errors"] else set()),
    )


def _gaps(report: Json, scope: RunScope) -> dict[str, tuple[Entry, bool]]:
    """Each gap, and whether a waiver holds it: then it must fail again when that expires."""
    groups = defaultdict(list)
    for finding in report["findings"]:
        # What a change did to the tests belongs to that change, not to the project's state.
        if finding["category"] != "integrity" and not finding["hard_stop"]:
            groups[finding["fingerprint"]].append(finding)
    gaps = {}
    for key, (first, *others) in groups.items():
        feature = first["feature"] or ""
        subject = function_id(first["test"]) if first["test"] else first["file"]
        entry = Entry(
            subject=f"{feature}:{first['criterion']}" if first["criterion"] else subject,
            rule=first["rule"],
            fingerprint=key,
            found_by=scope.finder_of(first["category"], bool(feature)),
            feature=feature,
            count=len({(each["file"], each["line"]) for each in (first, *others)}),
        )
        gaps[key] = entry, first["waived_by"] not in (None, "baseline")
    return gaps


def _obstacles(report: Json) -> list[str]:
    failed = [test["id"] for test in report["tests"] if test["outcome"] == "failed"]
    stops = (f for f in report["findings"] if f["hard_stop"] and f["rule"] != "criterion-failing")
    return [
        *(f"{test} failed" for test in (*report["collection_errors"], *failed)),
        *(f"{f['rule']} of the security criterion {f['feature']}:{f['criterion']}" for f in stops),
        *(blocker["message"] for blocker in report["blockers"]),
    ]
