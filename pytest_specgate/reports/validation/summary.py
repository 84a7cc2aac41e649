"""The first screen: whether to merge, what is covered, and what needs a human eye."""

from collections import Counter
from collections.abc import Sequence

from pytest_specgate.reports import backing, wording
from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.overview import (
    TOP_GAPS,
    Gap,
    Overview,
    rules_sentence,
    top_gaps,
    verdict_sentence,
)
from specgate_analyzers.judgement.model import Judgement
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


def summary(feature: FeatureResult, overview: Overview, gaps: Sequence[Gap], cite: md.Citer) -> str:
    return md.blocks(
        relaxations(gaps, cite),
        verdict_line(feature.verdict, gaps),
        md.bullets(f"**{label}**: {fact}" for label, fact in _facts(feature, overview, gaps, cite)),
        ranked_gaps(gaps, cite, further="[Fix tasks](#fix-tasks) has every gap, with what to do."),
    )


def relaxations(gaps: Sequence[Gap], cite: md.Citer) -> str:
    items = [f"> - {gap_line(gap, cite)}" for gap in gaps if gap.relaxes_the_gate]
    if len(items) > TOP_GAPS + 1:
        items[TOP_GAPS:] = [f"> - and {len(items) - TOP_GAPS} more"]
    heading = "> ⚠️ **This change relaxes the gate.** Read these first:"
    return "\n".join([heading, ">", *items]) if items else ""


def verdict_line(verdict: Verdict, gaps: Sequence[Gap]) -> str:
    return f"**Verdict**: {VERDICT_MARKS[verdict]} {verdict}. {verdict_sentence(verdict, gaps)}"


def ranked_gaps(gaps: Sequence[Gap], cite: md.Citer, further: str, qualified: bool = False) -> str:
    top, rest = top_gaps([g for g in gaps if g.level != "accepted" and not g.relaxes_the_gate])
    if not top:
        return f"Warnings: {rules_sentence(rest)}. {further}" if rest else ""
    lines = (
        f"{rank}. {LEVEL_MARKS[gap.level]} {gap_line(gap, cite, qualified)}"
        for rank, gap in enumerate(top, 1)
    )
    more = f"And {len(rest)} more: {rules_sentence(rest)}. " if rest else ""
    return md.blocks("### Gaps, worst first", "\n".join(lines), more + further)


def gap_line(gap: Gap, cite: md.Citer, qualified: bool = False) -> str:
    if not (gap.place and gap.place.file):
        return headline(gap, qualified)
    return f"{headline(gap, qualified)} ({cite(gap.place, str(gap.place).rpartition('/')[2])})"


def headline(gap: Gap, qualified: bool = False) -> str:
    subject = gap.subject if qualified else gap.criterion or gap.test_name
    name = f"**{md.literal(wording.one_line(subject))}**: " if subject else ""
    return name + md.prose(gap.message)


def _facts(
    feature: FeatureResult, overview: Overview, gaps: Sequence[Gap], cite: md.Citer
) -> list[tuple[str, str]]:
    measured = overview.measured
    sensor = wording.sensor_sentence(measured.sensing.tier, overview.mutants_of(feature))
    facts = [
        ("Spec", wording.criteria_sentence(feature.judgements)),
        ("Tests", overview.tests_sentence),
        ("Sensor", sensor),
    ]
    if step := backing.next_step(feature.judgements):
        facts.append(("Next", step))
    if accepted := overview.accepted_sentence(gaps):
        facts.append(("Accepted", md.prose(accepted)))
    if feature.claims:
        verdicts = Counter(wording.claim_verdict(claim).lower() for claim in feature.claims)
        facts.append(("Claims", wording.tally(dict(sorted(verdicts.items())))))
    in_prose = [
        each
        for each in feature.judgements
        if each.status == "covered" and each.outcome.basis == "prose" and each.backing != "written"
    ]
    if in_prose:
        why = "stated in prose, so no value was compared: do the assertions say the same?"
        facts.append(("For a human eye", f"{_names(in_prose, cite)}, {why}"))
    return facts


def _names(judgements: Sequence[Judgement], cite: md.Citer) -> str:
    shown, rest = judgements[:_NAMES_SHOWN], judgements[_NAMES_SHOWN:]
    names = ", ".join(cite(each.criterion.place, each.criterion.id) for each in shown)
    return f"{names} and {len(rest)} more" if rest else names
