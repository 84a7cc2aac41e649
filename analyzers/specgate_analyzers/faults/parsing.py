"""The text of a faults.toml, checked key by key."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.toml import tomllib
from specgate_analyzers.faults.model import Fault, FaultFile, Harmless, TextEdit

FORMAT = 1
MOST_EDITS = 20
_FAULT_KEYS = ("name", "criterion", "breaks", "why", "edits")
_EDIT_KEYS = ("file", "old", "new")
_HARMLESS_KEYS = ("criterion", "mutant", "reason")


class BadEntry(Exception):
    """What is wrong with a table. `key` is the one to point at."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


def parse_faults(text: str, file: str) -> FaultFile:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _damaged(error, text, file) from error
    lines = text.split("\n")
    place = Place(file, 1)
    faults: dict[str, Fault] = {}
    harmless = []
    try:
        _check_format(document)
        _check_keys(document, ("format", "fault", "harmless"))
        fault_tables, harmless_tables = _tables(document, "fault"), _tables(document, "harmless")
        for table, place in zip(fault_tables, _headers(lines, "fault", file), strict=False):
            fault = read_fault(table, place)
            if fault.name in faults:
                first = faults[fault.name].place.line
                raise BadEntry(f"the name {fault.name!r} is taken, on line {first}", "name")
            faults[fault.name] = fault
        for table, place in zip(harmless_tables, _headers(lines, "harmless", file), strict=False):
            _check_keys(table, _HARMLESS_KEYS)
            criterion, mutant, reason = (_words(table, key) for key in _HARMLESS_KEYS)
            harmless.append(Harmless(criterion, mutant, reason, place))
    except BadEntry as error:
        raise InputError(str(error), file, line_of_key(text, error.key, place.line)) from error
    return FaultFile(tuple(faults.values()), tuple(harmless))


def read_fault(table: Mapping[str, Any], place: Place) -> Fault:
    _check_keys(table, _FAULT_KEYS)
    name, criterion, breaks, why = (_words(table, key) for key in _FAULT_KEYS[:4])
    tables = _tables(table, "edits")
    if not 0 < len(tables) <= MOST_EDITS:
        raise BadEntry(f"`edits` must hold 1 to {MOST_EDITS} edits: file, old and new", "edits")
    edits = []
    for edit in tables:
        _check_keys(edit, _EDIT_KEYS)
        file = _words(edit, "file").replace("\\", "/").removeprefix("./")
        _words(edit, "old")
        if not isinstance(edit.get("new"), str):
            raise BadEntry("an edit needs `new`, as text; it may be empty", "edits")
        old, new = (edit[key].replace("\r\n", "\n") for key in ("old", "new"))
        edits.append(TextEdit(file, old, new))
    return Fault(name, criterion, breaks, why, tuple(edits), place)


def line_of_key(text: str, key: str, start: int) -> int:
    """The first line from `start` that sets a key, else `start`. TOML parsers keep no positions."""
    setting = re.compile(rf"""(?:^|[{{,\[])\s*["']?{re.escape(key)}["']?\s*[=\]]""")
    for number, line in enumerate(text.split("\n")[start - 1 :], start):
        if key and setting.search(line):
            return number
    return start


def _damaged(error: Exception, text: str, file: str) -> InputError:
    if conflict := re.search(r"(?m)^<{7} ", text):
        line = text.count("\n", 0, conflict.start()) + 1
        return InputError("holds a merge conflict: keep the faults of both sides", file, line)
    position = re.search(r" \(at line (\d+), column \d+\)", str(error))
    if position is None:
        return InputError(f"is not TOML: {error}", file, text.rstrip().count("\n") + 1)
    return InputError(f"is not TOML: {str(error)[: position.start()]}", file, int(position[1]))


def _check_format(document: Mapping[str, Any]) -> None:
    if not document:
        return
    version = document.get("format")
    if type(version) is not int or version < 1:
        raise BadEntry(f"must start with `format = {FORMAT}`", "format")
    if version > FORMAT:
        message = f"has format {version}, from a newer release; this one reads format {FORMAT}"
        raise BadEntry(f"{message}. Upgrade pytest-specgate.", "format")


def _check_keys(table: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            raise BadEntry(f"unknown key {key!r}.{did_you_mean(key, known)}", key)


def _words(table: Mapping[str, Any], key: str) -> str:
    if key not in table:
        raise BadEntry(f"this entry lacks `{key}`")
    value = table[key]
    if not isinstance(value, str) or not value.strip():
        raise BadEntry(f"`{key}` must be text in quotes, not {value!r}", key)
    return value.strip()


def _tables(table: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    tables = table.get(key, [])
    if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise BadEntry(f"`{key}` must be a list of tables", key)
    return tables


def _headers(lines: Sequence[str], name: str, file: str) -> Iterator[Place]:
    """Where each table of this name starts; the top of the file for any written inline."""
    header = re.compile(rf"\s*\[\[\s*{name}\s*\]\]")
    for number, line in enumerate(lines, 1):
        if header.match(line):
            yield Place(file, number)
    while True:
        yield Place(file, 1)
