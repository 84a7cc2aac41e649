"""Finds the faults in an answer: TOML or JSON, with or without prose and fences round it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any

from specgate_analyzers.core.toml import tomllib

LARGEST_ANSWER = 5 * 2**20
_HEADER = re.compile(r"(?m)^[ \t]*\[\[[ \t]*faults?[ \t]*\]\]")
_JSON_START = re.compile(r'\{\s*"')
_POSITION = re.compile(r" \(at line (\d+), column \d+\)")
_MOST_JSON_TRIES = 200


@dataclass(frozen=True)
class AnswerEntry:
    """One fault as it was answered, or why it could not be read."""

    line: int
    table: dict[str, Any] = field(default_factory=dict)
    problem: str = ""


def entries_in(answer: str) -> list[AnswerEntry]:
    """Each entry is read by itself, so that a damaged one costs no other."""
    answer = answer.replace("\r\n", "\n")
    starts = [header.start() for header in _HEADER.finditer(answer)]
    if not starts:
        return list(_json_entries(answer))
    entries = []
    line = answer.count("\n", 0, starts[0]) + 1
    for start, end in zip(starts, [*starts[1:], len(answer)], strict=True):
        entries.append(_toml_entry(answer[start:end], line))
        line += answer.count("\n", start, end)
    return entries


def _toml_entry(text: str, line: int) -> AnswerEntry:
    if text[0] in " \t":
        text = dedent(text)
    text = re.sub(r"\[\[[ \t]*faults\b", "[[fault", text)
    try:
        return AnswerEntry(line, tomllib.loads(text)["fault"][0])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        problem = _POSITION.sub("", str(error))
        lines, position = text.split("\n"), _POSITION.search(str(error))
    if position is None:
        return AnswerEntry(line, problem=f"it is not TOML: {problem}")
    # What follows a whole entry is a closing fence, or prose.
    number = int(position[1])
    if not re.match(r"\s*(name|criterion|breaks|why|edits|file|old|new)\s*=", lines[number - 1]):
        with suppress(tomllib.TOMLDecodeError, KeyError):
            return AnswerEntry(line, tomllib.loads("\n".join(lines[: number - 1]))["fault"][0])
    return AnswerEntry(
        line + number - 1, problem=f"it is not TOML: {problem}: {lines[number - 1][:80]}"
    )


def _json_entries(answer: str) -> Iterator[AnswerEntry]:
    position = failures = 0
    while failures < _MOST_JSON_TRIES and (found := _JSON_START.search(answer, position)):
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(answer, found.start())
        except (ValueError, RecursionError):
            position, failures = found.end(), failures + 1
        else:
            yield from _faults_in(value, answer.count("\n", 0, found.start()) + 1)


def _faults_in(value: object, line: int) -> Iterator[AnswerEntry]:
    if isinstance(value, dict) and ("edits" in value or "breaks" in value):
        yield AnswerEntry(line, value)
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _faults_in(part, line)
    elif isinstance(value, str) and _HEADER.search(value):  # a command's JSON envelope
        yield from entries_in(value)
