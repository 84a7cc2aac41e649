"""A whole run in Markdown, for a CI job's summary and for the comment on a pull request."""

import os
from collections.abc import Sequence
from urllib.parse import quote

from pytest_specgate.reports import backing, wording
from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.gaps import Gap, rules_sentence, top_gaps
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.validation.summary import (
    LEVEL_MARKS,
    VERDICT_MARKS,
    gap_line,
    relaxations,
    verdict_line,
)

_FEATURES_IN_VIEW = 10


def run_summary(overview: Overview, cite: md.Citer, change: str = "") -> str:
    return md.blocks(
        "## specgate",
        relaxations(overview.gaps, cite, qualified=True),
        verdict_line(overview.result.verdict, overview.gaps),
        md.bullets(_facts(overview)),
        change,
        _ranked_gaps(overview.gaps, cite),
        _features(overview),
    )


def citer_for_ci(overview: Overview) -> md.Citer:
    """Links to the files of this job's commit, on GitHub or GitLab. Elsewhere it names them."""
    rootdir, address = overview.measured.rootdir, None
    github = [os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "SHA")]
    gitlab = [os.environ.get(f"CI_{name}") for name in ("PROJECT_URL", "COMMIT_SHA")]
    if all(github):
        address = "{}/{}/blob/{}/{}".format(*github, quote(rootdir))
    elif all(gitlab):
        address = "{}/-/blob/{}/{}".format(*gitlab, quote(rootdir))
    return md.Citer(address, rootdir=rootdir)


def _facts(overview: Overview) -> list[str]:
    measured, facts = overview.measured, []
    if overview.judgements:
        facts.append(f"**Spec**: {wording.criteria_sentence(overview.judgements)}")
    facts.append(f"**Tests**: {overview.tests_sentence}")
    if base := measured.comparison:
        facts.append(f"**Test count**: {base.tests_before} before, {base.tests_after} after")
    facts.append(f"**Sensor**: {wording.sensor_sentence(measured.sensing.tier, overview.mutants)}")
    if accepted := overview.accepted_sentence(overview.gaps):
        facts.append(f"**Accepted**: {md.prose(accepted)}")
    if step := backing.next_step(overview.judgements):
        facts.append(f"**Next**: {step}")
    return facts


def _ranked_gaps(gaps: Sequence[Gap], cite: md.Citer) -> str:
    further = "The job's log says what to do about each."
    top, rest = top_gaps([g for g in gaps if g.level != "accepted" and not g.relaxes_the_gate])
    if not top:
        return f"Warnings: {rules_sentence(rest)}. {further}" if rest else ""
    lines = []
    for rank, gap in enumerate(top, 1):
        also = f"; also {rules_sentence(gap.also)}" if gap.also else ""
        lines.append(f"{rank}. {LEVEL_MARKS[gap.level]} {gap_line(gap, cite, True)}{also}")
    more = f"And {len(rest)} more: {rules_sentence(rest)}. " if rest else ""
    return md.blocks("### Gaps, worst first", "\n".join(lines), more + further)


def _features(overview: Overview) -> str:
    header = ("Feature", "Verdict", "Criteria")
    rows = [
        (
            md.literal(wording.one_line(each.feature.name)),
            f"{VERDICT_MARKS[each.verdict]} {each.verdict}",
            wording.criteria_sentence(overview.judgements_of(each)),
        )
        for each in overview.result.features
    ]
    if 0 < len(rows) <= _FEATURES_IN_VIEW:
        return md.blocks("### Features", md.table(header, rows))
    return md.folded_table("Features", header, rows)
