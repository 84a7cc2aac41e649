"""Kiro: numbered requirements, each with a numbered list of EARS criteria."""

import re

from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.markdown.structure import extract_stories

DIALECT = Dialect(
    name="kiro",
    places=(".kiro/specs/*/requirements.md",),
    signature=re.compile(r"(?m)^### Requirement \d"),
    read=extract_stories,
    has_tasks=True,
    rank=60,
)
