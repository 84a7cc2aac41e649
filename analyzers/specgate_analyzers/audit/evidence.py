"""Whether the places that an entry cites hold what it says they hold."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal

from specgate_analyzers.audit.citations import Citation, Quote
from specgate_analyzers.audit.passages import CitedStatement, NotThere, Passage, Passages, Unclear
from specgate_analyzers.audit.quotes import has_its_values, says
from specgate_analyzers.checks.grading import mildest
from specgate_analyzers.checks.rules import own_input
from specgate_analyzers.checks.sites import DraftCheck
from specgate_analyzers.core.text import shorten
from specgate_analyzers.promises.model import Expected, Outcome

ClaimVerdict = Literal["CONTRADICTED", "UNCONFIRMED", "CONFIRMED"]
Doubt = tuple[ClaimVerdict, str]

_COMPARED = re.compile(r"(?s)(.*?)(?:==|assertEqual\((.*),)\s*(-?\d+(?:\.\d+)?)\s*(?:[,)]|$)")
_SUBJECTS = {"status": "status|code", "exit": "exit|code", "number": r"^(?!.*len\(|.*status)"}


@dataclass
class CitedEvidence:
    quoted: bool = False  # whether the report spells out any of its assertions
    doubts: list[Doubt] = field(default_factory=list)
    assertions: list[CitedStatement] = field(default_factory=list)  # those that it rests on
    context: list[CitedStatement] = field(default_factory=list)  # all that is in their tests


def gather(
    passages: Passages, citations: Sequence[Citation], quotes: Sequence[Quote]
) -> CitedEvidence:
    evidence = CitedEvidence()
    found: list[Passage] = []
    for citation in citations:
        try:
            found.append(_choose(passages.at(citation), citation, quotes))
        except NotThere as error:
            evidence.doubts.append(("CONTRADICTED", str(error)))
        except Unclear as error:
            evidence.doubts.append(("UNCONFIRMED", str(error)))
    anchored = []
    for passage in found:
        tests = {each.function for each in passage.statements} - {None}
        around = [each for each in passage.whole_file if each.function in tests]
        evidence.context += around
        # Writers cite the first of a run of assertions, and go on to quote the rest.
        start = next((s.first for q in quotes for s in _quoted(passage.statements, q)), None)
        following = [each for each in around if start and each.first > start]
        reach = list(dict.fromkeys([*passage.statements, *following]))
        anchored.append(reach)
        quoted = [each for quote in quotes for each in _quoted(reach, quote) if each.checks]
        evidence.quoted |= bool(quoted)
        evidence.assertions += quoted or [each for each in passage.statements if each.checks]
    if len(found) == len(citations):
        doubts = (_misquoted(quote, anchored, found) for quote in quotes)
        evidence.doubts += filter(None, doubts)
    return evidence


def shallowness(evidence: CitedEvidence, outcomes: Sequence[Outcome]) -> Iterator[Doubt]:
    running = [each for each in evidence.assertions if not each.disabled]
    graded = [(statement, each) for statement in running for each in statement.checks]
    asked_for = {value.kind for outcome in outcomes for value in outcome.values}
    if not evidence.assertions:
        yield "UNCONFIRMED", "the cited lines hold no assertion of a Python test"
    elif not running:
        yield "UNCONFIRMED", f"{_shown(evidence.assertions[0])} is in a skipped or xfailed test"
    elif flaw := mildest([None if _suffices(each, asked_for) else each.flaw for _, each in graded]):
        statement = next(statement for statement, each in graded if each.flaw is flaw)
        # Only a run shows whether setting a field goes through the project's code.
        hollow = flaw.strength == "void" and not flaw.is_unsure and flaw.rule is not own_input.RULE
        why = f"{_shown(statement)} is shallow ({flaw.rule.name}): {flaw.message}"
        yield "CONTRADICTED" if hollow else "UNCONFIRMED", why


def _suffices(check: DraftCheck, asked_for: Set[str]) -> bool:
    """A count or a class is evidence where the spec asks for no more."""
    kinds = {"call-count": "count", "type": "type"}
    return any(kinds.get(fact.relation) in asked_for for fact in check.facts)


def other_values(evidence: Sequence[CitedEvidence], outcome: Outcome) -> Iterator[Doubt]:
    """A figure of the spec that the cited tests never name, while they assert another one."""
    context = "\n".join(statement.text for each in evidence for statement in each.context)
    for value in outcome.values:
        figures = [option for option in value.options if type(option) in (int, float)]
        exact = value.certain and not (value.negated or value.bound)
        if not (exact and figures) or any(says(context, f"{n:g}") for n in figures):
            continue
        assertions = (statement for each in evidence for statement in each.assertions)
        if rival := next((each for each in assertions if _is_rival(each, value)), None):
            verdict: ClaimVerdict = "UNCONFIRMED" if value.kind == "number" else "CONTRADICTED"
            yield verdict, f"the spec says {value.wording}, but {_shown(rival)} has another value"


def _is_rival(statement: CitedStatement, value: Expected) -> bool:
    compared = _COMPARED.match(statement.text)
    subject = re.escape(value.field) or _SUBJECTS.get(value.kind)
    if not compared or not subject or float(compared[3]) in value.options:
        return False
    return re.search(subject, compared[2] or compared[1]) is not None


def _choose(candidates: Sequence[Passage], citation: Citation, quotes: Sequence[Quote]) -> Passage:
    fitting = [p for p in candidates if any(_quoted(p.statements, quote) for quote in quotes)]
    if len(candidates) > 1 and not fitting:
        files = " or ".join(passage.file for passage in candidates[:3])
        raise Unclear(f"{citation} could mean {files}")
    return (fitting or candidates)[0]


def _quoted(statements: Sequence[CitedStatement], quote: Quote) -> list[CitedStatement]:
    return [each for each in statements if says(each.text, quote.text)]


def _misquoted(
    quote: Quote, reaches: Sequence[Sequence[CitedStatement]], passages: Sequence[Passage]
) -> Doubt | None:
    cited = "\n".join(each.text for reach in reaches for each in reach)
    if says(cited, quote.text) or (not quote.verbatim and has_its_values(cited, quote.text)):
        return None
    elsewhere = [each for passage in passages for each in _quoted(passage.whole_file, quote)]
    there = [each for passage in passages for each in passage.statements]
    why = f"`{quote.text}` is not at the cited lines"
    if elsewhere:
        near = there[0].first if there else 0
        nearest = min(elsewhere, key=lambda each: abs(each.first - near))
        why += f"; it is at {nearest.file}:{nearest.first}"
    elif there:
        why += f"; they hold {_shown(next((s for s in there if s.checks), there[0]))}"
    return "CONTRADICTED" if quote.verbatim else "UNCONFIRMED", why


def _shown(statement: CitedStatement) -> str:
    text = " ".join(statement.text.split())
    return f"`{shorten(text, 101)}` ({statement.file}:{statement.first})"
