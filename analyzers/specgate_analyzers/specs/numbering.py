"""Gives each draft its ID, and the other names that it answers to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from specgate_analyzers.specs.drafts import Draft, Story
from specgate_analyzers.specs.ids import Key, key_of, slug
from specgate_analyzers.specs.marks import kind_of
from specgate_analyzers.specs.model import Criterion, Group

# Stories, decisions, success criteria and tasks, which a criterion may cite too.
_OTHER_THINGS = frozenset({"us", "adr", "ad", "d", "sc", "t", "pr"})
_LETTERS = {"edge": "E", "requirement": "R"}


@dataclass
class Numbered:
    criteria: list[Criterion]
    groups: list[Group]
    duplicates: list[tuple[str, Criterion, Criterion]]  # an ID, its holder, and its second user


def number_drafts(
    feature: str, file: str, drafts: Sequence[Draft], stories: Sequence[Story]
) -> Numbered:
    _number_stories(drafts, stories)
    _drop_restarting_ids(drafts)
    positions = _positions(drafts)
    own_tags, shared_tags = _sort_tags(drafts)
    names, holders = _names(drafts, own_tags, positions)

    criteria = {d: _criterion(feature, file, d, names[d], own_tags[d]) for d in drafts}
    duplicates = [
        (draft.written, criteria[holder], criteria[draft])
        for draft in drafts
        if (holder := holders.get(key_of(draft.written), draft)) is not draft
        # A struck-out criterion may stand beside the one that replaces it.
        and draft.written
        and not (draft.deferred or holder.deferred)
    ]
    members: dict[str, list[str]] = defaultdict(list)
    for draft in drafts:
        in_story = draft.kind == "acceptance" and draft.story and draft.story.named
        story = [f"US{draft.story.number}"] if draft.story and in_story else []
        for name in dict.fromkeys((*draft.groups, *shared_tags[draft], *story)):
            if key_of(name) not in holders:
                members[name].append(criteria[draft].id)
    groups = [Group(name, tuple(ids)) for name, ids in members.items()]
    return Numbered(list(criteria.values()), groups, duplicates)


def _number_stories(drafts: Sequence[Draft], named: Sequence[Story]) -> None:
    """Stories count as their titles say where each has a number of its own, else in order."""
    used = (d.story for d in drafts if d.kind == "acceptance" and d.story)
    stories = list(dict.fromkeys((*named, *used)))
    for group in ([s for s in stories if s.named], [s for s in stories if not s.named]):
        start = max((story.number for story in stories), default=0)
        written = [int(story.written) for story in group if story.written.isdecimal()]
        as_written = len(set(written)) == len(group) and min(written, default=0) > start
        for index, story in enumerate(group):
            story.number = written[index] if as_written else start + index + 1


def _drop_restarting_ids(drafts: Sequence[Draft]) -> None:
    """`AC1` under each story is that story's numbering, and no ID of the feature."""
    plain = [
        d for d in drafts if len(key_of(d.written)) == 2 and kind_of(d.written) == "acceptance"
    ]
    firsts = {draft.story for draft in plain if key_of(draft.written)[1] == 1}
    if len(firsts) > 1 and len(firsts) * 2 > len({draft.story for draft in plain}):
        for draft in plain:
            draft.number, draft.written = int(key_of(draft.written)[1]), ""


def _positions(drafts: Sequence[Draft]) -> dict[Draft, list[str]]:
    positions = {draft: [draft.position] for draft in drafts if draft.position}
    lists: dict[str, list[Draft]] = defaultdict(list)
    for draft in drafts:
        if not draft.position:
            story = draft.story.number if draft.story else 1
            lists[_LETTERS.get(draft.kind, f"{story}.")].append(draft)
    numbers = [draft.number or 0 for draft in drafts if draft.kind == "acceptance"]
    is_continuous = len(numbers) > 1 and all(0 < a < b for a, b in pairwise(numbers))
    for stem, items in lists.items():
        written = [draft.number or 0 for draft in items]
        # A list that skips a number keeps the others: tests cite them as they are written.
        as_written = written[0] == 1 and all(a < b for a, b in pairwise(written))
        for index, draft in enumerate(items, 1):
            positions[draft] = [f"{stem}{draft.number if as_written else index}"]
            if is_continuous and written[0] > 1 and draft.kind == "acceptance":
                positions[draft].append(f"AC{draft.number}")
    return positions


