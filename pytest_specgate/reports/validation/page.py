"""The page, section by section. It holds nothing that differs between two equal runs."""

import posixpath
import re
from collections.abc import Sequence

from pytest_specgate.reports import markdown as md
from pytest_specgate.reports import wording
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.overview import Gap, Overview
from pytest_specgate.reports.validation.challenges import promises_and_faults
from pytest_specgate.reports.validation.criteria import criteria, tests_to_criteria
from pytest_specgate.reports.validation.stamp import Stamp, stamped
from pytest_specgate.reports.validation.summary import LEVEL_MARKS, gap_line, headline, summary
from pytest_specgate.reports.wording import count, one_line
from specgate_analyzers.core.places import Place
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.verdict.result import FeatureResult

_SHOWN = 10
_TASKS_SHOWN = 15
_RESULT_LABEL = re.compile(r"(?i)result(?=[*\\]*\s*:)")


def render(feature: FeatureResult, overview: Overview) -> str:
    spec, gaps = feature.feature, overview.gaps_of(feature)
    cite = md.Citer("", posixpath.dirname(spec.spec), overview.measured.rootdir)
    sections = {
        "Criteria": criteria(feature, overview, cite),
        "Promises and written faults": promises_and_faults(feature.judgements, overview, cite),
        "Shallow tests": _shallow_tests(gaps, cite),
        "Tests to criteria": tests_to_criteria(feature, overview, gaps, cite),
        "Sensor": _sensor(feature, overview, cite),
        "Gate": _gate(overview, cite),
        "Fix tasks": _fix_tasks(gaps, cite),
        "Waivers and spec deviations": _waivers(gaps, overview, cite),
        "Provenance": _provenance(feature, overview, cite),
    }
    rest = md.blocks(
        summary(feature, overview, gaps, cite),
        *(f"## {heading}\n\n{text or 'None.'}" for heading, text in sections.items()),
    )
    body = md.blocks(
        _without_results(f"# Spec coverage of {md.literal(one_line(spec.name))}"),
        "## Summary",
        f"**Result**: {'PASS' if feature.verdict in ('PASS', 'RISK-ACCEPTED') else 'FAIL'}",
        _without_results(rest),
    )
    tier, until = overview.measured.sensing.tier, overview.holds_until(gaps)
    stamp = Stamp(feature.verdict, tier, (spec.spec,), feature.checksums, until)
    return stamped(stamp, f"\n{body}\n")


def _without_results(text: str) -> str:
    """Scripts take the verdict from any line that holds "result:"; an unseen joiner hides it."""
    return "\n".join(
        _RESULT_LABEL.sub("\\g<0>\N{WORD JOINER}", line)
        if re.search("(?i)pass|fail", line)
        else line
        for line in text.split("\n")
    )


def _listing(header: Sequence[str], rows: Sequence[Sequence[str]], noun: str) -> str:
    if not rows:
        return ""
    return md.fold(count(len(rows), noun), md.table(header, rows), when=len(rows) > _SHOWN)


def _shallow_tests(gaps: Sequence[Gap], cite: md.Citer) -> str:
    rows = [
        (
            md.code(gap.test_name),
            cite.quoting(gap.place),
            md.prose(gap.message),
            f"`{gap.cause or gap.rule}`",
        )
        for gap in gaps
        if gap.category == "shallow" and gap.place
    ]
    return _listing(("Test", "Where", "Why", "Rule"), rows, "finding")


def _sensor(feature: FeatureResult, overview: Overview, cite: md.Citer) -> str:
    tier, fates = overview.measured.sensing.tier, overview.mutants_of(feature)
    ids = {each.criterion.key: each.criterion.id for each in feature.judgements}

    def aimed_at(fate: MutantResult) -> str:
        aims = sorted({ids[aim.criterion] for aim in fate.mutant.aims if aim.criterion in ids})
        return md.prose(", ".join(aims))

    def where(fate: MutantResult) -> str:
        return cite(Place(fate.mutant.file, fate.mutant.line))

    survivors = [
        md.blocks(
            f"{where(fate)}: {md.prose(fate.mutant.description)}; **{wording.fate_of(fate)}**"
            + (f" (for {aims})" if (aims := aimed_at(fate)) else "")
            + f". Mutant {md.code(fate.mutant.id)}.",
            md.diff(small_diff(fate)),
        )
        for fate in fates
        if wording.is_survivor(fate) and not fate.mutant.name
    ]
    rows = [
        (md.prose(fate.mutant.description), where(fate), aimed_at(fate), wording.fate_of(fate))
        for fate in fates
    ]
    return md.blocks(
        f"**Depth**: {wording.sensor_sentence(tier, fates)}.",
        _first_of(survivors, _SHOWN, "survivor"),
        _listing(("Mutation", "Where", "For", "Fate"), rows, "planted fault"),
    )


