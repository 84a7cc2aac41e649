"""`.specs`: stories by priority, WHEN/THEN/SHALL lists, edge cases and a traceability table."""

import re

from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.markdown.structure import extract_stories

DIALECT = Dialect(
    name="specs",
    places=(".specs/features/*/spec.md", ".specs/features/*/plan.md"),
    signature=re.compile(r"(?m)^### P\d: |^## Requirement Traceability"),
    read=extract_stories,
    has_tasks=True,
    rank=50,
)