def _sort_tags(drafts: Sequence[Draft]) -> tuple[dict[Draft, list[str]], dict[Draft, list[str]]]:
    """A tag that is defined nowhere names the one criterion that has it, or groups all that do."""
    defined = {key_of(name) for draft in drafts for name in (draft.written, draft.position)}
    uses = Counter(key for draft in drafts for key in {key_of(tag) for tag in draft.tags})
    groups = {key_of(name) for draft in drafts for name in draft.groups}
    own: dict[Draft, list[str]] = defaultdict(list)
    shared: dict[Draft, list[str]] = defaultdict(list)
    for draft in (each for each in drafts if each.kind != "task"):
        for tag in draft.tags:
            key = key_of(tag)
            if key not in defined and not tag[0].isdigit() and key[0] not in _OTHER_THINGS:
                if uses[key] == 1 and key not in groups:
                    own[draft].append(tag)
                else:
                    shared[draft].append(tag)
    return own, shared


def _names(
    drafts: Sequence[Draft], own_tags: dict[Draft, list[str]], positions: dict[Draft, list[str]]
) -> tuple[dict[Draft, list[str]], dict[Key, Draft]]:
    """Each draft's names, its ID first, and each name's holder. A written ID always wins."""
    names: dict[Draft, list[str]] = {draft: [] for draft in drafts}
    holders: dict[Key, Draft] = {}

    def give(draft: Draft, *offered: str) -> None:
        for name in offered:
            if key_of(name) and key_of(name) not in holders:
                holders[key_of(name)] = draft
                names[draft].append(name)

    for draft in sorted(drafts, key=lambda draft: draft.deferred):
        give(draft, draft.written)
    # A tag is the ID where half the criteria of a kind have one, and otherwise only an alias.
    tagged = Counter(draft.kind for draft in drafts if own_tags[draft])
    total = Counter(draft.kind for draft in drafts)
    for draft in drafts:
        is_usual = tagged[draft.kind] * 2 >= total[draft.kind]
        give(draft, *(tag for tag in own_tags[draft] if _may_be_id(tag, draft, is_usual)))
    for draft in drafts:
        if draft.scenario:
            give(draft, slug(draft.title))
        if not names[draft] or _is_counted(draft):
            give(draft, *positions[draft])
        give(draft, *own_tags[draft], *draft.aliases)
        if not names[draft]:
            give(draft, f"{positions[draft][0]}-line-{draft.line}")
    return names, holders


def _may_be_id(tag: str, draft: Draft, is_usual: bool) -> bool:
    customary = kind_of(tag)
    return customary == draft.kind if customary else is_usual


def _is_counted(draft: Draft) -> bool:
    """Whether it answers to its position beside its other names."""
    if draft.position or draft.kind == "edge":
        return True
    in_list = draft.number or not draft.scenario or (draft.story and draft.story.named)
    return draft.kind == "acceptance" and bool(in_list)


def _criterion(
    feature: str, file: str, draft: Draft, names: list[str], own_tags: list[str]
) -> Criterion:
    return Criterion(
        feature=feature,
        id=names[0],
        kind=draft.kind,
        file=draft.file or file,
        line=draft.line,
        text=draft.text,
        trigger=draft.clauses.trigger,
        result=draft.clauses.result,
        aliases=tuple(names[1:]),
        title=draft.title,
        story=draft.story.title if draft.story and draft.kind == "acceptance" else "",
        priority=draft.priority,
        examples=draft.examples,
        requirements=tuple(dict.fromkeys(tag for tag in draft.tags if tag not in own_tags)),
        named_tests=tuple(dict.fromkeys(draft.named_tests)),
        error_code=draft.error_code,
        open_question=draft.clauses.unanswered,
        deferred=draft.deferred,
    )
