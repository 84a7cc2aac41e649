"""Kiro's bugfix.md: the defect, the expected behaviour, and the behaviour that must not change."""

import re

from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Reading
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.vocabulary import BINDING, Role

_DEFECT = re.compile(r"(?i)[\W\d]*(?:current|actual) behaviou?r|.{0,60}\(defe[ci]\w*\)")
_WANTED = re.compile(r"(?i)[\W\d]*(?:expected|unchanged|preserved) behaviou?r")


def _read(document: Document) -> Reading:
    """The account of the defect is written like a criterion, and says what must no longer be."""
    roles: dict[Block, Role] = {}
    for block in (each for each in document.root.walk() if each.level):
        if _DEFECT.match(block.text):
            roles[block] = "excluded"
        elif _WANTED.match(block.text):
            roles[block] = "acceptance"
    reading = extract(document, roles)
    if not roles:
        # In any language the defect is numbered 1.x, and has no SHALL.
        reading.drafts = [
            draft
            for draft in reading.drafts
            if not draft.written.startswith("1.") or BINDING.search(draft.text)
        ]
    return reading


DIALECT = Dialect(
    name="kiro-bugfix",
    places=(".kiro/specs/*/bugfix.md",),
    signature=re.compile(r"(?m)^# Bugfix Requirements|^#{2,3} .{0,6}Current Behaviou?r \(Defect\)"),
    read=_read,
    has_tasks=True,
    rank=55,
)