def _first_of(items: Sequence[str], shown: int, noun: str) -> str:
    rest = items[shown:]
    folded = md.fold(count(len(rest), f"more {noun}"), md.blocks(*rest)) if rest else ""
    return md.blocks(*items[:shown], folded)


def _gate(overview: Overview, cite: md.Citer) -> str:
    measured = overview.measured
    change = f"{len(measured.tests)}; `--spec-base` adds the count before the change"
    if base := measured.comparison:
        delta = base.tests_after - base.tests_before
        change = f"{base.tests_before} before, {base.tests_after} after ({delta:+})"
    facts = [
        f"**Command**: {md.code(measured.command, width=None)}",
        f"**Tests**: {overview.tests_sentence}",
        f"**Test count**: {change}",
    ]
    # A failure's message may hold an address or a temp folder, which would differ by run.
    rows = [
        (
            cite(Place(test.file, test.line), test.id),
            test.outcome,
            "" if test.outcome == "failed" else md.prose(test.reason) or "no reason given",
        )
        for test in (*overview.failed, *overview.skipped)
    ]
    searched = md.bullets(map(md.code, measured.searched))
    files = f"{count(len(measured.searched), 'test file')} searched for links"
    return md.blocks(
        md.bullets(facts),
        _listing(("Test", "Outcome", "Reason"), rows, "failed or skipped test"),
        searched and md.fold(files, searched),
    )


def _fix_tasks(gaps: Sequence[Gap], cite: md.Citer) -> str:
    tasks = []
    for rank, gap in enumerate((gap for gap in gaps if gap.level != "accepted"), 1):
        details = [*map(cite.quoting, gap.places), f"**Fix**: {md.prose(gap.fix)}"]
        number = f"{rank}. "
        lines = [f"{number}{LEVEL_MARKS[gap.level]} {headline(gap)} (`{gap.rules}`)"]
        tasks.append("\n".join(lines + [f"{' ' * len(number)}- {detail}" for detail in details]))
    return _first_of(tasks, _TASKS_SHOWN, "task")


def _waivers(gaps: Sequence[Gap], overview: Overview, cite: md.Citer) -> str:
    accepted = [gap for gap in gaps if gap.waived_by]
    waivers = [
        (*map(md.prose, (w.ticket, w.reason, w.owner)), w.expires.isoformat())
        for w in overview.waivers_behind(accepted)
    ]
    rows = [
        (gap_line(gap, cite), f"`{gap.rule}`", md.prose(gap.waived_by or "")) for gap in accepted
    ]
    deviations = [(gap_line(gap, cite),) for gap in gaps if gap.rule == "spec-deviation"]
    return md.blocks(
        _listing(("Ticket", "Reason", "Owner", "Expires"), waivers, "waiver"),
        _listing(("Accepted gap", "Rule", "Accepted by"), rows, "accepted gap"),
        _listing(("Spec deviation",), deviations, "spec deviation"),
    )


def _provenance(feature: FeatureResult, overview: Overview, cite: md.Citer) -> str:
    measured, sums = overview.measured, feature.checksums
    base = measured.comparison
    facts = [
        f"**Spec**: {', '.join(cite(Place(file, 0)) for file in feature.feature.files)}",
        f"**Merge base**: {md.code(base.merge_base) if base else 'none given'}",
        f"**Checksums**: spec `{sums.spec}`, tests `{sums.tests}`, code `{sums.code}`",
        f"**Written by**: pytest-specgate {md.prose(measured.version)}",
    ]
    advice = "`pytest-specgate check` tells whether this page still describes the project."
    return md.blocks(md.bullets(facts), advice)
