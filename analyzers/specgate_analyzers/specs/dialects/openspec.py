"""OpenSpec: `### Requirement:` headings, each with titled scenarios."""

import re

from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Reading
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.markdown.statements import draft_of

_REQUIREMENT = re.compile(r"(?:Requirement|Requisito|Exigence|Anforderung|需求) ?[:：] ?")


def _read(document: Document) -> Reading:
    """A requirement without a scenario is a criterion itself, or nothing would ask for its test."""
    reading = extract(document)
    if any(draft.scenario for draft in reading.drafts):
        for draft in reading.drafts:
            if draft.kind == "acceptance" and not draft.scenario:
                draft.kind = "requirement"
    lines = {draft.line for draft in reading.drafts}
    kept = (each for each in document.root.walk() if each.kind == "heading")
    removed = {b for each in kept if each.text.startswith("REMOVED") for b in each.walk()}
    for block in document.root.walk():
        named = block.kind == "heading" and _REQUIREMENT.match(block.text)
        if named and block not in removed and lines.isdisjoint(e.line for e in block.walk()):
            block.text = block.text[named.end() :]
            reading.drafts.append(draft_of("requirement", [block], titled=True))
    reading.drafts.sort(key=lambda draft: draft.line)
    return reading


DIALECT = Dialect(
    name="openspec",
    places=("openspec/specs/**/spec.md",),
    signature=re.compile(r"(?m)^### Requirement: "),
    read=_read,
)
