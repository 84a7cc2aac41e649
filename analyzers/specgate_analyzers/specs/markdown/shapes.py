"""Whether a title or an item is a criterion itself, or only heads some."""

import re

from specgate_analyzers.core.settings import Kind
from specgate_analyzers.specs.clauses import split_clauses
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.fences import scenarios_in
from specgate_analyzers.specs.markdown.outline import is_bold_title
from specgate_analyzers.specs.markdown.runs import Run, runs_of
from specgate_analyzers.specs.marks import kind_of, leading_id
from specgate_analyzers.specs.vocabulary import MODAL, SCENARIO_TITLE, role_of, step_of

_MODAL = re.compile(rf"(?i)\b(?:{MODAL})\b")
_CAPITALISED_KEYWORD = re.compile(
    r"\b(?:Then|THEN|SHALL|Então|ENTÃO|Entonces|ENTONCES|Alors|ALORS|Dann|DANN)\b"
)


def is_formal(run: Run) -> bool:
    """In a form that only a criterion has. Prose says "when" and "must" too, in lower case."""
    text = "\n".join(each.text for part in run for each in part.walk())
    if not split_clauses(text).formal:
        return False
    if run[0].kind == "item" or leading_id(text) or any(step_of(each.text) for each in run[1:]):
        return True
    return step_of(text) is not None and _CAPITALISED_KEYWORD.search(text) is not None


def is_container(item: Block) -> bool:
    """A list item that only heads the criteria below it."""
    parts = [child for child in item.children if child.kind == "item"]
    if item.kind != "item" or not parts or SCENARIO_TITLE.match(item.text):
        return False
    if len(item.text) < 40 and role_of(item.text) and (item.text[-1] == ":" or is_bold_title(item)):
        return True
    if split_clauses(item.text).formal or step_of(item.text) or item.text.endswith("?"):
        return False
    runs = list(runs_of(item.children))
    if item.tick is None and any(map(stands_by_itself, runs)):
        return len(runs) > 1 or (len(runs[0]) == 1 and not step_of(runs[0][0].text))
    plain_bullet = item.tick is None and item.number is None and not leading_id(item.text)
    return plain_bullet and is_bold_title(item) and len(parts) > 1


def sub_rules(item: Block) -> dict[Block, None]:
    """The items with IDs under a rule that is a sentence itself, as FR-2a under FR-2."""
    if item.kind != "item" or not item.children or not _MODAL.search(item.text):
        return {}
    return {each: None for each in item.children if each.kind == "item" and leading_id(each.text)}


def stands_by_itself(run: Run) -> bool:
    """A criterion wherever it is, and no part of the one above it."""
    block = run[0]
    if block.kind in ("heading", "label"):
        named = SCENARIO_TITLE.match(block.text) or leading_id(block.text)
        return bool(named) or role_of(block.text) in ("acceptance", "edge")
    if block.kind not in ("item", "text"):
        return False
    return block.tick is not None or bool(leading_id(block.text)) or is_formal(run)


def titled_kind(block: Block, section: Kind | None) -> Kind | None:
    """The kind of the one criterion that a title and the text below it make, if they make one."""
    runs = list(runs_of(block.children))
    own = [run for run in runs if stands_by_itself(run)]
    steps = [run for run in own if step_of(run[0].text) and run[0].kind in ("item", "text")]
    sentences = [run for run in steps if len(run) == 1 and run[0].kind == "item"]
    fences = (run[0] for run in runs if run[0].kind == "fence")
    fenced = [draft for fence in fences for draft in scenarios_in(fence, "", expected=True)]
    if len(fenced) > 1 or any(draft.title or draft.written for draft in fenced):
        return None
    named = leading_id(block.text)
    customary = kind_of(named["id"]) if named else None
    if SCENARIO_TITLE.match(block.text):
        return "acceptance" if len(own) == len(steps) and len(sentences) < 2 else None
    if block.kind == "item" or len(own) > 1:
        return None
    if customary == "requirement":
        return None if own or fenced or section == "acceptance" else customary
    if own or fenced:
        is_one = fenced or (steps and (customary or not sentences))
        return (customary or "acceptance") if is_one else None
    if any(run[0].kind == "table" for run in runs):
        return None
    if named and customary:
        return customary if section or len(named["id"]) > 3 else None
    prose = bool(runs) and all(run[0].kind in ("text", "fence") for run in runs)
    if section == "edge":
        questions = sum(run[0].text.endswith("?") for run in runs)
        return section if block.text.endswith("?") or (prose and questions < 2) else None
    return section if prose and (named or block.text[:1].isdigit()) else None
