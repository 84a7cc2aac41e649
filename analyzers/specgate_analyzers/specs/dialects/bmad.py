"""BMAD: the stories of epics.md, a file for each story, and the spec of a single change."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from specgate_analyzers.language.words import words_of
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Draft, Reading, Story
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document, read_document
from specgate_analyzers.specs.markdown.runs import runs_of
from specgate_analyzers.specs.markdown.shapes import is_formal
from specgate_analyzers.specs.marks import kind_of, says_deferred
from specgate_analyzers.specs.vocabulary import STORY, role_of

SPRINT_STATUS = "sprint-status.yaml"

_STORY = re.compile(
    r"(?i)\W{0,4}[^\W\d]{2,12} ?(?P<number>[A-Z]{0,6}-?\d{1,3}[a-z]?(?:[.-]\d{1,3}[a-z]?){1,2})\b"
)
_STORY_FILE = re.compile(r"(?:story-|spec-)?(\d{1,3}[a-z]?)[-.](\d{1,3}[a-z]?)\b")
_IN_BACKLOG = re.compile(
    r"""(?m)^[ \t]+["']?(\d{1,3}[a-z]?)-(\d{1,3}[a-z]?)\b[^:\n]*: *["']?backlog\b"""
)
# Sections that record the work. They quote criteria, and plan tests by scenario.
_RECORD = re.compile(
    r"(?i)[\W\d]*(?:dev(?:eloper)? (?:notes|agent|context)|tasks ?/|test|qa\b"
    r"|(?!epic|story).{0,30}\b(?:review|log)\b)"
)
_NOT_BEGUN = ("draft", "drafted", "backlog")


def _read(document: Document) -> Reading:
    """Only sections of criteria count: the rest is requirements in brief, tasks and notes."""
    reading = Reading()
    sections_of: dict[Block | None, list[Block]] = defaultdict(list)
    for story, section in _criteria_sections(document.root, None):
        sections_of[story].append(section)
    for story, sections in sections_of.items():
        part = extract(replace(document, root=Block("heading", 1, children=sections)))
        is_waiting = document.status in _NOT_BEGUN
        if story and (named := _STORY.match(story.text)):
            _number(part.drafts, Story(story.text), named["number"], len(sections_of) == 1)
            is_waiting = is_waiting or says_deferred(story.text)
        for draft in part.drafts:
            draft.deferred = draft.deferred or is_waiting
        reading.drafts += part.drafts
        reading.empty_headings += part.empty_headings
    return reading


def _criteria_sections(parent: Block, story: Block | None) -> Iterator[tuple[Block | None, Block]]:
    """Each section of criteria below a block, with the heading of its story if it has one."""
    for block in (each for each in parent.children if each.level):
        # In a story's own file, the title is the only story.
        if (
            block.kind == "heading"
            and _STORY.match(block.text)
            and not (story and story.level == 1)
        ):
            found = list(_criteria_sections(block, block))
            if (
                not found
                and STORY.match(block.text)
                and any(map(is_formal, runs_of(block.children)))
            ):
                steps = [each for each in block.children if not each.level]
                found = [(block, replace(block, text="Acceptance Criteria", children=steps))]
            yield from found
        elif block.level > 1 and _RECORD.match(block.text):
            continue
        elif block.level > 1 and role_of(block.text) in ("acceptance", "edge"):
            yield story, block
        else:
            yield from _criteria_sections(block, story)


def _number(drafts: list[Draft], story: Story, number: str, is_alone: bool) -> None:
    """The second criterion of story 1.3 is 1.3.2. A story's number names all of its criteria."""
    criteria = [draft for draft in drafts if draft.kind == "acceptance"]
    written = [_written_number(draft) for draft in criteria]
    as_written = 0 not in written and len(set(written)) == len(written)
    for position, draft in enumerate(criteria, 1):
        item = written[position - 1] if as_written else position
        draft.story, draft.position = story, f"{number}.{item}"
        if len(key_of(draft.written)) == 2 and kind_of(draft.written) == "acceptance":
            draft.written = ""
        draft.aliases = (f"{number}-AC{item}", *([f"AC{item}"] if is_alone else []))
        if len(criteria) == 1:
            draft.aliases += (number,)
        else:
            draft.groups = (number,)


def _written_number(draft: Draft) -> int:
    key = key_of(draft.written)
    return key[1] if len(key) == 2 and isinstance(key[1], int) else draft.number or 0


def _revise(reading: Reading, file: str, tree: SourceTree, gating: Collection[str]) -> None:
    """In epics, a story gives way to its own file, and is deferred while it is in the backlog."""
    home, marker, _ = file.rpartition("planning-artifacts/")
    if not marker:
        return
    folder = posixpath.join(posixpath.dirname(home), "implementation-artifacts")
    backlog = set()
    if (tree.root / folder / SPRINT_STATUS).is_file():
        reading.companions.append(f"{folder}/{SPRINT_STATUS}")
        status = read_spec_text(tree, reading.companions[-1])
        backlog = {f"{epic}.{story}" for epic, story in _IN_BACKLOG.findall(status)}
    files_of = defaultdict(list)
    for other in (each for each in gating if each.startswith(f"{folder}/")):
        if found := _STORY_FILE.match(posixpath.basename(other)):
            files_of[f"{found[1]}.{found[2]}"].append(other)
    numbers = {draft.story: draft.position.rpartition(".")[0] for draft in reading.drafts}
    replaced = {
        story
        for story, number in numbers.items()
        if story and any(_is_file_of(story, other, tree) for other in files_of[number])
    }
    reading.drafts = [draft for draft in reading.drafts if draft.story not in replaced]
    for draft in reading.drafts:
        draft.deferred = draft.deferred or numbers[draft.story] in backlog


def _is_file_of(story: Story, file: str, tree: SourceTree) -> bool:
    """Numbers start again in a later file of epics, so a word of the title must agree as well."""
    title = {word for word in words_of(story.title)[1:] if len(word) > 2}
    if title.isdisjoint(words_of(posixpath.basename(file))):
        return False
    return bool(_read(read_document(read_spec_text(tree, file), file)).drafts)


DIALECT = Dialect(
    name="bmad",
    places=(
        "_bmad-output/planning-artifacts/epic*.md",
        "_bmad-output/planning-artifacts/epics/*.md",
        "_bmad-output/implementation-artifacts/[0-9]*.md",
        "_bmad-output/implementation-artifacts/*spec-*.md",
        "_bmad-output/implementation-artifacts/story-*.md",
        "_bmad-output/implementation-artifacts/stories/*.md",
    ),
    signature=re.compile(
        r"(?m)^# .{0,200}Epic Breakdown|^## Dev Agent Record"
        r"|^<(?:frozen-after-approval|intent-contract)"
    ),
    read=_read,
    rank=65,
    optional=True,
    revise=_revise,
)
