"""rune: `US-1` stories with `AC-1.1` lines below them, and `FR-1` lines, all without bullets."""

import re

from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.markdown.extraction import extract

DIALECT = Dialect(
    name="rune",
    places=(".rune/features/*/requirements.md",),
    signature=re.compile(r"(?m)^US-\d{1,3} \[P\d\]: "),
    read=extract,
    rank=30,
)
