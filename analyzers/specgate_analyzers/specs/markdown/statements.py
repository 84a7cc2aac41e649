"""The lines of one criterion, however they are laid out, to its draft."""

import re
from collections.abc import Iterable, Iterator, Sequence

from specgate_analyzers.core.settings import Kind
from specgate_analyzers.specs.clauses import Clauses, split_clauses
from specgate_analyzers.specs.drafts import Draft
from specgate_analyzers.specs.ids import find_mentions
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.runs import EXAMPLES
from specgate_analyzers.specs.marks import (
    SECURITY,
    cut_trailing_ids,
    is_placeholder,
    kind_of,
    leading_id,
    says_deferred,
    unstrike,
)
from specgate_analyzers.specs.named_tests import cited_tests, tests_named_in
from specgate_analyzers.specs.vocabulary import SCENARIO_TITLE, step_of

# Lines about a criterion, as against parts of it. "Status: 404" is a part.
_REMARK = re.compile(
    r"\W{0,3}(?:(?P<cites>Req(?:uirement|uisito)?s?|Validates|Covers|Traces?(?: to)?|Refs?)"
    r"|Tests?|Tested by|Verified by|Verification|Evidence|Proof|Notes?|Rationale|Why"
    r"|Implementation|Independent Test|Priority(?=: ?P\d)"
    r"|Status(?=:\W{0,4}(?i:deferred|postponed|dropped|removed|done|todo|implemented|verified)))"
    r"[:：]"
)
_PRIORITY = re.compile(r"(?i)(?:^|[\[(]|priorit\w{1,4}: ?)(P\d)(?=[\]):,]|$)")
_INLINE_STEP = re.compile(r" (?:[—–-] )?(?=(?:Given|GIVEN|When|WHEN) )")
_BOLD_TITLE = re.compile(r"\*\*([^*]{1,200}?)(?:[:.]\*\*|\*\* ?(?:[:：]|[—–-] |$))")


def draft_of(kind: Kind, blocks: Sequence[Block], titled: bool = False) -> Draft:
    """One criterion from a first block and those that continue it, with all below them."""
    head = blocks[0]
    below = [each for block in blocks for each in block.walk()][1:]
    unmarked, security_marks = SECURITY.subn("", head.text)
    first, struck = unstrike(" ".join(unmarked.split()))
    written, first = _cut_id(first, head)
    scenario = SCENARIO_TITLE.match(first)
    if scenario:
        number = scenario["number"] or ""
        written = written or (number if leading_id(f"{number}:") else "")
        second_id, first = _cut_id(first[scenario.end() :], head)
        written = written or second_id
    lines, remarks = _without_remarks(first, _lines(below))
    first, tags = cut_trailing_ids(first)
    if scenario and kind_of(written) == "requirement":
        written, tags = "", [written, *tags]  # the rule that the scenario shows
    if lines:
        lines[-1], last_tags = cut_trailing_ids(lines[-1])
        tags += last_tags
    title, sentence = _title(first, head, lines, titled or scenario is not None)
    body = "\n".join(filter(None, [sentence, *lines]))
    opening = f"{first}:" if title and lines and not sentence else first
    text = " ".join([opening, *lines] if opening else lines)
    priority = _PRIORITY.search(" ".join([head.text, *remarks]))
    numbered = scenario and (scenario["number"] or "").isdecimal()
    return Draft(
        kind=kind,
        line=head.line,
        text=f"{text} [security]" if security_marks else text,
        clauses=_clauses(kind, title, body),
        written=written,
        tags=tags + _cited(remarks),
        title=title,
        scenario=bool(title) and (scenario is not None or not sentence),
        number=int(scenario["number"]) if scenario and numbered else head.number,
        priority=priority[1].upper() if priority else "",
        examples=tuple(_examples(below)),
        named_tests=[*cited_tests(body), *tests_named_in(" ".join(remarks))],
        deferred=struck or any(map(says_deferred, (first, *remarks))),
        placeholder=is_placeholder(body or title),
    )


def _without_remarks(first: str, below: Iterable[str]) -> tuple[list[str], list[str]]:
    """In a list that a colon announces, even "Note: x" is a part of the result."""
    lines, remarks, announced = list[str](), list[str](), first.endswith(":")
    for line in below:
        remark = _REMARK.match(line)
        if remark and (remark["cites"] or not announced):
            remarks.append(line)
        else:
            lines.append(unstrike(line)[0])
            announced = announced or line.endswith(":")
    return lines, remarks


def _clauses(kind: Kind, title: str, body: str) -> Clauses:
    clauses = split_clauses(body or title)
    rest = body.removeprefix(title).lstrip(" :—–-.\n")
    # An edge case's title is its situation: "**Over 20 cars**: the gate closes".
    if kind == "edge" and title and rest and not clauses.trigger:
        return Clauses(title, split_clauses(rest).result or rest, clauses.formal)
    return clauses


def _cut_id(text: str, block: Block) -> tuple[str, str]:
    found = leading_id(text, bold=bool(re.match(r"\*\*[\w.-]{1,40}[:.]?\*\*", block.raw)))
    return (found["id"], text[found.end() :]) if found else ("", text)


def _title(first: str, head: Block, lines: list[str], titled: bool) -> tuple[str, str]:
    """The title, and what else the first line says."""
    if step_of(first) and (not titled or split_clauses(first).formal):
        return "", first
    if titled or (lines and step_of(lines[0]) in ("given", "when")):
        steps = _INLINE_STEP.search(first) if not lines else None
        if steps and split_clauses(first[steps.end() :]).formal:
            return first[: steps.start()].rstrip(":."), first[steps.end() :]
        return first.rstrip(":"), ""
    bold = _BOLD_TITLE.match(head.raw)
    return (bold[1] if bold and first.startswith(bold[1]) else ""), first


def _lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if EXAMPLES.match(block.text):
            return
        if block.kind == "fence":
            yield f"`{' '.join(block.raw.replace('`', '').split())}`"
        elif block.kind == "row":
            yield " | ".join(block.cells)
        elif block.text:
            yield block.text


def _cited(remarks: list[str]) -> list[str]:
    citing = (text for text in remarks if (found := _REMARK.match(text)) and found["cites"])
    return [mention.id for text in citing for mention in find_mentions(text)]


def _examples(blocks: Sequence[Block]) -> Iterator[tuple[tuple[str, str], ...]]:
    columns: tuple[str, ...] | None = None
    for block in blocks:
        cells = block.cells
        if block.text.startswith("|"):
            cells = tuple(cell.strip() for cell in block.text.strip("|").split("|"))
        if EXAMPLES.match(block.text):
            columns = ()
        elif cells and columns:
            yield tuple(zip(columns, cells, strict=False))
        elif cells and columns is not None:
            columns = cells
