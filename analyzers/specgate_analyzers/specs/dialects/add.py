"""ADD: Must and Reject rules, fenced scenarios and edges, in TASK.md, PLAN.md or one flat file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Draft, Reading
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.markdown.statements import draft_of
from specgate_analyzers.specs.vocabulary import Role

_SECTION = re.compile(r"(?i)[\W\d]{0,8}(?P<name>specify|rules|edges|(?:tests & )?scenarios)\b")
_ROLES: dict[str, Role] = {"edges": "edge", "scenarios": "acceptance"}
_RULE_LABEL = re.compile(r"(?i)(must|reject)s?(?: [(—-].{0,120})? ?:?")
_TAG = re.compile(r"(?m)^[ \t]{0,8}<(/?)(must|reject|after|assumptions)>")
_CODE = re.compile(
    r"[\"`']{1,2}([A-Za-z][\w.:-]{1,79})[\"`']|([A-Z][a-z]+[A-Z]\w*|\w+_\w+)(?:$| ?[(—.])"
)
_ARROW = re.compile(r"->|→")


def _read(document: Document) -> Reading:
    """The later sections of a task record the work, and their lists are no criteria."""
    reading = Reading()
    tags = _tagged_lines(document.text)
    for block in document.root.walk():
        section = _SECTION.match(block.text) if block.kind == "heading" else None
        if section and section["name"].lower() in ("specify", "rules"):
            reading.drafts += _rules(block, tags, section["name"].lower() == "rules")
        elif section:
            alone = replace(document, root=Block("heading", 1, children=[block]))
            part = extract(alone, {block: _ROLES.get(section["name"].lower(), "aside")})
            reading.drafts += part.drafts
            if section["name"].lower() == "scenarios" and not part.drafts:
                reading.empty_headings.append(Place(document.file, block.line, block.text))
    if not reading.drafts:
        return extract(document)
    counts = {"M": 0, "R": 0}
    for draft in reading.drafts:
        if draft.position in counts:
            counts[draft.position] += 1
            draft.position += str(counts[draft.position])
    return reading


def _tagged_lines(text: str) -> dict[int, str]:
    """For each line inside <must>, <reject> and their like, that word."""
    tags, inside = {}, ""
    for number, line in enumerate(text.split("\n"), 1):
        if tag := _TAG.match(line):
            inside = "" if tag[1] else tag[2]
        elif inside and not line.startswith("## "):
            tags[number] = inside
        else:
            inside = ""
    return tags


def _rules(section: Block, tags: dict[int, str], only_rules: bool) -> Iterator[Draft]:
    for label, block in _labelled(section, "must" if only_rules else ""):
        word = tags.get(block.line, label)
        draft = draft_of("requirement", [block])
        if word not in ("must", "reject") or not (block.kind == "item" or draft.written):
            continue
        rejects = word == "reject" or draft.written.startswith("R:")
        draft.position = "R" if rejects else "M"
        if rejects:
            _read_code(draft)
        yield draft


def _labelled(parent: Block, label: str) -> Iterator[tuple[str, Block]]:
    """Each line of a section, with the Must or Reject label that it stands under."""
    for block in parent.children:
        named = _RULE_LABEL.fullmatch(block.text)
        if named or block.kind in ("heading", "label"):
            if named:
                label = named[1].lower()
            elif parent.kind != "label":
                label = ""
            yield from _labelled(block, label)
        elif block.kind == "text" and re.match(
            r"[A-Z][\w -]{2,30}(?: \([^()]{0,80}\))?[:—]", block.text
        ):
            label = ""
        elif block.kind in ("item", "text"):
            yield label, block


def _read_code(draft: Draft) -> None:
    arrows = list(_ARROW.finditer(draft.text))
    if not arrows:
        return
    for arrow in reversed(arrows[:10]):
        if code := _CODE.search(draft.text[arrow.end() : arrow.end() + 120]):
            draft.error_code = code[1] or code[2]
            break
    trigger, result = draft.text[: arrow.start()].strip(), draft.text[arrow.end() :].strip()
    draft.clauses = replace(draft.clauses, trigger=trigger, result=result, unanswered=False)
    if draft.error_code and not draft.written.startswith("R:"):
        draft.tags.insert(0, f"R:{draft.error_code}")


DIALECT = Dialect(
    name="add",
    places=(".add/tasks/*/TASK.md", ".add/tasks/*/PLAN.md", ".add/tasks/*.md"),
    signature=re.compile(r"(?m)^## (?:\d · (?:SPECIFY|SCENARIOS)|RULES$)|^<must>"),
    read=_read,
    rank=10,
)
