"""The lines of one criterion, however they are laid out, to its draft."""

import re
from collections.abc import Iterator, Sequence

from specgate_analyzers.specs.clauses import split_clauses
from specgate_analyzers.specs.drafts import Draft
from specgate_analyzers.specs.ids import find_mentions
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.marks import (
    cut_trailing_ids,
    is_placeholder,
    leading_id,
    says_deferred,
    unstrike,
)
from specgate_analyzers.specs.model import Kind
from specgate_analyzers.specs.named_tests import cited_tests, tests_named_in
from specgate_analyzers.specs.vocabulary import SCENARIO_TITLE, STEP, step_of

_REMARK = re.compile(
    r"(?i)\W{0,3}(?:(?P<cites>req(?:uirement|uisito)?s?|validates|covers|traces?(?: to)?|refs?)"
    r"|tests?|tested by|verified by|verif(?:y|ication)|evidence|proof|notes?|rationale|why|status"
    r"|priority|source|implementation|owner|independent test)[:：]"
)
_PRIORITY = re.compile(r"(?i)(?:^|[\[(]|priorit\w{1,4}: ?)(P\d)(?=[\]):,]|$)")
_EXAMPLES = re.compile(r"(?i)(?:examples|exemplos|ejemplos|exemples|beispiele) ?:")
_INLINE_STEP = re.compile(r" (?:[—–-] )?(?=(?:Given|GIVEN|When|WHEN) )")
_BOLD_TITLE = re.compile(r"\*\*([^*]{1,200}?)(?:[:.]\*\*|\*\* ?(?:[:：]|[—–-] |$))")


def draft_of(kind: Kind, blocks: Sequence[Block], titled: bool = False) -> Draft:
    """One criterion from a first block and those that continue it, with all below them."""
    head = blocks[0]
    below = [each for block in blocks for each in block.walk()][1:]
    first, struck = unstrike(head.text)
    written, first = _cut_id(first, head)
    scenario = SCENARIO_TITLE.match(first)
    if scenario:
        number = scenario["number"] or ""
        written = written or (number if leading_id(f"{number}:") else "")
        second_id, first = _cut_id(first[scenario.end() :], head)
        written = written or second_id
    remarks = [each.text for each in below if _REMARK.match(each.text)]
    lines = [unstrike(line)[0] for line in _lines(below) if not _REMARK.match(line)]
    first, tags = cut_trailing_ids(first)
    if lines:
        lines[-1], last_tags = cut_trailing_ids(lines[-1])
        tags += last_tags
    title, sentence = _title(first, head, lines, titled or scenario is not None)
    body = "\n".join(filter(None, [sentence, *lines]))
    whole = [first + ":" * bool(title and lines and not sentence), *lines] if first else lines
    priority = _PRIORITY.search(" ".join([head.text, *remarks]))
    numbered = scenario and (scenario["number"] or "").isdecimal()
    return Draft(
        kind=kind,
        line=head.line,
        text=" ".join(whole),
        clauses=split_clauses(body or title),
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


def runs_of(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Joins sibling lines that are steps of one scenario; any other block is a run by itself."""
    run: list[Block] = []
    reached = ""  # the last of "title", "given", "when" and "then" in the run
    for block in blocks:
        step = step_of(block.text) if block.kind in ("text", "item") else None
        if run and _continues(run, reached, block, step):
            run.append(block)
        else:
            if run:
                yield run
            run, reached = [block], _opening(block)
        if step and step != "more":
            reached = "then" if split_clauses(block.text).formal else step
    if run:
        yield run


def _opening(block: Block) -> str:
    """ "title" for a line that steps may follow as its body."""
    if block.kind not in ("text", "item") or block.children:
        return ""
    if split_clauses(block.text).formal:
        return "then"
    found = leading_id(block.text)
    step = step_of(block.text[found.end() :]) if found else None
    return step or ("title" if SCENARIO_TITLE.match(block.text) or found else "")


def _continues(run: list[Block], reached: str, block: Block, step: str | None) -> bool:
    last = run[-1]
    if not reached or block.kind in ("heading", "label"):
        return False
    if step is None:
        listed = block.kind == "item" and run[0].kind == "text" and not leading_id(block.text)
        opens_list = any(e.kind == "text" and _awaits_list(e.text) for e in (run[0], last))
        data = _EXAMPLES.match(block.text) or block.text.startswith("|") or block.kind == "fence"
        examples = block.kind == "table" and (_EXAMPLES.match(last.text) or last.text[-1:] == ":")
        in_list = last.kind == "item" and not step_of(last.text) and len(run) > 1
        return bool(data or examples or (listed and (opens_list or in_list)))
    if step in ("then", "more"):
        own_number = block.number is not None and split_clauses(block.text).formal
        return not own_number
    if split_clauses(block.text).formal and reached != "given":
        return reached == "title" and SCENARIO_TITLE.match(run[0].text) is not None
    titled = SCENARIO_TITLE.match(run[0].text) is not None
    return (
        reached in ("title", "given")
        if step == "when" and not titled
        else titled or reached == "title"
    )


def _awaits_list(text: str) -> bool:
    return text.endswith(":") or STEP.fullmatch(text) is not None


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
        if _EXAMPLES.match(block.text):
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
        if _EXAMPLES.match(block.text):
            columns = ()
        elif cells and columns:
            yield tuple(zip(columns, cells, strict=False))
        elif cells and columns is not None:
            columns = cells
