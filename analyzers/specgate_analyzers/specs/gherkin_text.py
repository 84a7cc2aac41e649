"""Gherkin in any of its languages, through Cucumber's own parser."""

import re
from collections.abc import Iterator
from typing import Any

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.specs.clauses import Clauses
from specgate_analyzers.specs.drafts import Draft, Reading, Story
from specgate_analyzers.specs.marks import (
    cut_trailing_ids,
    is_placeholder,
    leading_id,
    says_deferred,
)

Node = dict[str, Any]


def read_gherkin(text: str, file: str, lines_above: int = 0) -> Reading:
    reading = Reading()
    if feature := _parse(text, file).get("feature"):
        for draft in _scenarios(feature, [], []):
            draft.line += lines_above
            reading.drafts.append(draft)
    return reading


def bare_title(name: str) -> str:
    """A scenario's name without the IDs before and after it."""
    return _split_name(name)[1]


def _split_name(name: str) -> tuple[str, str, list[str]]:
    named = leading_id(name)
    title, cited = cut_trailing_ids(name[named.end() if named else 0 :])
    return named["id"] if named else "", title, cited


def _parse(text: str, file: str) -> Node:
    from gherkin.errors import ParserError
    from gherkin.parser import Parser
    from gherkin.token_matcher import TokenMatcher

    try:
        # The last line end keeps older parsers from taking the text for a path.
        return dict(Parser().parse(f"{text}\n", TokenMatcher(_language(text))))
    except ParserError as error:
        first = getattr(error, "errors", [error])[0]
        line = getattr(first, "location", {}).get("line")
        got = re.search(r", got (.{1,80})", str(first))
        cause = f"{got[1]} cannot stand here" if got else str(first).partition(": ")[2]
        raise InputError(f"is not valid Gherkin: {cause}", file, line) from error


def _language(text: str) -> str:
    """Projects often set their language in the runner, so the first keyword has to tell it."""
    from gherkin.dialect import DIALECTS

    opening = re.search(r"(?m)^[ \t]{0,40}([^\s#@:][^:\n]{0,40}):", text)
    word = opening[1] if opening else ""
    fitting = (code for code in ("en", *DIALECTS) if word in DIALECTS[code]["feature"])
    return next(fitting, "en")


def _scenarios(parent: Node, background: list[Node], tags: list[str]) -> Iterator[Draft]:
    tags = tags + _tags(parent)
    story = Story(parent["name"])
    for child in parent["children"]:
        if "background" in child:
            background = background + child["background"]["steps"]
        elif "rule" in child:
            yield from _scenarios(child["rule"], background, tags)
        else:
            draft = _draft(child["scenario"], background, tags)
            draft.story = story
            yield draft


def _draft(scenario: Node, background: list[Node], inherited: list[str]) -> Draft:
    tables = [table for table in scenario["examples"] if not _defers(_tags(table))]
    own = _tags(scenario) + [
        tag for table in tables or scenario["examples"] for tag in _tags(table)
    ]
    tags = own + inherited
    written, title, cited = _split_name(scenario["name"])
    steps = " ".join(step["keyword"] + _step_text(step) for step in scenario["steps"])
    marks = "".join(" [security]" for tag in tags if tag.lower() == "security")
    examples = tuple(_examples(tables or scenario["examples"]))
    return Draft(
        kind="acceptance",
        line=scenario["location"]["line"],
        text=": ".join(filter(None, [title, steps])) + marks,
        clauses=_clauses(background, scenario["steps"], title),
        written=written,
        tags=cited + [tag for tag in own if _is_id(tag)],
        groups=tuple(tag for tag in inherited if _is_id(tag)),
        title=title,
        scenario=True,
        priority=min(_priorities(own), default="") or next(iter(_priorities(inherited)), ""),
        examples=examples,
        deferred=says_deferred(title) or _defers(tags),
        placeholder=not examples and is_placeholder(steps),
    )


def _clauses(background: list[Node], steps: list[Node], title: str) -> Clauses:
    trigger, result = [_step_text(step) for step in background], list[str]()
    part = trigger
    for step in steps:
        if step["keywordType"] in ("Context", "Action", "Outcome"):
            part = result if step["keywordType"] == "Outcome" else trigger
        part.append(_step_text(step))
    return Clauses("\n".join(trigger), "\n".join(result) or title, formal=True)


def _step_text(step: Node) -> str:
    parts = [step["text"]]
    if content := step.get("docString", {}).get("content"):
        parts.append(f"`{' '.join(content.replace('`', '').split())}`")
    parts += [" | ".join(_cells(row)) + ";" for row in step.get("dataTable", {}).get("rows", ())]
    return " ".join(parts)


def _priorities(tags: list[str]) -> list[str]:
    return [tag.upper() for tag in tags if re.fullmatch(r"[Pp]\d", tag)]


def _defers(tags: list[str]) -> bool:
    return any(says_deferred(f"[{tag}]") for tag in tags)


def _examples(tables: list[Node]) -> Iterator[tuple[tuple[str, str], ...]]:
    for table in tables:
        for row in table["tableBody"]:
            yield tuple(zip(_cells(table["tableHeader"]), _cells(row), strict=True))


def _cells(row: Node) -> list[str]:
    return [cell["value"] for cell in row["cells"]]


def _tags(node: Node) -> list[str]:
    return [tag["name"].lstrip("@") for tag in node["tags"]]


def _is_id(tag: str) -> bool:
    found = leading_id(tag)
    return found is not None and found["id"] == tag
