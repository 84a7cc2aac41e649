"""Write a comment for the pull or merge request: what this change did."""

import re
from collections.abc import Iterator, Sequence

from pytest_specgate.reports import markdown as md
from pytest_specgate.reports import wording
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.run_summary import citer_for_ci, run_summary
from specgate_analyzers.changes.model import FormerCriterion
from specgate_analyzers.core.text import shorten
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion

MARKER = "<!-- pytest-specgate comment -->"  # by this first line a CI job finds it again
MOST_CHARACTERS = 65_536  # GitHub's limit; GitLab takes more
_CUT = "\n\nThe comment ends here, at the size limit. The job's log has the rest.\n"
_CRITERIA_SHOWN = 10
_TEXT_WIDTH = 140
# In a comment, @name notifies somebody and #12 or !12 marks an issue. In code they do nothing.
_REFERENCE = re.compile(r"(?P<code>(?<!\\)(`+).+?(?<!`)\2(?!`)|\]\(\S*\))|@(?=\w)|[#!](?=\d)")


def render(overview: Overview, tree: SourceTree) -> str:
    cite = citer_for_ci(overview)
    page = run_summary(overview, cite, _change(overview, cite))
    return within_limit(f"{MARKER}\n{_REFERENCE.sub(_defused, page)}\n")


def within_limit(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        return text[: MOST_CHARACTERS - len(_CUT)].rpartition("\n")[0] + _CUT
    return text


def _defused(found: re.Match[str]) -> str:
    return found["code"] or found[0] + "\N{WORD JOINER}"


def _change(overview: Overview, cite: md.Citer) -> str:
    comparison = overview.measured.comparison
    if not overview.measured.request.coverage:
        return ""
    if comparison is None:
        return (
            "With `--spec-base`, this comment also says which criteria the change gained and lost."
        )
    former = comparison.former
    by_key = {each.successor: each for each in former}
    gained, challenged = [], []
    for judgement in overview.judgements:
        was = by_key.get(judgement.criterion.key)
        if judgement.status == "covered" and not (was and was.covered):
            gained.append(_line(judgement.criterion, cite))
        if judgement.backing == "written" and not (was and was.challenged):
            challenged.append(_line(judgement.criterion, cite))
    lists = [
        _listed("Lost", list(_lost(former, overview, cite))),
        _listed("Gained", gained),
        _listed("Newly challenged", challenged),
    ]
    parts = lists if any(lists) else ["No criterion was gained, lost or newly challenged."]
    if not all(each.recorded for each in former):
        parts.append(
            "Where the base has no current validation.md, linked criteria count as covered."
        )
    return md.blocks("### This change", *parts)


def _lost(former: Sequence[FormerCriterion], overview: Overview, cite: md.Citer) -> Iterator[str]:
    now = {each.criterion.key: each for each in overview.judgements}
    for was in former:
        if not was.covered:
            continue
        if was.successor is None:
            yield _line(was.criterion, None, "removed from the spec")
        elif judgement := now.get(was.successor):
            if judgement.status not in ("covered", "not-run"):
                yield _line(judgement.criterion, cite, f"now {judgement.status}")
            elif was.challenged and judgement.backing == "derived":
                yield _line(judgement.criterion, cite, "no longer challenged")


def _line(criterion: Criterion, cite: md.Citer | None, remark: str = "") -> str:
    key = criterion.key
    name = f"**{cite(criterion.place, key) if cite else md.literal(wording.one_line(key))}**"
    text = md.prose(shorten(criterion.text, _TEXT_WIDTH))
    return f"{name}, {remark}: {text}" if remark else f"{name}: {text}"


def _listed(label: str, lines: Sequence[str]) -> str:
    if not lines:
        return ""
    return md.blocks(f"**{label}** ({len(lines)})", md.first_bullets(lines, _CRITERIA_SHOWN))
