"""Annotations and the step summary, on GitHub Actions."""

import os
from collections.abc import Iterator
from pathlib import Path
from posixpath import normpath

from rich.console import Console

from pytest_specgate.reports.gaps import Gap, top_gaps
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.run_summary import citer_for_ci, run_summary
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.core.repository import path_in_repository
from specgate_analyzers.core.text import shorten
from specgate_analyzers.python.sources import SourceTree

# GitHub shows ten annotations of a level from one step, as many as `top_gaps` gives, and drops a
# step's whole summary when it is over 1 MiB.
SUMMARY_BYTES = 1024 * 1024
_MESSAGE_LENGTH = 1500
_TITLE_LENGTH = 255
_PARTS_SHOWN = 5
_CUT = "\n\nThe summary ends here, at GitHub's size limit. The job's log has the rest.\n"


def publish(overview: Overview, tree: SourceTree, console: Console) -> None:
    prefix = path_in_repository(tree.root)
    lines = list(annotations(overview, prefix))
    if target := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            summary = run_summary(overview, citer_for_ci(overview))
            _append(Path(target), f"\n{summary}\n")
        except OSError as error:
            # Inside a container the variable often comes through without its file.
            lines.append(f"specgate: no step summary: {one_line(target)}: {error.strerror}")
    console.file.write("".join(f"{line}\n" for line in lines))
    console.file.flush()


def annotations(overview: Overview, prefix: str) -> Iterator[str]:
    for command, levels in (("error", ("error", "blocker")), ("warning", ("warning",))):
        gaps = [gap for gap in overview.gaps if gap.level in levels]
        for gap in top_gaps(gaps)[0]:
            yield _annotation(command, gap, prefix)


def _annotation(command: str, gap: Gap, prefix: str) -> str:
    title = f"{gap.rule}: {gap.subject}" if gap.subject else gap.rule
    properties = {"title": shorten(one_line(title), _TITLE_LENGTH)}
    if gap.place and gap.place.file:
        properties |= {
            "file": one_line(normpath(prefix + gap.place.file)),
            "line": str(gap.place.line or 1),
        }
    lines = [gap.message, f"fix: {gap.fix}"]
    lines += (f"also: {part.message}" for part in gap.also[:_PARTS_SHOWN])
    message = "%0A".join(_escape(shorten(one_line(line), _MESSAGE_LENGTH), "%") for line in lines)
    listed = ",".join(f"{name}={_escape(value, '%:,')}" for name, value in properties.items())
    return f"::{command} {listed}::{message}"


def _escape(text: str, characters: str) -> str:
    return text.translate({ord(each): f"%{ord(each):02X}" for each in characters})


def _append(path: Path, text: str) -> None:
    """Other tools in the same step share the file, and its limit."""
    with path.open("ab") as file:
        content, room = text.encode(), SUMMARY_BYTES - file.tell()
        if len(content) > room:
            whole_lines = content[: max(0, room - len(_CUT))].rpartition(b"\n")[0]
            content = whole_lines and whole_lines + _CUT.encode()
        file.write(content)
