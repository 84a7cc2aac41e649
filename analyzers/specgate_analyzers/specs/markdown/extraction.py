"""Walks a document's outline and picks out its criteria."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from specgate_analyzers.places import Place
from specgate_analyzers.specs.clauses import split_clauses
from specgate_analyzers.specs.drafts import Draft, Reading, Story
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.fences import scenarios_in
from specgate_analyzers.specs.markdown.outline import Document, is_bold_title
from specgate_analyzers.specs.markdown.statements import draft_of, runs_of
from specgate_analyzers.specs.markdown.tables import table_drafts
from specgate_analyzers.specs.marks import kind_of, leading_id, says_deferred, unstrike
from specgate_analyzers.specs.model import Kind
from specgate_analyzers.specs.vocabulary import SCENARIO_TITLE, STORY, Role, role_of, step_of

_KINDS: dict[Role | None, Kind] = {
    "acceptance": "acceptance",
    "edge": "edge",
    "requirement": "requirement",
}
_PRIORITY = re.compile(r"(?<![\w-])P\d(?![\d-])")
_ABOUT_TESTS = re.compile(r"(?i)\btest(?:s| scenarios)\b")
_NUMBERED = re.compile(r"\W{0,4}(?:[^\W\d]{1,20} ){0,3}?[^\W\d]{0,20}(\d{1,3})(?![\d.]\d)")
_NOTHING = re.compile(r"(?i)\W*(none|n/?a|nenhum\w?|ningun\w?|aucune?|keine?)\b\W*(\w{1,12}\W*)?")
_NO_CRITERION = re.compile(
    rf"{_NOTHING.pattern}$|`?(?:[\w/]{{1,200}}\.py::)?teste?_\w+`?(?:$|:| [—–·(-])"
)
_ANSWERED = re.compile(r"(?i)\b(resol[vu]\w+|answer(ed)?:|decided|decision|closed)|~~|✅|→")


@dataclass(frozen=True)
class _Context:
    role: Role | None = None
    story: Story = field(default_factory=lambda: Story(""))
    groups: tuple[str, ...] = ()
    priority: str = ""
    deferred: bool = False
    of_tests: bool = False  # "Acceptance tests" are the criteria only where there are no others


def extract(document: Document, roles: Mapping[Block, Role] | None = None) -> Reading:
    """`roles` are those of sections, or of the whole file, that their titles do not tell."""
    walk = _Walk(document.file, roles or {})
    walk.blocks(document.root.children, _Context((roles or {}).get(document.root)))
    return walk.finished()


class _Walk:
    def __init__(self, file: str, roles: Mapping[Block, Role]) -> None:
        self._file, self._roles = file, roles
        self._reading = Reading()
        self._unannounced: list[Draft] = []  # found by their form or ID, under no telling heading
        self._promises: list[Block] = []

    def finished(self) -> Reading:
        reading, strays = self._reading, set(self._unannounced)
        announced = [draft for draft in reading.drafts if draft not in strays]
        defined = {draft.written for draft in announced}
        has_acceptance = any(draft.kind == "acceptance" for draft in announced)
        echoes = set()
        for draft in self._unannounced:
            if draft.written and draft.written in defined:
                echoes.add(draft)  # a later list that goes through the criteria again
            elif has_acceptance and draft.kind == "acceptance" and not kind_of(draft.written):
                draft.kind = "requirement"
            defined.add(draft.written)
        reading.drafts = [draft for draft in reading.drafts if draft not in echoes]
        reading.broken_promises = [self._place(block) for block in self._promises]
        return reading

    def blocks(self, blocks: Sequence[Block], context: _Context) -> None:
        for run in runs_of(blocks):
            block = run[0]
            if block.kind in ("heading", "label") or (len(run) == 1 and _is_container(block)):
                self._section(block, context)
            elif context.role == "questions":
                self._question(block)
            elif block.kind == "table":
                for draft in table_drafts(block, _KINDS.get(context.role)):
                    self._keep(draft, context, announced=context.role in _KINDS)
            elif block.kind == "fence":
                for draft in scenarios_in(block, self._file, context.role == "acceptance"):
                    self._keep(draft, context, announced=True)
            else:
                self._statement(run, context)

    def _section(self, block: Block, outer: _Context) -> None:
        title, struck = unstrike(block.text)
        context = replace(outer, deferred=outer.deferred or struck or _is_put_off(block))
        found = len(self._reading.drafts)
        story = STORY.match(title)
        titled_role = None if story else _role(block, outer)
        role = self._roles.get(block, titled_role)
        if role == "excluded":
            return
        if _is_criterion(block, outer, role):
            self._keep(draft_of(_kind_of_titled(block, outer), [block], True), context, True)
            return
        # A story in an unknown language may hold its criteria with no label between.
        only_a_label = titled_role or (role and block.level > 3)
        if not only_a_label and (story or not outer.story.named):
            context = self._under_story(title, story, context)
        if role:
            context = replace(context, role=role, of_tests=_ABOUT_TESTS.search(title) is not None)
        if (own := leading_id(title)) and not own["id"][0].isdigit() and not story:
            context = replace(context, groups=(*context.groups, own["id"]))
            if kind_of(own["id"]) == "acceptance":
                context = replace(context, role="acceptance")
        promised = len(self._promises)
        self.blocks(block.children, context)
        empty = len(self._reading.drafts) == found and len(self._promises) == promised
        if role in ("acceptance", "edge") and empty and not (context.deferred or context.of_tests):
            said = " ".join(each.text for each in block.children)
            if not _NOTHING.match(said):
                self._promises.append(block)

    def _under_story(self, title: str, named: re.Match[str] | None, context: _Context) -> _Context:
        priority = _PRIORITY.search(title)
        context = replace(context, priority=priority[0] if priority else context.priority)
        numbered = _NUMBERED.match(title)
        written = (named["number"] or "") if named else numbered[1] if numbered else ""
        story = Story(title, written, context.priority, named is not None)
        if named:
            self._reading.stories.append(story)
        role = None if named and context.role in ("requirement", "aside") else context.role
        return replace(context, story=story, role=role)

    def _statement(self, run: list[Block], context: _Context) -> None:
        block, kind = run[0], _KINDS.get(context.role)
        draft = draft_of(kind or "acceptance", run)
        if not re.search(r"\w", draft.text) or _NO_CRITERION.match(draft.text):
            return
        customary = kind_of(draft.written)
        scenario = draft.clauses.formal and bool(draft.clauses.trigger)
        if kind:
            asks = kind == "edge" and "?" in draft.text
            titled = kind == "edge" and draft.title
            if block.kind == "item" or draft.written or scenario or asks or titled:
                draft.kind = customary if customary and len(draft.written) > 3 else kind
                self._keep(draft, context, announced=True)
        elif customary and not re.fullmatch(r"[A-Z]\d+|R-\d+|CA-\d{3}", draft.written):
            self._keep(replace(draft, kind=customary), context, announced=False)
        elif context.role != "aside" and _stands_alone(run, draft):
            self._keep(
                draft,
                context,
                announced=context.story.named or bool(SCENARIO_TITLE.match(block.text)),
            )
        elif draft.written and re.search(r"\b(SHALL|MUST|DEVE)\b", draft.text):
            self._keep(replace(draft, kind="requirement"), context, announced=False)
        elif block.children:
            self.blocks(block.children, context)

    def _keep(self, draft: Draft, context: _Context, announced: bool) -> None:
        if context.role == "edge" and draft.kind == "acceptance":
            draft.kind = "edge"
        draft.story, draft.groups = context.story, context.groups
        draft.priority = draft.priority or context.priority
        draft.deferred = draft.deferred or context.deferred
        self._reading.drafts.append(draft)
        if not announced or (context.of_tests and not context.story.named):
            self._unannounced.append(draft)

    def _question(self, block: Block) -> None:
        text = " ".join(each.text for each in block.walk())
        asks = block.tick is False or text.rstrip(") ").endswith(("?", "？"))
        if (
            block.kind in ("item", "text")
            and asks
            and not block.tick
            and not _ANSWERED.search(text)
        ):
            self._reading.questions.append(self._place(block))

    def _place(self, block: Block) -> Place:
        return Place(self._file, block.line, block.text)


def _role(block: Block, outer: _Context) -> Role | None:
    if SCENARIO_TITLE.match(block.text):
        return None
    role = role_of(block.text)
    if block.level == 1 and role not in ("acceptance", "edge"):
        return None  # the document's title names its feature, such as "Notes"
    # "Security requirements" inside a list of acceptance criteria only groups them.
    return None if role == "requirement" and outer.role == "acceptance" else role


def _is_put_off(block: Block) -> bool:
    statuses = (e.text for e in block.children[:3] if e.text.lower().startswith("status:"))
    return block.level != 1 and any(map(says_deferred, (block.text, *statuses)))


def _is_container(item: Block) -> bool:
    """A list item that only heads the criteria below it."""
    parts = [child for child in item.children if child.kind == "item"]
    if item.kind != "item" or not parts or SCENARIO_TITLE.match(item.text):
        return False
    if len(item.text) < 40 and role_of(item.text) and (item.text[-1] == ":" or is_bold_title(item)):
        return True
    if split_clauses(item.text).formal or step_of(item.text):
        return False
    runs = list(runs_of(item.children))
    if any(map(_is_own_criterion, runs)):
        return len(runs) > 1 or len(runs[0]) == 1
    return is_bold_title(item) and item.tick is None and not leading_id(item.text)


def _is_own_criterion(run: list[Block]) -> bool:
    block = run[0]
    if block.kind in ("heading", "label"):
        named = SCENARIO_TITLE.match(block.text) or leading_id(block.text)
        return bool(named) or role_of(block.text) in ("acceptance", "edge")
    if block.kind not in ("item", "text"):
        return False
    if block.tick is not None or leading_id(block.text):
        return True
    return split_clauses("\n".join(each.text for part in run for each in part.walk())).formal


def _is_criterion(block: Block, outer: _Context, role: Role | None) -> bool:
    """Whether a title and the text below it are one criterion, and not a list of them."""
    if role or block.level == 1 or STORY.match(block.text) or outer.role == "questions":
        return False
    scenario = SCENARIO_TITLE.match(block.text)
    if block.kind == "item" and not scenario:
        return False
    runs = list(runs_of(block.children))
    own = [run for run in runs if _is_own_criterion(run)]
    steps = [run for run in own if step_of(run[0].text) and run[0].kind in ("item", "text")]
    whole = [run for run in steps if len(run) == 1 and run[0].kind == "item"]
    has_data = any(run[0].kind == "fence" and "Scenario" in run[0].raw for run in runs)
    if scenario:
        return len(own) == len(steps) and len(whole) < 2 and not has_data
    if len(own) > 1 or has_data:
        return False
    named = leading_id(block.text)
    customary = kind_of(named["id"]) if named else None
    if customary == "requirement":
        return not own and outer.role != "acceptance"
    if own:
        return bool(steps) and (not whole or customary is not None)
    if any(run[0].kind == "table" for run in runs):
        return False
    if customary:
        return outer.role in _KINDS or len(named["id"] if named else "") > 3
    prose = bool(runs) and all(run[0].kind in ("text", "fence") for run in runs)
    numbered = named is not None or re.match(r"\d", block.text) is not None
    return outer.role in _KINDS and prose and (numbered or outer.role == "edge")


def _kind_of_titled(block: Block, outer: _Context) -> Kind:
    named = leading_id(block.text)
    customary = kind_of(named["id"]) if named else None
    has_steps = any(step_of(each.text) == "then" for each in block.walk())
    if customary or SCENARIO_TITLE.match(block.text) or has_steps:
        return customary or "acceptance"
    return _KINDS.get(outer.role, "acceptance")


def _stands_alone(run: list[Block], draft: Draft) -> bool:
    """In a form that only a criterion has. A paragraph needs the steps of a scenario."""
    if not draft.clauses.formal:
        return False
    if run[0].kind == "item" or draft.written or len(run) > 1:
        return True
    return step_of(draft.text) is not None and re.search(r"Then|THEN|SHALL", draft.text) is not None
