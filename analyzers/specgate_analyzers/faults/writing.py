"""Adds faults to the text of a faults.toml. Every other line, comments too, stays as it is."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict

import tomli_w

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.faults.model import Fault
from specgate_analyzers.faults.parsing import FORMAT, parse_faults

_HEAD = f"""\
# Ways to break the criteria of the spec beside this file. The tests must catch each.
format = {FORMAT}
"""


def format_faults(faults: Iterable[Fault]) -> str:
    entries = []
    for fault in faults:
        fields = {key: getattr(fault, key) for key in ("name", "criterion", "breaks", "why")}
        table = {"fault": [{**fields, "edits": [asdict(edit) for edit in fault.edits]}]}
        entries.append(tomli_w.dumps(table, multiline_strings=True))
    return "\n".join(entries)


def with_faults(text: str, file: str, faults: Sequence[Fault]) -> str:
    """A new fault takes the place of one that has its name."""
    before = parse_faults(text, file)
    names = {fault.name for fault in faults}
    if not (before.faults or before.harmless or re.search(r"(?m)^\s*format\s*=", text)):
        text = f"{text.rstrip()}\n{_HEAD}".lstrip()
    kept = _without(text, [fault.place.line for fault in before.faults if fault.name in names])
    result = f"{kept.rstrip()}\n\n{format_faults(faults)}"
    expected = [f.edits for f in before.faults if f.name not in names] + [f.edits for f in faults]
    try:
        is_whole = [fault.edits for fault in parse_faults(result, file).faults] == expected
    except InputError:
        is_whole = False
    if not is_whole:
        raise InputError("cannot be added to: write each fault as a [[fault]] table", file, 1)
    return result


def _without(text: str, starts: Collection[int]) -> str:
    """Takes out the entries that start on these lines, but for the comments between them."""
    kept = []
    dropping = in_string = False
    for number, line in enumerate(text.split("\n"), 1):
        if not in_string and re.match(r"\s*\[\[\s*(fault|harmless)\s*\]\]", line):
            dropping = number in starts
        if not dropping or (line.lstrip().startswith("#") and not in_string):
            kept.append(line)
        if len(re.findall(r"(?<!\\)\"{3}|'{3}", line)) % 2:
            in_string = not in_string
    return "\n".join(kept)
