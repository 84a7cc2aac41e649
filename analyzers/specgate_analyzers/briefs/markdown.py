"""Briefs as Markdown. All text of the spec and the code stands in fences, and stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from specgate_analyzers.briefs.model import Brief, Excerpt
from specgate_analyzers.briefs.task import ANSWER_FORMAT, TASK
from specgate_analyzers.faults.writing import format_faults

_LONGEST_LIST = 1000
_STATES = {
    "caught": "The tests catch this one",
    "survived": "The tests miss this one",
    "broke-setup": "This one only breaks an import or a fixture; reuse its name to replace it",
    "stale": "This one no longer applies; reuse its name to replace it",
    "unmeasured": "This one was not run",
}


def prompt_for(briefs: Iterable[Brief]) -> str:
    parts = ["# Write faults", TASK, ANSWER_FORMAT, *map(brief_as_markdown, briefs)]
    return "\n\n".join(parts) + "\n"


def brief_as_markdown(brief: Brief) -> str:
    return "\n\n".join(_blocks(brief))


def marked_code(excerpt: Excerpt) -> str:
    rows, expected = [], 1
    for line in excerpt.lines:
        if line.number != expected:
            rows.append(f"⋮ line {line.number}")
        rows.append(f"{'>' if line.run else ' '} {line.text}".rstrip())
        expected = line.number + 1
    return "\n".join(rows)


def fenced(text: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}\n{text}\n{fence}"


def _blocks(brief: Brief) -> Iterator[str]:
    criterion = brief.criterion
    yield f"## Criterion {_code(criterion.key)}"
    examples = [", ".join(f"{name} = {cell}" for name, cell in row) for row in criterion.examples]
    yield fenced("\n".join(filter(None, (criterion.title, criterion.text, *examples))))
    yield "### Its promises"
    yield fenced("\n".join(f"{n}. {text}" for n, text in enumerate(brief.promises, 1)))
    if brief.parent:
        yield from ("### The requirement that it belongs to", fenced(brief.parent))
    if brief.siblings:
        yield "### Its siblings, which get faults of their own"
        yield fenced("\n".join(f"- {each}" for each in brief.siblings))
    yield "### The code"
    if not any(line.run for excerpt in brief.code for line in excerpt.lines):
        yield "No test of it is known to run any code, so this was chosen by the criterion's words."
    elif brief.not_run:
        yield f"Its tests do not run {_listed(brief.not_run)}."
    yield from _files(brief.code)
    if brief.tests:
        yield from ("### Its tests", "Write faults that these would miss.", *_files(brief.tests))
    if brief.written:
        yield "### Faults already written"
    for fault, challenge in brief.written:
        note = f" ({_code(challenge.note)})" if challenge.note else ""
        yield from (f"{_STATES[challenge.state]}{note}:", fenced(format_faults([fault]).strip()))
    if brief.cut:
        yield f"### Cut for size\n\n{_listed(brief.cut)}."


def _files(excerpts: Sequence[Excerpt]) -> Iterator[str]:
    for excerpt in excerpts:
        yield f"#### {_code(excerpt.file)}"
        yield fenced(marked_code(excerpt))


def _listed(labels: Sequence[str]) -> str:
    text = ""
    for position, label in enumerate(labels):
        if len(text) + len(label) > _LONGEST_LIST:
            return f"{text}and {len(labels) - position} more"
        text += f"{_code(label)}, "
    return text.removesuffix(", ")


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
