"""A mutant's patch, cut down to the lines that a reader needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent

from pytest_specgate.reports.wording import visible
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import count, shorten
from specgate_analyzers.mutants.model import MutantResult

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_LINES_SHOWN = 6  # of each side of a change
_WIDTH = 200


@dataclass(frozen=True)
class _ChangedLines:
    """Adjacent lines that a patch takes out and puts in."""

    place: Place
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)


def small_diff(result: MutantResult) -> list[str]:
    """The changed lines, each after its - or +. Of several changes, each follows its @ place."""
    changes = list(_changes(result.patch))
    lines = []
    for change in changes:
        if len(changes) > 1:
            lines.append(visible(f"@ {change.place}"))
        lines += _signed_lines(change)
    return lines


def _changes(patch: str) -> Iterator[_ChangedLines]:
    rows = iter(patch.replace("\r\n", "\n").split("\n"))
    file = ""
    for row in rows:
        if row.startswith("--- "):
            file = row[4:].rstrip("\t").strip('"').removeprefix("a/")
        elif hunk := _HUNK.match(row):
            line, old_count, new_count = map(int, hunk.groups("1"))
            yield from _changes_of_hunk(rows, Place(file, line), old_count, new_count)


def _changes_of_hunk(
    rows: Iterator[str], start: Place, old_count: int, new_count: int
) -> list[_ChangedLines]:
    """Its rows are counted, since a removed `-- comment` of SQL looks like a file's header."""
    changes: list[_ChangedLines] = []
    old_seen = new_seen = 0
    in_change = False
    while old_seen < old_count or new_seen < new_count:
        row = next(rows, " ")
        sign, text = row[:1], row[1:]
        if sign == "\\":  # "No newline at end of file"
            continue
        if sign in ("-", "+"):
            if not in_change:
                changes.append(_ChangedLines(Place(start.file, start.line + old_seen)))
            side = changes[-1].old if sign == "-" else changes[-1].new
            side.append(text)
        in_change = sign in ("-", "+")
        if sign != "+":
            old_seen += 1
        if sign != "-":
            new_seen += 1
    return changes


def _signed_lines(change: _ChangedLines) -> list[str]:
    old, new = change.old, change.new
    sides = [("-", old), ("+", new)]
    # A line that is only pushed down by a new one has not changed.
    if old and new[-len(old) :] == old:
        sides = [("+", new[: -len(old)]), (" ", old[:1])]
    kept = [(sign, line) for sign, lines in sides for line in lines[:_LINES_SHOWN]]
    code = dedent("\n".join(visible(line.expandtabs(4)) for _, line in kept)).split("\n")
    diff = [shorten(f"{sign} {text}", _WIDTH) for (sign, _), text in zip(kept, code, strict=True)]
    if left_out := sum(len(lines) for _, lines in sides) - len(kept):
        diff.append(f"  … and {count(left_out, 'more line')}")
    return diff
