"""Walks a document's outline and picks out its criteria."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import Kind
from specgate_analyzers.specs.drafts import Draft, Reading, Story
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.fences import GHERKIN, scenarios_in
from specgate_analyzers.specs.markdown.occurrences import (
    Occurrence,
    demote_doubtful,
    without_repeats,
)
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.markdown.runs import Run, runs_of
from specgate_analyzers.specs.markdown.shapes import (
    is_container,
    is_formal,
    stands_by_itself,
    sub_rules,
    titled_kind,
)
from specgate_analyzers.specs.markdown.statements import draft_of
from specgate_analyzers.specs.markdown.tables import table_drafts
from specgate_analyzers.specs.marks import (
    kind_of,
    leading_id,
    says_deferred,
    says_no_edge_cases,
    unstrike,
)
from specgate_analyzers.specs.vocabulary import BINDING, SCENARIO_TITLE, STORY, Role, role_of

_KINDS: dict[Role | None, Kind] = {
    "acceptance": "acceptance",
    "edge": "edge",
    "requirement": "requirement",
}
_PRIORITY = re.compile(r"(?<![\w-])P\d(?![\d-])")
_ABOUT_TESTS = re.compile(r"(?i)(?<!& )(?<!and )\btest(?:e?s|ing| scenarios| plan| strategy)\b")
# Titles of asides that may as well name a part of the product.
_MAY_BE_TOPIC = re.compile(r"(?i)[\W\d]*(?:tasks|status|files|priority|verification|approvals?)$")
_NUMBERED = re.compile(r"\W{0,4}(?:[^\W\d]{1,20} ){0,3}?[^\W\d]{0,20}(\d{1,3})(?![\d.]\d)")
_NOTHING = re.compile(r"(?i)\W{0,9}(?:none|n/?a|nenhum\w?|ningun\w?|aucune?|keine?)\b")
_NO_CRITERION = re.compile(
    rf"{_NOTHING.pattern}\W{{0,9}}(?:\w{{1,12}}\W?)?$|\W*$|As [^,]{{1,60}}, I (?:want|would like)"
    r"|`?(?:[\w/]{1,200}\.py::)?teste?_\w{1,200}`?(?:$|:| [—–·(-])"
)
# Outside a section of criteria, IDs such as these number risks, milestones and the like.
_MANY_USES = re.compile(r"[A-Z]-?\d+|CA-\d{3}")
_ANSWERED = re.compile(r"(?i)\b(resol[vu]\w+|answer(ed)?:|decided|decision|closed)|~~|✅|→")
_LAST_RESORT = re.compile(r"(?i)[\W\d]*(?:success criteria|definition of done|done when)")


@dataclass(frozen=True)
class _Context:
    role: Role | None = None
    story: Story = field(default_factory=lambda: Story(""))
    groups: tuple[str, ...] = ()
    priority: str = ""
    deferred: bool = False
    unknown_label: bool = False  # the nearest title is a label whose meaning we do not know
    of_tests: bool = False  # a test plan holds the criteria only where there are no others


def extract(document: Document, roles: Mapping[Block, Role] | None = None) -> Reading:
    """`roles` are those of sections, or of the whole file, that their titles do not tell."""
    walk = _Walk(document.file, roles or {})
    walk.blocks(document.root.children, _Context((roles or {}).get(document.root)))
    demote_doubtful(walk.occurrences)
    walk.reading.drafts = without_repeats(walk.occurrences) or walk.last_resort
    return walk.reading


class _Walk:
    def __init__(self, file: str, roles: Mapping[Block, Role]) -> None:
        self._file, self._roles = file, roles
        self.reading = Reading()
        self.occurrences: list[Occurrence] = []
        self.last_resort: list[Draft] = []  # requirements, if the spec has nothing better

    def blocks(self, blocks: Sequence[Block], context: _Context) -> None:
        for run in runs_of(blocks):
            block = run[0]
            if len(run) == 1 and (parts := sub_rules(block)):
                own = [each for each in block.children if each not in parts]
                self._statement([replace(block, children=own)], context)
                self.blocks(list(parts), context)
            elif block.kind in ("heading", "label") or (len(run) == 1 and is_container(block)):
                self._section(block, context)
            elif context.role == "questions":
                self._question(block)
            elif block.kind == "table":
                for draft in table_drafts(block, _KINDS.get(context.role)):
                    self._keep(draft, block, context, announced=context.role in _KINDS)
            elif block.kind == "fence":
                announced = not self._may_be_example(block, context)
                for draft in scenarios_in(block, self._file, context.role == "acceptance"):
                    self._keep(draft, block, context, announced)
            else:
                self._statement(run, context)

    def _section(self, block: Block, outer: _Context) -> None:
        title, struck = unstrike(block.text)
        context = replace(outer, deferred=outer.deferred or struck or _is_put_off(block))
        story = STORY.match(title)
        titled_role = None if story else _role(block, outer)
        role = self._roles.get(block, titled_role)
        if role == "excluded":
            return
        may_be_one = not (role or story or block.level == 1 or outer.role == "questions")
        if kind := may_be_one and titled_kind(block, _KINDS.get(outer.role)):
            announced = not self._may_be_example(block, context)
            self._keep(draft_of(kind, [block], titled=True), block, context, announced)
            return
        # A story in an unknown language may hold its criteria with no label between.
        only_a_label = titled_role or (role and block.level > 3)
        if not only_a_label and (story or not outer.story.named):
            context = self._under_story(title, story, context)
        unknown_label = block.kind == "label" and not (role or story)
        context = replace(context, role=role or context.role, unknown_label=unknown_label)
        if not story:
            context = _under_title(block, role, context)
        if _LAST_RESORT.match(title):
            items = (each for each in block.children if each.kind == "item")
            self.last_resort += (draft_of("requirement", [each]) for each in items)
        self._section_body(block, role, context)

    def _section_body(self, section: Block, role: Role | None, context: _Context) -> None:
        children = section.children
        says_none = any(_NOTHING.match(each.text) for each in children[:1])
        if role == "edge" and children and says_no_edge_cases(children[0].text):
            # A fence after such a remark shows what an edge case would look like.
            children, says_none = _without_fences([*children[0].children, *children[1:]]), True
        empty_headings = self.reading.empty_headings
        before = len(self.occurrences), len(empty_headings)
        self.blocks(children, context)
        announces = role in ("acceptance", "edge") and not (context.deferred or context.of_tests)
        if announces and not says_none and before == (len(self.occurrences), len(empty_headings)):
            empty_headings.append(self._place(section))

    def _under_story(self, title: str, named: re.Match[str] | None, context: _Context) -> _Context:
        priority = _PRIORITY.search(title)
        context = replace(context, priority=priority[0] if priority else context.priority)
        numbered = _NUMBERED.match(title)
        if named is None:
            return replace(context, story=Story(title, numbered[1] if numbered else ""))
        story = Story(title, named["number"] or "", named=True)
        self.reading.stories.append(story)
        role = None if context.role in ("requirement", "aside") else context.role
        return replace(context, story=story, role=role, of_tests=False)

    def _may_be_example(self, block: Block, context: _Context) -> bool:
        """A fence that is not Gherkin, with its lead-in, after a story's list of criteria."""
        lead_in = block.kind == "label" and block.raw.endswith(":") and len(block.children) == 1
        fence = block.children[0] if lead_in else block
        listed = (each.draft.story for each in self.occurrences[-1:] if each.block.kind == "item")
        return fence.kind == "fence" and fence.text not in GHERKIN and context.story in listed

    def _statement(self, run: Run, context: _Context) -> None:
        block, kind = run[0], _KINDS.get(context.role)
        draft = draft_of(kind or "acceptance", run)
        customary = kind_of(draft.written)
        if _NO_CRITERION.match(draft.text):
            return
        if kind:
            asks = kind == "edge" and (draft.title or "?" in draft.text)
            binding = BINDING.search(draft.text)
            scenario = draft.clauses.formal and (draft.clauses.trigger or binding)
            if block.kind == "item" or draft.written or scenario or asks:
                draft.kind = customary if customary and len(draft.written) > 3 else kind
                self._keep(draft, block, context)
        elif customary and not _MANY_USES.fullmatch(draft.written):
            self._keep(replace(draft, kind=customary), block, context, announced=False)
        elif is_formal(run) and (context.role != "aside" or draft.clauses.trigger):
            in_story = context.story.named and context.role != "aside"
            self._keep(draft, block, context, announced=in_story or draft.scenario)
        elif draft.written and BINDING.search(draft.text) and context.role is None:
            self._keep(replace(draft, kind="requirement"), block, context, announced=False)
        elif BINDING.search(block.text) and context.role is None and not block.children:
            self.last_resort.append(replace(draft, kind="requirement"))
        else:
            self.blocks(block.children, context)

    def _keep(self, draft: Draft, block: Block, context: _Context, announced: bool = True) -> None:
        if context.role == "edge" and draft.kind == "acceptance":
            draft.kind = "edge"
        draft.story, draft.groups = context.story, context.groups
        draft.priority = draft.priority or context.priority
        draft.deferred = draft.deferred or context.deferred
        announced = announced and not context.of_tests
        self.occurrences.append(Occurrence(draft, block, announced, context.unknown_label))

    def _question(self, block: Block) -> None:
        text = " ".join(each.text for each in block.walk())
        asks = block.tick is False or text.rstrip(") ").endswith(("?", "？"))
        answered = block.tick or _ANSWERED.search(text)
        if block.kind in ("item", "text") and asks and not answered:
            self.reading.questions.append(self._place(block))

    def _place(self, block: Block) -> Place:
        return Place(self._file, block.line, block.text)


