"""The comment that opens each validation.md of ours: all that a program needs to know of it."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

from specgate_analyzers.core.errors import InputError

FORMAT = 2
_OPENING = "<!-- pytest-specgate report "
_STAMP = re.compile(rf"\s*{_OPENING}(.*) -->")
DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class PageTrace:
    """What only a run can tell of the things that a feature's page rests on."""

    tests: tuple[str, ...]  # the modules of its linked tests
    ran: tuple[str, ...] | None  # the files in which they ran a function; None without the sensor
    accepted_by: tuple[str, ...]  # waivers' tickets, and "baseline"


@dataclass(frozen=True)
class Stamp:
    verdict: str
    sensor: str
    specs: tuple[str, ...]
    checksums: Mapping[str, str]
    holds_until: str | None  # the last day of the waivers that the verdict rests on
    # Format 1 and the JSON report have no trace: their checksums are of the whole project.
    trace: PageTrace | None = None
    covered: tuple[str, ...] = ()  # IDs, against which the next change is told
    challenged: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Stamp":
        """Raises one of DAMAGE."""
        trace = None
        if stored := fields.get("trace"):
            ran = None if stored["ran"] is None else _texts(stored["ran"])
            trace = PageTrace(_texts(stored["tests"]), ran, _texts(stored["accepted_by"]))
        return cls(
            verdict=str(fields["verdict"]),
            sensor=str(fields["sensor"]),
            specs=_texts(fields["specs"]),
            checksums={part: str(value) for part, value in fields["checksums"].items()},
            holds_until=fields["holds_until"] and str(fields["holds_until"]),
            trace=trace,
            covered=_texts(fields.get("covered", ())),
            challenged=_texts(fields.get("challenged", ())),
        )


def stamped(stamp: Stamp, body: str) -> str:
    fields = {"format": FORMAT, **asdict(stamp)}
    data = json.dumps({**fields, "seal": _seal(fields, body)}).replace(">", r"\u003e")
    return f"{_OPENING}{data} -->\n{body}"


def read_stamp(page: str, file: str) -> tuple[Stamp, bool] | None:
    """Our stamp, and whether the page still says what we wrote. None for somebody else's page."""
    if not (found := _STAMP.match(page)):
        return None
    try:
        fields = json.loads(found[1])
        if fields["format"] > FORMAT:
            raise InputError("was written by a newer pytest-specgate: upgrade it", file, 1)
        seal = fields.pop("seal")
        return Stamp.from_json(fields), seal == _seal(fields, page[found.end() :])
    except DAMAGE as error:
        message = "its first line is damaged: write it again with `pytest --spec-coverage`"
        raise InputError(message, file, 1) from error


def is_untouched(page: str) -> bool:
    """Whether we wrote this page, and nobody has edited it since."""
    try:
        found = read_stamp(page, "")
    except InputError:
        return False
    return found is not None and found[1]


def is_conflicted(page: str) -> bool:
    """Whether git failed to merge two pages of ours. Those always differ in their first lines."""
    ours, theirs = (re.search(rf"(?m)^{mark}{{7}}.*\n(.*)", page) for mark in "<=")
    return all(side is not None and side[1].startswith(_OPENING) for side in (ours, theirs))


def _texts(stored: Any) -> tuple[str, ...]:
    return tuple(map(str, stored))


def _seal(fields: Mapping[str, Any], body: str) -> str:
    """Only words and comparisons count, so a formatter or other line ends do not break it."""
    if fields["format"] == 1:
        head = f"{fields['verdict']}{fields['sensor']}{fields['holds_until']}"
    else:
        head = json.dumps(fields)
    # Formatters also renumber lists and spell "<" in other ways.
    text = re.sub(r"(?m)^\d+\. |&lt;", "", body)
    words = re.sub(r"[^\w=!]+|_", "", head + text)
    return sha256(words.encode()).hexdigest()[:16]
