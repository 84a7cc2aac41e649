"""The first screen: whether to merge, what is covered, and what needs a human eye."""

from collections import Counter
from collections.abc import Sequence

from pytest_specgate.reports import backing, wording
from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.gaps import TOP_GAPS, Gap, verdict_sentence
from pytest_specgate.reports.overview import Overview
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.text import first_few
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.verdict.result import FeatureResult, Verdict

LEVEL_MARKS = {"error": "❌", "blocker": "⛔", "warning": "⚠️", "accepted": "☑️"}
VERDICT_MARKS = {
    "FAIL": "❌",
    "BLOCKED": "⛔",
    "PARTIAL": "⏳",
    "RISK-ACCEPTED": "⚠️",
    "PASS": "✅",
}
_NAMES_SHOWN = 12


def summary(
    feature: FeatureResult,
    overview: Overview,
    gaps: Sequence[Gap],
    tests: Sequence[TestRecord],
    mutants: Sequence[MutantResult],
    cite: md.Citer,
) -> str:
    judgements = overview.judgements_of(feature)
    claims = Counter(wording.claim_verdict(each).lower() for each in overview.claims_of(feature))
    facts = {
        "Spec": wording.criteria_sentence(judgements),
        "Linked tests": wording.tests_sentence(tests),
        "Sensor": wording.sensor_sentence(overview.measured.sensing.tier, mutants),
        "Accepted": md.prose(overview.accepted_sentence(gaps)),
        "Claims in the spec": wording.tally(dict(sorted(claims.items()))),
        "For a human eye": _in_prose(judgements, cite),
        "Next": backing.next_step(judgements),
    }
    return md.blocks(
        relaxations(gaps, cite),
        verdict_line(feature.verdict, gaps),
        md.bullets(f"**{label}**: {fact}" for label, fact in facts.items() if fact),
    )


def relaxations(gaps: Sequence[Gap], cite: md.Citer, qualified: bool = False) -> str:
    items = []
    for gap in gaps:
        if gap.relaxes_the_gate and gap.level == "error":
            line = gap_line(gap, cite, qualified)
            items.append(f"{LEVEL_MARKS['error']} {line}. **Fix**: {md.prose(gap.fix)}")
        elif gap.relaxes_the_gate:
            items.append(gap_line(gap, cite, qualified))
    if not items:
        return ""
    heading = "⚠️ **This change relaxes the gate.** Read these first:"
    lines = md.blocks(heading, md.first_bullets(items, TOP_GAPS)).split("\n")
    return "\n".join(f"> {line}".rstrip() for line in lines)


def verdict_line(verdict: Verdict, gaps: Sequence[Gap]) -> str:
    return f"**Verdict**: {VERDICT_MARKS[verdict]} {verdict}. {verdict_sentence(verdict, gaps)}"


def gap_line(gap: Gap, cite: md.Citer, qualified: bool = False) -> str:
    if not (gap.place and gap.place.file):
        return headline(gap, qualified)
    return f"{headline(gap, qualified)} ({cite(gap.place, str(gap.place).rpartition('/')[2])})"


def headline(gap: Gap, qualified: bool = False) -> str:
    subject = gap.subject if qualified else gap.criterion or gap.test_name
    name = f"**{md.literal(wording.one_line(subject))}**: " if subject else ""
    return name + md.prose(gap.message)


def _in_prose(judgements: Sequence[Judgement], cite: md.Citer) -> str:
    """The covered criteria that neither a compared value nor written faults vouch for."""
    criteria = [
        each.criterion
        for each in judgements
        if each.status == "covered" and each.outcome.basis == "prose" and each.backing != "written"
    ]
    if not criteria:
        return ""
    names = first_few([cite(each.place, each.id) for each in criteria], _NAMES_SHOWN)
    return f"{names}, stated in prose, so no value was compared: do the assertions say the same?"
