"""OpenSpec: `### Requirement:` headings, each with titled scenarios."""

import re
from collections.abc import Iterator
from dataclasses import replace

from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Reading
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.markdown.statements import draft_of

_REQUIREMENT = re.compile(r"(?i:Requirement|Requisito|Exigence|Anforderung|需求) ?[:：] ?")


def _read(document: Document) -> Reading:
    """Scenarios stand for their requirement. One that has none is a criterion itself."""
    reading = extract(document)
    scenario_lines = {draft.line for draft in reading.drafts if draft.scenario}
    inside: set[int] = set()
    bare = []
    for block, title in requirements_in(document.root):
        lines = {each.line for each in block.walk()}
        inside |= lines
        if lines.isdisjoint(scenario_lines):
            bare.append(draft_of("requirement", [replace(block, text=title)], titled=True))
    kept = [d for d in reading.drafts if d.scenario or d.line not in inside]
    for draft in kept:
        if scenario_lines and draft.kind == "acceptance" and not draft.scenario:
            draft.kind = "requirement"
    reading.drafts = sorted(kept + bare, key=lambda draft: draft.line)
    return reading


def requirements_in(parent: Block) -> Iterator[tuple[Block, str]]:
    """Each requirement's heading and name, but for those that a delta removes."""
    for block in (each for each in parent.children if each.kind == "heading"):
        if named := _REQUIREMENT.match(block.text):
            yield block, block.text[named.end() :]
        elif not block.text.upper().startswith("REMOVED"):
            yield from requirements_in(block)


DIALECT = Dialect(
    name="openspec",
    places=("openspec/specs/**/spec.md", "openspec/changes/*/specs/**/spec.md"),
    signature=re.compile(r"(?m)^### Requirement: "),
    read=_read,
    rank=20,
)
