"""Puts each block under its heading, and under the bold or plain label that acts as one."""

import re
from dataclasses import dataclass

from specgate_analyzers.specs.markdown.blocks import Block, parse_blocks
from specgate_analyzers.specs.marks import leading_id, says_no_edge_cases
from specgate_analyzers.specs.vocabulary import SCENARIO_TITLE, STEP, STORY, role_of

_ALL_BOLD = re.compile(r"\W{0,4}\*\*[^*]{1,200}\*\* ?(?:\*?\([^()]{0,80}\)\*?)? ?[:：]?")
_BARE_TITLE = re.compile(r"(?i)acceptance (?:criteria|scenarios)|edge cases")
_FIELD = re.compile(r"(?P<name>[^:：`\"]{1,60})[:：] ?(?P<value>.+)")
_STATUS = re.compile(r"(?im)^\*{0,2}status\*{0,2}:([^#\n]*)")
_SUBGROUP = re.compile(r"(?i)happy|error|negative|positive|failure|validation|success|unhappy")
# Ranks of labels: a story holds sections, a section scenarios, a scenario its parts.
_STORY, _SECTION, _SUBSECTION, _SCENARIO, _PART = range(7, 12)


@dataclass(frozen=True)
class Document:
    file: str
    text: str
    root: Block
    unclosed: Block | None

    @property
    def status(self) -> str:
        """In lower case, from the front matter or a `Status:` line above the first section."""
        found = _STATUS.search(self.text.partition("\n## ")[0])
        return found[1].strip("\"'* ").lower() if found else ""


def read_document(text: str, file: str) -> Document:
    parsed = parse_blocks(text, file)
    root = Block("heading", 1)
    open_blocks = [root]
    for block, following in zip(parsed.blocks, [*parsed.blocks[1:], None], strict=False):
        if block.kind == "text":
            _make_label(block, following, open_blocks)
        if block.kind in ("heading", "label"):
            while open_blocks[-1].level >= block.level:
                open_blocks.pop()
        open_blocks[-1].children.append(block)
        if block.kind in ("heading", "label"):
            open_blocks.append(block)
    return Document(file, text, root, parsed.unclosed)


def is_bold_title(block: Block) -> bool:
    return _ALL_BOLD.fullmatch(block.raw) is not None


def _make_label(block: Block, following: Block | None, open_blocks: list[Block]) -> None:
    text = block.text
    short = len(text) < 100 and text.count(" ") < 8 and text.endswith((":", "："))
    alone = is_bold_title(block) or short or _BARE_TITLE.fullmatch(text)
    field = _FIELD.fullmatch(text)
    story = STORY.match(text)
    if (STEP.match(text) and not text.endswith("?")) or (short and says_no_edge_cases(text)):
        return
    if story and (alone or (story["number"] and ":" in text[:24])):
        block.level = _STORY
    elif SCENARIO_TITLE.match(text) or (is_bold_title(block) and leading_id(text)):
        block.level = _SCENARIO
    elif alone:
        block.level = _rank(text, following, open_blocks)
    elif field and block.raw.startswith("**") and role_of(field["name"]):
        block.level = _rank(field["name"], following, open_blocks)
        if role_of(field["name"]) == "aside" and not _ends_section(open_blocks):
            return
        block.text = field["name"]
        block.children.append(Block("text", block.line, field["value"], field["value"]))
    else:
        return
    block.kind = "label"


def _ends_section(open_blocks: list[Block]) -> bool:
    """A one-line aside ends a label's list, but takes nothing away from a heading."""
    return any(each.level == _SECTION and each.children for each in open_blocks)


def _rank(title: str, following: Block | None, open_blocks: list[Block]) -> int:
    role = role_of(title)
    if role not in (None, "aside"):
        return _SECTION
    if any(each.level == _SCENARIO for each in open_blocks) and role is None:
        before_steps = following is not None and STEP.match(following.text)
        return _SCENARIO if before_steps else _PART
    section = next((each for each in open_blocks if each.level == _SECTION), None)
    if role is None and section and role_of(section.text) in ("acceptance", "edge", "requirement"):
        has_items = any(child.kind in ("item", "table") for child in section.children)
        continues_list = following is not None and (following.number or 0) > 1
        if not has_items or continues_list or _SUBGROUP.search(title):
            return _SUBSECTION
    return _SECTION
