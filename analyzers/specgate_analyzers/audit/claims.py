"""A verdict on each claim of a written report. Nothing is run, so this is no gate's PASS."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from specgate_analyzers.audit.citations import read_citations
from specgate_analyzers.audit.entries import ReportEntry, read_entries
from specgate_analyzers.audit.evidence import (
    CitedEvidence,
    ClaimVerdict,
    Doubt,
    gather,
    other_values,
    shallowness,
)
from specgate_analyzers.audit.passages import Passages
from specgate_analyzers.audit.subjects import Subjects
from specgate_analyzers.core.text import first_few, line_of, shorten
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion, Feature

# Under these headings a report cites code that it changed, or assertions yet to be written.
_NOT_EVIDENCE = re.compile(
    r"(?i)[\W\d]*(?:discrimination |ranked |remaining |surviving )?"
    r"(?:sensor(?: de \w+)?|muta\w+(?: testing)?|fix (?:plan|task)s?|next steps?|gaps|recommend\w+)"
    r"\s*(?:$|[(/:—–]|- |and )"
)
_ADMITS_A_GAP = re.compile(
    r"^\W*(?:❌|✗|(?i:fail|gap|missing|not covered|uncovered|no\b|partial|parcial|pending|falh))"
)
_OWN_VERDICT = re.compile(
    r"(?im)^[^\w\n]*(?:result|overall|verdict)\W{1,12}(PASS|FAIL|Ready|Not ready)"
)


@dataclass(frozen=True)
class CheckedClaim:
    subject: str
    line: int  # in the report; 0 for a criterion that it leaves out
    verdict: ClaimVerdict
    reasons: tuple[str, ...]


def check_written(tree: SourceTree, feature: Feature, text: str) -> list[CheckedClaim]:
    subjects, passages = Subjects(feature), Passages(tree, feature.files)
    proofs: list[tuple[ReportEntry, list[Criterion], CitedEvidence]] = []
    claims: list[CheckedClaim] = []
    bare: dict[str, ReportEntry] = {}
    last_path = ""
    for entry in read_entries(text):
        citations, quotes = read_citations(entry.evidence, last_path)
        citations = [each for each in citations if passages.is_a_file(each)]
        aside = any(map(_NOT_EVIDENCE.match, entry.headings))
        criteria = [] if aside else subjects.of(entry)
        if not citations:
            for criterion in criteria:
                bare.setdefault(criterion.id, entry)
            continue
        last_path = citations[-1].path
        if criteria or (not aside and any(quote.verbatim for quote in quotes)):
            proofs.append((entry, criteria, gather(passages, citations, quotes)))
        elif doubts := gather(passages, citations, ()).doubts:
            claims.append(_claim(_title(entry), entry.line, doubts))
    claims += _judge(proofs)
    claims += _own_verdict(text)
    cited = {each.id for _, criteria, _ in proofs for each in criteria}
    due = (each for each in feature.criteria if each.gates and not each.deferred)
    missing = [_uncited(each, bare.get(each.id)) for each in due if each.id not in cited]
    return sorted(claims + missing, key=lambda claim: (not claim.line, claim.line))


def _judge(
    proofs: Sequence[tuple[ReportEntry, list[Criterion], CitedEvidence]],
) -> Iterator[CheckedClaim]:
    all_evidence = defaultdict(list)
    for _, criteria, evidence in proofs:
        for criterion in criteria:
            all_evidence[criterion.id].append(evidence)
    for entry, criteria, evidence in proofs:
        outcomes = [read_outcome(criterion) for criterion in criteria]
        doubts = evidence.doubts.copy()
        # A row that only points at the code is no fault beside one that cites the test.
        backed = any(each.assertions for c in criteria for each in all_evidence[c.id])
        if not doubts and (evidence.assertions or not backed):
            doubts += shallowness(evidence, outcomes)
        if evidence.assertions and not doubts:
            for criterion, outcome in zip(criteria, outcomes, strict=True):
                doubts += other_values(all_evidence[criterion.id], outcome)
        if _ADMITS_A_GAP.match(entry.status.replace("*", "")):
            doubts.append(("UNCONFIRMED", "the report itself does not pass it"))
        subject = ", ".join(criterion.id for criterion in criteria) or _title(entry)
        places = dict.fromkeys(f"{each.file}:{each.first}" for each in evidence.assertions)
        if doubts:
            yield _claim(subject, entry.line, doubts)
        elif places:
            remark = "" if evidence.quoted else ", though the report quotes no assertion"
            yield CheckedClaim(
                subject, entry.line, "CONFIRMED", (first_few([*places], 1) + remark,)
            )


def _claim(subject: str, line: int, doubts: Sequence[Doubt]) -> CheckedClaim:
    verdict = min((verdict for verdict, _ in doubts), key=get_args(ClaimVerdict).index)
    return CheckedClaim(subject, line, verdict, tuple(dict.fromkeys(why for _, why in doubts)))


def _uncited(criterion: Criterion, entry: ReportEntry | None) -> CheckedClaim:
    why = "the report cites no `file:line` for it" if entry else "it is missing from the report"
    return _claim(
        criterion.id, entry.line if entry else 0, [("UNCONFIRMED", f"{why} ({criterion.place})")]
    )


def _own_verdict(text: str) -> Iterator[CheckedClaim]:
    """Of a report with several rounds, the last word counts."""
    stated = list(_OWN_VERDICT.finditer(text))
    if stated and (word := stated[-1][1]).lower() in ("fail", "not ready"):
        line = line_of(text, stated[-1].end())
        yield _claim("its verdict", line, [("UNCONFIRMED", f"the report itself says {word}")])


def _title(entry: ReportEntry) -> str:
    words = re.sub(r"[*`]", "", entry.label).strip(" -–—:(") or "a citation"
    return shorten(words, 30)
