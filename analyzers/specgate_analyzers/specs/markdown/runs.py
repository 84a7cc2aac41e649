"""Joins sibling lines that are the steps of one scenario."""

import re
from collections.abc import Iterator, Sequence

from specgate_analyzers.specs.clauses import split_clauses
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.marks import leading_id
from specgate_analyzers.specs.vocabulary import SCENARIO_TITLE, STEP, step_of

EXAMPLES = re.compile(r"(?i)(?:examples|exemplos|ejemplos|exemples|beispiele) ?:")

Run = list[Block]


def runs_of(blocks: Sequence[Block]) -> Iterator[Run]:
    """A block that is no step is a run by itself."""
    run: Run = []
    reached = ""  # the last of "title", "given", "when" and "then" in the run
    for block in blocks:
        is_line = block.kind in ("text", "item")
        step = step_of(block.text) if is_line else None
        if reached and (_takes_step(run, reached, block) if step else _takes_data(run, block)):
            run.append(block)
        else:
            if run:
                yield run
            run, reached = [block], _opening(block) if is_line else ""
        if step and step != "more":
            reached = "then" if _is_whole(block) else step
    if run:
        yield run


def _is_whole(block: Block) -> bool:
    return split_clauses("\n".join(each.text for each in block.walk())).formal


def _opening(block: Block) -> str:
    found = leading_id(block.text)
    if not (found or SCENARIO_TITLE.match(block.text)) or block.children:
        return ""
    step = step_of(block.text[found.end() :]) if found else None
    return "then" if _is_whole(block) else step or "title"


def _takes_step(run: Run, reached: str, block: Block) -> bool:
    step, titled = step_of(block.text), SCENARIO_TITLE.match(run[0].text) is not None
    if step in ("then", "more"):
        return block.number is None or not _is_whole(block)
    if titled or (step == "when" and reached == "given"):
        return True
    return reached == "title" and not _is_whole(block)


def _takes_data(run: Run, block: Block) -> bool:
    """The list, table or fence that a step announces."""
    last = run[-1]
    if block.kind == "item":
        announced = last.kind == "text" and (
            last.text.endswith((":", "：")) or STEP.fullmatch(last.text)
        )
        goes_on = len(run) > 1 and last.kind == "item" and not step_of(last.text)
        return bool(announced or goes_on) and not leading_id(block.text)
    if block.kind == "text":
        return bool(EXAMPLES.match(block.text)) or block.text.startswith("|")
    return block.kind in ("table", "fence") and last.text.endswith((":", "："))
