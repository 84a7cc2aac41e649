"""spec-kit: numbered user stories with Given/When/Then scenarios, edge cases and FR lists."""

import re

from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.markdown.structure import extract_stories

DIALECT = Dialect(
    name="spec-kit",
    places=("specs/*/spec.md",),
    signature=re.compile(r"(?m)^# Feature Specification: |^\*\*Feature Branch\*\*"),
    read=extract_stories,
    has_tasks=True,
    rank=40,
)
