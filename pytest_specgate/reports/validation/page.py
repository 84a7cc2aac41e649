"""The page, section by section.

It holds nothing that differs between two equal runs, and nothing of the run as a whole, such as
the number of tests: a branch that works on another feature must leave it as it is.
"""

import posixpath
import re
import shlex
from collections.abc import Sequence, Set

from pytest_specgate.reports import markdown as md
from pytest_specgate.reports import wording
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.gaps import Gap
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.validation.challenges import promises_and_faults
from pytest_specgate.reports.validation.criteria import claims, criteria, tests_to_criteria
from pytest_specgate.reports.validation.fix_tasks import fix_tasks
from pytest_specgate.reports.validation.inputs import PageInputs
from pytest_specgate.reports.validation.stamp import PageTrace, Stamp, stamped
from pytest_specgate.reports.validation.summary import gap_line, summary
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.changes.quoting import settings_line
from specgate_analyzers.core.baseline import BASELINE_FILE
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import TestRecord, file_of
from specgate_analyzers.core.text import count
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.result import FeatureResult

_ROWS_IN_VIEW = 10
_RESULT_LABEL = re.compile(r"(?i)result(?=[*\\]*\s*:)")


def render(feature: FeatureResult, overview: Overview, inputs: PageInputs) -> str:
    spec, judgements = feature.feature, overview.judgements_of(feature)
    cite = md.Citer("", posixpath.dirname(spec.spec), overview.measured.rootdir)
    linked = sorted({test for judgement in judgements for test in judgement.tests})
    tests = [overview.tests[test] for test in linked if test in overview.tests]
    every_gap = overview.gaps_of(feature)
    behind = _features_behind(feature, overview)
    features, trace = [each.feature for each in behind], _trace(behind, every_gap, overview)
    files = {*spec.files, spec.faults_path, *inputs.footprint(features, trace).whole}
    elsewhere = _risks_of_others(trace, overview, inputs.tree)
    gaps = [gap for gap in every_gap if _concerns(gap, files, elsewhere)]
    mutants = overview.mutants_of(feature, files)
    stamp = Stamp(
        verdict=feature.verdict,
        sensor=overview.measured.sensing.tier,
        specs=tuple(each.spec for each in features),
        checksums=inputs.checksums(features, trace),
        holds_until=overview.holds_until(gaps),
        trace=trace,
        covered=tuple(each.criterion.id for each in judgements if each.status == "covered"),
        challenged=tuple(each.criterion.id for each in judgements if each.backing == "written"),
    )
    sections = {
        "Fix tasks": fix_tasks(gaps, cite),
        "Criteria": criteria(judgements, overview, cite),
        "Promises and written faults": promises_and_faults(judgements, overview, cite),
        "Waivers and spec deviations": _waivers(gaps, overview, cite),
        "Details": md.blocks(
            claims(overview.claims_of(feature), cite),
            _shallow_tests(gaps, cite),
            tests_to_criteria(judgements, overview, gaps, cite),
            _idle_tests(tests, cite),
            _sensor(feature, mutants, cite),
            _provenance(feature, overview, gaps, cite),
        ),
    }
    rest = md.blocks(
        summary(feature, overview, gaps, tests, mutants, cite),
        *(f"## {heading}\n\n{text}" for heading, text in sections.items() if text),
    )
    body = md.blocks(
        _without_results(f"# Spec coverage of {md.literal(one_line(spec.name))}"),
        "## Summary",
        f"**Result**: {'PASS' if feature.verdict in ('PASS', 'RISK-ACCEPTED') else 'FAIL'}",
        _without_results(rest),
    )
    return stamped(stamp, f"\n{body}\n")


def _features_behind(page: FeatureResult, overview: Overview) -> list[FeatureResult]:
    """The page's own feature or, for an OpenSpec change, the capabilities that it touches."""
    touched = [
        each
        for each in overview.result.features
        if any(change.specs == page.feature.spec for change in each.feature.changes)
    ]
    return touched or [page]


def _trace(features: Sequence[FeatureResult], gaps: Sequence[Gap], overview: Overview) -> PageTrace:
    tests = (test for feature in features for each in feature.judgements for test in each.tests)
    files_run, names = overview.measured.files_run, [each.feature.name for each in features]
    ran = None
    if all(name in files_run for name in names):
        ran = tuple(sorted({file for name in names for file in files_run[name]}))
    return PageTrace(
        tests=tuple(sorted(set(map(file_of, tests)))),
        ran=ran,
        accepted_by=tuple(sorted({gap.waived_by for gap in gaps if gap.waived_by})),
    )


def _risks_of_others(trace: PageTrace, overview: Overview, tree: SourceTree) -> set[Place]:
    """The places of the waivers, and of the baseline, that this page has no need of."""
    places = {"baseline": Place(BASELINE_FILE, 0)}
    for waiver in overview.measured.settings.waivers:
        places[waiver.ticket] = settings_line(tree, waiver.ticket)
    return set(places.values()) - {places.get(name) for name in trace.accepted_by}


