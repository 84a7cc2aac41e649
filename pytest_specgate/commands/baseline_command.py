"""`pytest-specgate baseline`: records today's gaps, or drops those that are gone."""

import argparse
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_specgate.commands.gate_run import run_gate
from pytest_specgate.commands.project import open_project
from pytest_specgate.exchange import Order
from pytest_specgate.files import read_json, write_atomically
from pytest_specgate.reports.gaps import Gap, folded
from specgate_analyzers.core.baseline import BASELINE_FILE, Entry, format_baseline, read_baseline
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.places import Place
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
        found, obstacles = _entries(report, scope), _obstacles(report)
        shown, shallow = _shown_findings(report), _shallow_criteria(report)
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
    held = count(len(folded(_accepted(shown, entries), shallow)), "gap")
    change = f"{count(added, 'entry', 'entries')} added, {dropped} dropped"
    print(f"{BASELINE_FILE} holds {held} ({change}). Commit it.")
    if idle := sum(key not in found or found[key][1] for key in entries):
        kept = count(idle, "entry", "entries")
        print(f"It also keeps {kept} that this run did not look for, or that a waiver covers.")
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


def _entries(report: Json, scope: RunScope) -> dict[str, tuple[Entry, bool]]:
    """By fingerprint, with whether a waiver holds it: then it must fail again when that expires."""
    groups = defaultdict(list)
    for finding in report["findings"]:
        # What a change did to the tests belongs to that change, not to the project's state.
        if finding["category"] != "integrity" and not finding["hard_stop"]:
            groups[finding["fingerprint"]].append(finding)
    entries = {}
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
        entries[key] = entry, first["waived_by"] not in (None, "baseline")
    return entries


def _criteria(report: Json) -> dict[str, Json]:
    return {f"{f['name']}:{each['id']}": each for f in report["features"] for each in f["criteria"]}


def _shallow_criteria(report: Json) -> dict[str, list[str]]:
    return {key: c["tests"] for key, c in _criteria(report).items() if c["status"] == "shallow"}


def _shown_findings(report: Json) -> list[Gap]:
    """Those that reports show, as they would stand if the baseline accepted them all."""
    quiet = {key for key, each in _criteria(report).items() if each.get("states_no_behaviour")}
    return [
        Gap(
            level="accepted",
            message=each["message"],
            fix=each["fix"],
            rule=each["rule"],
            place=Place(each["file"], each["line"]),
            feature=each["feature"],
            criterion=each["criterion"],
            test=each["test"],
            category=each["category"],
            waived_by="baseline",
            fingerprint=each["fingerprint"],
        )
        for each in report["findings"]
        if each["waived_by"] in (None, "baseline") and not each["hard_stop"]
        if each["severity"] == "error" or f"{each['feature']}:{each['criterion']}" not in quiet
    ]


def _accepted(findings: list[Gap], entries: Mapping[str, Entry]) -> list[Gap]:
    places = defaultdict(set)
    for each in findings:
        places[each.fingerprint].add(str(each.place))
    return [
        each
        for each in findings
        if (entry := entries.get(each.fingerprint))
        and entry.accepts(str(each.place), among=places[each.fingerprint])
    ]


def _obstacles(report: Json) -> list[str]:
    failed = [test["id"] for test in report["tests"] if test["outcome"] == "failed"]
    stops = (f for f in report["findings"] if f["hard_stop"] and f["rule"] != "criterion-failing")
    return [
        *(f"{test} failed" for test in (*report["collection_errors"], *failed)),
        *(f"{f['rule']} of the security criterion {f['feature']}:{f['criterion']}" for f in stops),
        *(blocker["message"] for blocker in report["blockers"]),
    ]
