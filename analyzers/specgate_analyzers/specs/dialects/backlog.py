"""Backlog.md: one file a task, with checkboxes numbered `#1` under "Acceptance Criteria"."""

import re
from dataclasses import replace

from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Reading
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.markdown.statements import draft_of
from specgate_analyzers.specs.vocabulary import role_of

_NUMBER = re.compile(r"#(\d{1,4}) ")
_NOT_BEGUN = ("to do", "todo", "draft", "backlog", "won't do")


def _read(document: Document) -> Reading:
    """Plans, notes and the definition of done are about the work, and hold no criteria."""
    sections = [b for b in document.root.walk() if b.level == 2 and role_of(b.text) == "acceptance"]
    items = [item for section in sections for item in _items(section)]
    is_waiting = document.status in _NOT_BEGUN and not any(item.tick for item in items)
    reading = Reading()
    for position, item in enumerate(items, 1):
        written = _NUMBER.match(item.text)
        number = written[1] if written else str(position)
        draft = draft_of(
            "acceptance", [replace(item, text=item.text[written.end() :]) if written else item]
        )
        draft.position, draft.aliases = f"#{number}", (f"AC{number}",)
        draft.deferred = draft.deferred or is_waiting
        reading.drafts.append(draft)
    if not items and not is_waiting:
        reading.empty_headings += (
            Place(document.file, s.line, s.text) for s in sections if s.children
        )
    return reading


def _items(section: Block) -> list[Block]:
    found = []
    for block in section.children:
        if block.kind == "item":
            found.append(block)
        elif block.level:
            found += _items(block)
    return found


def _feature_name(stem: str) -> str:
    """`task_7` for "task-7 - Tickets": Backlog.md would take task-7.validation.md for a task."""
    return stem.partition(" - ")[0].replace("-", "_")


DIALECT = Dialect(
    name="backlog",
    places=("backlog/tasks/*.md", ".backlog/tasks/*.md"),
    signature=re.compile(r"<!-- AC:BEGIN -->"),
    read=_read,
    rank=5,
    optional=True,
    feature_name=_feature_name,
)