def _concerns(gap: Gap, files: Set[str], risks_of_others: Set[Place]) -> bool:
    """A warning of no feature stands only on the pages that it can bear on."""
    if gap.feature or gap.level != "warning" or gap.place is None:
        return True
    if gap.relaxes_the_gate:
        return gap.place not in risks_of_others
    return gap.place.file in files


def _without_results(text: str) -> str:
    """Scripts take the verdict from any line that holds "result:"; an unseen joiner hides it."""
    return "\n".join(
        _RESULT_LABEL.sub("\\g<0>\N{WORD JOINER}", line)
        if re.search("(?i)pass|fail", line)
        else line
        for line in text.split("\n")
    )


def _shallow_tests(gaps: Sequence[Gap], cite: md.Citer) -> str:
    rows = [
        (
            md.code(part.test_name),
            cite.quoting(part.place),
            md.prose(part.message),
            f"`{part.cause or part.rule}`",
        )
        for gap in gaps
        for part in gap.parts
        if part.category == "shallow" and part.place
    ]
    header = ("Test", "Where", "Why", "Rule")
    return md.folded_table("Shallow tests", header, list(dict.fromkeys(rows)))


def _idle_tests(tests: Sequence[TestRecord], cite: md.Citer) -> str:
    # A failure's message may hold an address or a temp folder, which would differ by run.
    rows = [
        (
            cite(Place(test.file, test.line), test.id),
            test.outcome,
            "" if test.outcome == "failed" else md.prose(test.reason) or "no reason given",
        )
        for test in tests
        if test.outcome in ("failed", "skipped", "xfailed")
    ]
    return md.folded_table("Failed and skipped tests", ("Test", "Outcome", "Reason"), rows)


def _sensor(feature: FeatureResult, results: Sequence[MutantResult], cite: md.Citer) -> str:
    ids = {each.criterion.key: each.criterion.id for each in feature.judgements}
    rows, survivors = [], []
    for result in results:
        mutant, fate = result.mutant, wording.fate_of(result)
        where = cite(Place(mutant.file, mutant.line))
        aims = sorted({ids[aim.criterion] for aim in mutant.aims if aim.criterion in ids})
        rows.append((md.prose(mutant.description), where, md.prose(", ".join(aims)), fate))
        # The diffs of written faults stand under their promises.
        if wording.is_survivor(result) and not mutant.name:
            survivors += [f"{where}, {md.code(mutant.id)}: {fate}", md.diff(small_diff(result))]
    if not rows:
        return ""
    listing = md.table(("Fault", "Where", "For", "Fate"), rows)
    return md.fold(f"Sensor: {count(len(rows), 'planted fault')}", md.blocks(listing, *survivors))


def _waivers(gaps: Sequence[Gap], overview: Overview, cite: md.Citer) -> str:
    def listing(label: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        if 0 < len(rows) <= _ROWS_IN_VIEW:
            return md.table(header, rows)
        return md.folded_table(label, header, rows)

    accepted = [gap for gap in gaps if gap.waived_by]
    waivers = [
        (*map(md.prose, (w.ticket, w.reason, w.owner)), w.expires.isoformat())
        for w in overview.waivers_behind(accepted)
    ]
    rows = [
        (
            gap_line(gap, cite),
            ", ".join(dict.fromkeys(f"`{part.rule}`" for part in gap.parts)),
            md.prose(gap.waived_by or ""),
        )
        for gap in accepted
    ]
    deviations = [(gap_line(gap, cite),) for gap in gaps if gap.rule == "spec-deviation"]
    return md.blocks(
        listing("Waivers", ("Ticket", "Reason", "Owner", "Expires"), waivers),
        listing("Accepted gaps", ("Accepted gap", "Rule", "Accepted by"), rows),
        listing("Spec deviations", ("Spec deviation",), deviations),
    )


def _provenance(
    feature: FeatureResult, overview: Overview, gaps: Sequence[Gap], cite: md.Citer
) -> str:
    measured = overview.measured
    # Each branch has its own base and its own features, so those options would never merge.
    ignored = ("--spec-base=", "--spec-feature=")
    words = [word for word in shlex.split(measured.command) if not word.startswith(ignored)]
    facts = [
        f"**Spec**: {', '.join(cite(Place(file, 0)) for file in feature.feature.files)}",
        f"**Command**: {md.code(shlex.join(words), width=None)}",
        f"**Written by**: pytest-specgate {md.prose(measured.version)}",
    ]
    parts = (part for gap in gaps for part in gap.parts)
    if measured.comparison and any(part.category == "integrity" for part in parts):
        facts.append(f"**Merge base**: {md.code(measured.comparison.merge_base)}")
    advice = "`pytest-specgate check` tells whether this page still describes the project."
    return md.fold("Provenance", md.blocks(md.bullets(facts), advice))
