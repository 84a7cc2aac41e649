"""GSD: requirements such as `**AUTH-01**` by milestone. Those of later milestones are deferred."""

import re
from collections.abc import Iterator

from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Draft, Reading, Story
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.markdown.statements import draft_of
from specgate_analyzers.specs.markdown.tables import row_id, table_drafts
from specgate_analyzers.specs.marks import leading_id, says_deferred
from specgate_analyzers.specs.vocabulary import TRACEABILITY, role_of

_VERSION = re.compile(r"(?i)(?<![a-z])v(\d{1,4}(?:\.\d{1,4}){0,2})")
_MILESTONE = re.compile(r"(?i)(?:v[\d.]{1,14}|future) requirements")
_LATER = re.compile(r"(?i)\b(?:futur\w*|deferred|later|backlog|stretch|post[- ](?:mvp|v\d|launch))")


def _read(document: Document) -> Reading:
    sections = [block for block in document.root.walk() if block.level == 2]
    scheduled = _scheduled(sections)
    drafts: dict[str, Draft] = {}
    groups: set[str] = set()
    current: tuple[int, ...] = ()
    for section in sections:
        is_later = bool(_LATER.search(section.text))
        if role_of(section.text) in ("excluded", "questions") and not is_later:
            continue
        found = list(_requirements(section))
        version = _version(section.text)
        if found and not drafts:
            current = version
        # A file that is kept across milestones schedules the new one below the old.
        is_scheduled = any(draft.written in scheduled for draft in found)
        is_later = is_later or (version > current and not is_scheduled)
        for draft in found:
            draft.deferred = draft.deferred or is_later
            # Summaries and lists by phase repeat the IDs of requirements and of their headings.
            if draft.written not in groups:
                drafts.setdefault(draft.written or str(draft.line), draft)
            groups.update(draft.groups)
    return Reading(list(drafts.values())) if drafts else extract(document)


def _requirements(parent: Block) -> Iterator[Draft]:
    """What has an ID or a checkbox, and the items under a title that announces requirements."""
    story, group = Story(parent.text), _id_of(parent)
    lists_them = bool(parent.level) and (
        bool(group) or role_of(parent.text) in ("acceptance", "edge") or _is_plain_list(parent)
    )
    for block in parent.children:
        found: list[Draft] = []
        if block.kind == "table":
            found = [draft for draft in table_drafts(block, "acceptance") if draft.written]
        elif (_is_marked(block) or (lists_them and block.kind == "item")) and not _heads_others(
            block
        ):
            found = [draft_of("acceptance", [block], titled=bool(block.level))]
        elif role_of(block.text) != "excluded":
            found = list(_requirements(block))
        for draft in found:
            draft.story = draft.story or story
            draft.deferred = draft.deferred or says_deferred(parent.text)
            if group:
                draft.groups += (group,)
            yield draft


def _is_marked(block: Block) -> bool:
    return bool(_id_of(block)) or block.tick is not None


def _is_plain_list(section: Block) -> bool:
    """A milestone's requirements, none of which has been given an ID or a checkbox."""
    return bool(_MILESTONE.match(section.text)) and not any(map(_is_marked, section.walk()))


def _heads_others(block: Block) -> bool:
    below = list(block.walk())[1:]
    has_list = block.kind == "heading" and any(each.kind == "item" for each in below)
    return has_list or any(map(_id_of, below))


def _id_of(block: Block) -> str:
    found = leading_id(block.text.replace("~~", ""), bold=block.raw.startswith("**"))
    return found["id"] if found and not found["id"][0].isdigit() else ""


def _scheduled(sections: list[Block]) -> set[str]:
    """The IDs that the traceability table gives a phase."""
    tables = (each for each in sections if TRACEABILITY.search(each.text.lower()))
    rows = (block for each in tables for block in each.walk() if block.kind == "row")
    return {row_id(row) for row in rows if re.search(r"(?i)\| ?(?:phase )?\d", row.raw)} - {""}


def _version(title: str) -> tuple[int, ...]:
    found = _VERSION.search(title)
    return tuple(map(int, found[1].split("."))) if found else ()


DIALECT = Dialect(
    name="gsd",
    places=(".planning/REQUIREMENTS.md",),
    signature=re.compile(r"(?m)^\*\*Core Value:\*\*|^## v1 Requirements$"),
    read=_read,
    rank=70,
    optional=True,
)
