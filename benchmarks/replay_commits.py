"""Holds each commit of a repository that touches tests against its parent, and prints the findings.

    python benchmarks/replay_commits.py CLONE --start REV --count 40

It drives the comparison that `--spec-lint --spec-base` makes, without running any of the
project's code. Whether an error is right is for a reader to say, with `git show` beside it.
"""

import argparse
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_specgate.git.repository import Repository
from pytest_specgate.pytest_settings import read_collection
from specgate_analyzers.changes.change import Change, is_compared
from specgate_analyzers.changes.comparison import compare_sources
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.changes.weakening.disabling import CurrentRun
from specgate_analyzers.changes.weakening.suite_change import SuiteChange
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.sources import SourceTree


def commits(clone: Path, start: str, count: int, edited_only: bool) -> list[str]:
    """Newest first. A merge counts as the whole branch that it brings, as a pull request would."""
    log = ["git", "log", "--first-parent", "-m", "--numstat", "--format=%x00%h", start]
    text = subprocess.check_output([*log, "--", "*test*.py"], cwd=clone, text=True)
    found = []
    for entry in text.split("\0")[1:]:
        commit, *rows = filter(None, entry.splitlines())
        if not edited_only or any(row.split()[1] != "0" for row in rows):
            found.append(commit)
    return found[:count]


def export(repository: Repository, revision: str, folder: Path) -> None:
    entries = repository.entries_at(revision).items()
    wanted = {file: entry.object for file, entry in entries if entry.is_file and is_compared(file)}
    for file, content in repository.contents(wanted):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content)


def replay(repository: Repository, commit: str) -> list[Finding]:
    with TemporaryDirectory() as old, TemporaryDirectory() as new:
        trees = []
        for revision, folder in ((f"{commit}^", Path(old)), (commit, Path(new))):
            export(repository, revision, folder)
            trees.append(SourceTree(folder, read_collection(folder)))
        change = Change(trees[0], trees[1], set(trees[1].files))
        suite = SuiteChange(change, (), CurrentRun())
        return list(compare_sources(change, SpecChange(change, Settings()), suite))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--start", default="HEAD", help="the newest commit to take")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--edits", action="store_true", help="leave out commits that only add")
    parser.add_argument("--warnings", action="store_true", help="print warnings too")
    options = parser.parse_args()
    repository = Repository(options.clone)
    chosen = commits(options.clone, options.start, options.count, options.edits)
    blocked = warned = 0
    for commit in chosen:
        findings = replay(repository, commit)
        errors = [finding for finding in findings if finding.severity == "error"]
        blocked, warned = blocked + bool(errors), warned + bool(findings and not errors)
        for finding in findings if options.warnings else errors:
            print(commit, finding.severity, finding.rule, finding.place, finding.message)
    seconds = time.process_time() / max(len(chosen), 1)
    print(
        f"{len(chosen)} commits, {chosen[0]} back to {chosen[-1]}: {blocked} blocked, "
        f"{warned} with warnings only, {seconds:.2f} CPU-seconds each"
    )


if __name__ == "__main__":
    main()
