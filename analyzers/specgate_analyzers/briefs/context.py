"""What stands round a criterion in its spec: its parent requirement and its siblings."""

import re
from textwrap import shorten

from specgate_analyzers.specs.model import Criterion, Feature

_LONGEST_PARENT = 2500
_LONGEST_SIBLING = 200
_MOST_SIBLINGS = 20


def parent_of(criterion: Criterion, feature: Feature, spec_text: str) -> str:
    """The text from the heading of its story down to the story's first criterion."""
    lines = spec_text.split("\n")
    end = min(each.line for each in _family(criterion, feature)) - 1
    story = _words(criterion.story)
    titled = [n for n in range(min(end, len(lines))) if story and story in _words(lines[n])]
    headings = [n for n in range(min(end, len(lines))) if lines[n].startswith("#")]
    start = max(set(titled).intersection(headings) or titled or headings or [0])
    parts = ["\n".join(lines[start:end]).strip()[:_LONGEST_PARENT]]
    for each in feature.criteria:
        if each is not criterion and each.id in criterion.requirements:
            parts.append(f"{each.id}: {each.text}")
    return "\n\n".join(filter(None, parts))


def siblings_of(criterion: Criterion, feature: Feature) -> tuple[str, ...]:
    others = [each for each in _family(criterion, feature) if each.id != criterion.id]
    others.sort(key=lambda each: abs(each.line - criterion.line))
    nearest = sorted(others[:_MOST_SIBLINGS], key=lambda each: each.line)
    return tuple(shorten(each.title or each.text, _LONGEST_SIBLING) for each in nearest)


def _family(criterion: Criterion, feature: Feature) -> list[Criterion]:
    same = (criterion.file, criterion.story, criterion.kind)
    return [each for each in feature.criteria if (each.file, each.story, each.kind) == same]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
