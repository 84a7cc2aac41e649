"""Finds the criteria of a spec whose language we do not know, by where they stand."""

import re
from collections.abc import Iterator, Sequence

from specgate_analyzers.specs.drafts import Reading
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.vocabulary import STORY, Role, role_of

_STORY_LIKE = re.compile(r"(?<!\w)P\d(?!\d)|^(?:[^\W\d]{1,20} ?){1,3}\d{1,3}(?![\d.]\d)")


def extract_stories(document: Document) -> Reading:
    """Where no title says "acceptance criteria", a story's last numbered list holds them."""
    titles = [block for block in document.root.walk() if block.level]
    if any(role_of(block.text) == "acceptance" for block in titles):
        holders = map(_holder_of_list, _unlabelled_stories([document.root, *titles]))
        return extract(document, {holder: "acceptance" for holder in holders if holder})
    roles: dict[Block, Role] = {}
    after_story = False
    for heading in (block for block in titles if block.kind == "heading" and 1 < block.level < 4):
        holder = _holder_of_list(heading) if _is_story(heading) else None
        if holder:
            roles[holder] = "acceptance"
        elif after_story and not role_of(heading.text) and _lists_questions(heading):
            roles[heading] = "edge"
        after_story = holder is not None
    return extract(document, roles)


def _unlabelled_stories(sections: Sequence[Block]) -> Iterator[Block]:
    """Those whose neighbours have a title for their criteria: theirs is missing or misspelt."""
    for section in sections:
        stories = [each for each in section.children if each.level and STORY.match(each.text)]
        bare = [
            story
            for story in stories
            if not any(each.level and role_of(each.text) == "acceptance" for each in story.walk())
        ]
        if len(bare) < len(stories):
            yield from bare


def _is_story(heading: Block) -> bool:
    return bool(STORY.match(heading.text) or _STORY_LIKE.search(heading.text[:200]))


def _holder_of_list(story: Block) -> Block | None:
    parts = [story, *(each for each in story.children if each.level and not role_of(each.text))]
    numbered = [part for part in parts if any(child.number for child in part.children)]
    return numbered[-1] if numbered else None


def _lists_questions(heading: Block) -> bool:
    """Edge cases follow the last story, as questions or with a keyword in capitals."""
    items = [child.text for child in heading.children if child.kind == "item"]
    telling = [text for text in items if re.search(r"[?？]|^[^\W\da-z]{2,12} ", text)]
    return len(telling) * 2 > len(items)