def _role(block: Block, outer: _Context) -> Role | None:
    role = None if SCENARIO_TITLE.match(block.text) else role_of(block.text)
    if block.level == 1:
        # The document's title names its feature, which may be "Notes".
        return role if role in ("acceptance", "edge") else None
    if outer.of_tests and role == "edge" and block.kind != "heading":
        return "aside"
    if outer.role != "acceptance":
        return role
    if role == "aside" and block.kind == "heading":
        own = (run for run in runs_of(block.children) if run[0].tick is None)
        if any(map(stands_by_itself, own)):
            return None
        return "requirement" if _MAY_BE_TOPIC.match(block.text) else role
    # "Security requirements" inside a list of acceptance criteria only groups them.
    return None if role == "requirement" else role


def _under_title(block: Block, role: Role | None, context: _Context) -> _Context:
    if role in ("acceptance", "edge") and block.kind == "heading":
        context = replace(context, of_tests=False)
    in_story = context.story.named and role == "acceptance"
    if role and block.level > 1 and _ABOUT_TESTS.search(block.text) and not in_story:
        context = replace(context, of_tests=True)
    if (own := leading_id(block.text)) and not own["id"][0].isdigit():
        context = replace(context, groups=(*context.groups, own["id"]))
        if kind_of(own["id"]) == "acceptance":
            context = replace(context, role="acceptance")
    return context


def _without_fences(blocks: Sequence[Block]) -> list[Block]:
    """Below a further heading, a fence is no longer the remark's example."""
    return [
        block
        if block.kind == "heading"
        else replace(block, children=_without_fences(block.children))
        for block in blocks
        if block.kind != "fence"
    ]


def _is_put_off(block: Block) -> bool:
    statuses = (e.text for e in block.children[:3] if e.text.lower().startswith("status:"))
    return block.level != 1 and any(map(says_deferred, (block.text, *statuses)))
