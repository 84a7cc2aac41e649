"""Annotations and the step summary, on GitHub Actions."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from rich.console import Console

from pytest_specgate.reports import backing, wording
from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.overview import Gap, Overview, top_gaps
from pytest_specgate.reports.validation import summary
from pytest_specgate.reports.wording import one_line, shorten
from specgate_analyzers.core.repository import path_in_repository
from specgate_analyzers.python.sources import SourceTree

# GitHub shows ten annotations of a level from one step, as many as `top_gaps` gives, and drops a
# step's whole summary when it is over 1 MiB.
SUMMARY_BYTES = 1024 * 1024
_MESSAGE_LENGTH = 1500
_TITLE_LENGTH = 255
_CUT = "\n\nThe summary ends here, at GitHub's size limit. The job's log has the rest.\n"


def publish(overview: Overview, tree: SourceTree, console: Console) -> None:
    prefix = path_in_repository(tree.root)
    lines = list(annotations(overview, prefix))
    if target := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            _append(Path(target), step_summary(overview, _blob_address(prefix)))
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


def step_summary(overview: Overview, address: str | None) -> str:
    result, measured = overview.result, overview.measured
    cite = md.Citer(address, rootdir=measured.rootdir)
    facts = [f"**Tests**: {overview.tests_sentence}"]
    if overview.judgements:
        facts.insert(0, f"**Spec**: {wording.criteria_sentence(overview.judgements)}")
    if base := measured.comparison:
        facts.append(f"**Test count**: {base.tests_before} before, {base.tests_after} after")
    facts.append(f"**Sensor**: {wording.sensor_sentence(measured.sensing.tier, overview.mutants)}")
    if accepted := overview.accepted_sentence(overview.gaps):
        facts.append(f"**Accepted**: {md.prose(accepted)}")
    if step := backing.next_step(overview.judgements):
        facts.append(f"**Next**: {step}")
    rows = [
        (
            md.literal(one_line(each.feature.name)),
            f"{summary.VERDICT_MARKS[each.verdict]} {each.verdict}",
            wording.criteria_sentence(each.judgements),
        )
        for each in result.features
    ]
    further = "The job's log says what to do about each."
    page = md.blocks(
        "## specgate",
        summary.relaxations(overview.gaps, cite),
        summary.verdict_line(result.verdict, overview.gaps),
        md.bullets(facts),
        summary.ranked_gaps(overview.gaps, cite, further, qualified=True),
        md.blocks("### Features", md.table(("Feature", "Verdict", "Criteria"), rows)) * bool(rows),
    )
    return f"\n{page}\n"


def _annotation(command: str, gap: Gap, prefix: str) -> str:
    title = f"{gap.rule}: {gap.subject}" if gap.subject else gap.rule
    properties = {"title": shorten(one_line(title), _TITLE_LENGTH)}
    if gap.place and gap.place.file:
        properties |= {
            "file": one_line(posixpath.normpath(prefix + gap.place.file)),
            "line": str(gap.place.line or 1),
        }
    message = "%0A".join(
        _escape(shorten(one_line(line), _MESSAGE_LENGTH), "%")
        for line in (gap.message, f"fix: {gap.fix}")
    )
    listed = ",".join(f"{name}={_escape(value, '%:,')}" for name, value in properties.items())
    return f"::{command} {listed}::{message}"


def _escape(text: str, characters: str) -> str:
    return text.translate({ord(each): f"%{ord(each):02X}" for each in characters})


def _blob_address(prefix: str) -> str | None:
    server, repository, commit = (
        os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "SHA")
    )
    known = server and repository and commit
    return f"{server}/{repository}/blob/{commit}/{quote(prefix)}" if known else None


def _append(path: Path, text: str) -> None:
    """Other tools in the same step share the file, and its limit."""
    with path.open("ab") as file:
        content, room = text.encode(), SUMMARY_BYTES - file.tell()
        if len(content) > room:
            whole_lines = content[: max(0, room - len(_CUT))].rpartition(b"\n")[0]
            content = whole_lines and whole_lines + _CUT.encode()
        file.write(content)
