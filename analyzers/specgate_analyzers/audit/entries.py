"""A written report as entries: its table rows, list items and paragraphs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from markdown_it import MarkdownIt
from markdown_it.token import Token

from specgate_analyzers.audit.citations import mentions_a_place

# Writers seldom escape a pipe inside code, so one there does not end its cell.
_CELL = re.compile(r"(?:\\\||`[^`]*`|[^|])+")
_CHECKBOX = re.compile(r"\[([ xX])\]\s*")
_STATUS_COLUMN = re.compile(r"(?i)result|status|verdict|veredi|estado|covered|cobert|pass|^ok")
_OUTCOME_COLUMN = re.compile(r"(?i)outcome|expected|esperad")
_EVIDENCE_COLUMN = re.compile(r"(?i)evid|assert|asser[cç]|file|arquivo|test")


@dataclass(frozen=True)
class ReportEntry:
    line: int
    headings: tuple[str, ...]  # those above it, the nearest last
    label: str  # what it speaks of
    more: str  # the cell after the label, which may hold the ID or the criterion's words
    evidence: str
    status: str  # its own word on whether the claim holds


def read_entries(text: str) -> Iterator[ReportEntry]:
    lines = text.split("\n")
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    headings: dict[str, str] = {}
    items: dict[int, str] = {}  # by depth, the labels of the list items that enclose this one
    header: list[str] = []
    for before, token in pairwise(tokens):
        line = token.map[0] + 1 if token.map else 0
        if before.type == "heading_open":
            headings = {tag: title for tag, title in headings.items() if tag < before.tag}
            headings[before.tag], items = token.content, {}
        elif token.type == "tr_open":
            cells = _cells(lines[line - 1])
            if before.type == "thead_open":
                header = cells
            elif cells:
                yield _row(line, tuple(headings.values()), header, cells)
        elif before.type == "paragraph_open":
            items = {depth: label for depth, label in items.items() if depth < token.level}
            entry = _item(token, line, (*headings.values(), *items.values()))
            items[token.level] = entry.label
            yield entry


def _cells(line: str) -> list[str]:
    return [cell.replace("\\|", "|").strip() for cell in _CELL.findall(line.strip("> \t"))]


def _row(
    line: int, headings: tuple[str, ...], header: Sequence[str], cells: list[str]
) -> ReportEntry:
    # A running number in the first column leaves the subject to the second.
    subject = 2 if len(cells) > 2 and re.fullmatch(r"\W*\d*\W*", cells[0]) else 1
    evidence: list[str] = []
    status = ""
    for position, (title, cell) in enumerate(zip_longest(header, cells, fillvalue="")):
        describes = position < subject or _OUTCOME_COLUMN.search(title)
        is_status = not describes and _STATUS_COLUMN.search(title)
        status = cell if is_status else status
        quotes = not describes and not is_status and _EVIDENCE_COLUMN.search(title)
        # Remarks beside a status may cite further lines, to say what is lacking.
        if quotes or (mentions_a_place(cell) and not (is_status and evidence)):
            evidence.append(cell)
    more = "".join(cell for cell in cells[subject : subject + 1] if cell not in evidence)
    return ReportEntry(line, headings, " ".join(cells[:subject]), more, " ".join(evidence), status)


def _item(token: Token, line: int, headings: tuple[str, ...]) -> ReportEntry:
    text = " ".join(token.content.split())
    box = _CHECKBOX.match(text)
    text = text[box.end() :] if box else text
    place = mentions_a_place(text)
    label = text[: place.start()] if place else text
    marks = re.findall(r"❌|\bFAIL\b|\bGAP\b", re.sub(r"`[^`]*`", "", text))
    return ReportEntry(
        line, headings, label, "", text, "❌" if box and box[1] == " " else " ".join(marks)
    )
