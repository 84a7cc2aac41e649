"""BMAD: the stories of epics.md, a file for each story, and the spec of a single change."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import replace

from specgate_analyzers.language.words import words_of
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Draft, Reading, Story
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.marks import kind_of, says_deferred
from specgate_analyzers.specs.vocabulary import role_of

SPRINT_STATUS = "sprint-status.yaml"

_STORY = re.compile(
    r"(?i)\W{0,4}[^\W\d]{2,12} ?(?P<number>[A-Z]{0,6}-?\d{1,3}[a-z]?(?:[.-]\d{1,3}[a-z]?){1,2})\b"
)
_STORY_FILE = re.compile(r"(?:story-|spec-)?(\d{1,3}[a-z]?)[-.](\d{1,3}[a-z]?)\b(.*)")
_IN_BACKLOG = re.compile(
    r"""(?m)^[ \t]+["']?(\d{1,3}[a-z]?)-(\d{1,3}[a-z]?)\b[^:\n]*: *["']?backlog\b"""
)
# Sections that record the work. They quote criteria, and plan tests by scenario.
_RECORD = re.compile(
    r"(?i)[\W\d]*(?:dev(?:eloper)? (?:notes|agent|context)|tasks ?/|test|qa\b"
    r"|.{0,30}\b(?:review|log)\b)"
)
_NOT_BEGUN = ("draft", "drafted", "backlog")


def _read(document: Document) -> Reading:
    """Only sections of criteria count: the rest is requirements in brief, tasks and notes."""
    reading = Reading()
    headings = (block for block in document.root.walk() if block.kind == "heading")
    stories = {block: found["number"] for block in headings if (found := _STORY.match(block.text))}
    # The notes of a story's own file may have a heading for the story before it.
    own = {block: number for block, number in stories.items() if block.level == 1}
    if not own and any(_criteria_sections(block) for block in stories):
        own = stories
    for block, number in own.items():
        drafts = _criteria(document, block, reading)
        _number(drafts, Story(block.text), number, is_alone=len(own) == 1)
        for draft in drafts:
            draft.deferred = draft.deferred or says_deferred(block.text)
    if not own:
        _criteria(document, document.root, reading)
    for draft in reading.drafts:
        draft.deferred = draft.deferred or document.status in _NOT_BEGUN
    return reading


def _criteria(document: Document, parent: Block, reading: Reading) -> list[Draft]:
    """Adds those below a block to the reading, and returns them."""
    sections = _criteria_sections(parent)
    part = extract(replace(document, root=Block("heading", 1, children=sections)))
    reading.drafts += part.drafts
    reading.empty_headings += part.empty_headings
    return part.drafts


def _criteria_sections(parent: Block) -> list[Block]:
    found = []
    for block in (each for each in parent.children if each.level):
        if block.level > 1 and _RECORD.match(block.text) and not _STORY.match(block.text):
            continue
        if block.level > 1 and role_of(block.text) in ("acceptance", "edge"):
            found.append(block)
        else:
            found += _criteria_sections(block)
    return found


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
    names = (posixpath.basename(each) for each in gating if each.startswith(f"{folder}/"))
    own_files = [found for name in names if (found := _STORY_FILE.match(name))]
    backlog = set()
    if (tree.root / folder / SPRINT_STATUS).is_file():
        reading.companions.append(f"{folder}/{SPRINT_STATUS}")
        status = read_spec_text(tree, reading.companions[-1])
        backlog = {f"{epic}.{story}" for epic, story in _IN_BACKLOG.findall(status)}
    titles: dict[str, set[str]] = {}
    for found in own_files:
        titles.setdefault(f"{found[1]}.{found[2]}", set()).update(words_of(found[3]))
    kept = []
    for draft in reading.drafts:
        number = draft.position.rpartition(".")[0]
        # Numbers start again in a later file of epics, so the title has to agree as well.
        title = words_of(draft.story.title) if draft.story else []
        if not any(len(word) > 2 and word in titles.get(number, ()) for word in title):
            draft.deferred = draft.deferred or number in backlog
            kept.append(draft)
    reading.drafts = kept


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
