"""Scenarios in a fenced block."""

import re
from collections.abc import Iterator
from contextlib import suppress

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.specs.drafts import Draft
from specgate_analyzers.specs.gherkin_text import read_gherkin
from specgate_analyzers.specs.markdown.blocks import Block, text_blocks
from specgate_analyzers.specs.markdown.runs import runs_of
from specgate_analyzers.specs.markdown.statements import draft_of
from specgate_analyzers.specs.vocabulary import SCENARIO_TITLE, step_of

GHERKIN = frozenset({"gherkin", "feature", "cucumber"})
_UNNAMED = frozenset({"", "text", "txt", "plain", "plaintext"})
_COMMENT = re.compile(r"(?m)^[ \t]*#.*")


def scenarios_in(fence: Block, file: str, expected: bool) -> Iterator[Draft]:
    """A fence of no language counts only where criteria are `expected`."""
    if fence.text not in GHERKIN and not (expected and fence.text in _UNNAMED):
        return
    if re.match(r"\s*# ?language ?:", fence.raw):
        with suppress(InputError):
            yield from read_gherkin(fence.raw, file, fence.line).drafts
            return
    # These are seldom valid Gherkin: they lack `Feature:`, and wrap their steps.
    lines = text_blocks(_COMMENT.sub("", fence.raw), fence.line + 1)
    for run in runs_of(lines):
        opens = SCENARIO_TITLE.match(run[0].text)
        draft = draft_of("acceptance", run)
        if opens or (draft.clauses.formal and (draft.written or step_of(run[0].text))):
            yield draft
