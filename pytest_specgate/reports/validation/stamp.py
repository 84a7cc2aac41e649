"""The comment that opens each validation.md of ours: all that `check` needs to know of it."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.python.provenance import Checksums

FORMAT = 1
_OPENING = "<!-- pytest-specgate report "
_STAMP = re.compile(rf"\s*{_OPENING}(.*) -->")
DAMAGE = (ValueError, KeyError, TypeError, RecursionError)


@dataclass(frozen=True)
class Stamp:
    verdict: str
    sensor: str
    specs: tuple[str, ...]
    checksums: Checksums
    holds_until: str | None  # the last day of the waivers that the verdict rests on

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Stamp":
        """Raises one of DAMAGE."""
        return cls(
            verdict=str(fields["verdict"]),
            sensor=str(fields["sensor"]),
            specs=tuple(map(str, fields["specs"])),
            checksums=Checksums(*(fields["checksums"][part] for part in ("spec", "tests", "code"))),
            holds_until=fields["holds_until"] and str(fields["holds_until"]),
        )


def stamped(stamp: Stamp, body: str) -> str:
    fields = {"format": FORMAT, **asdict(stamp), "seal": _seal(stamp, body)}
    data = json.dumps(fields).replace(">", r"\u003e")
    return f"{_OPENING}{data} -->\n{body}"


def read_stamp(page: str, file: str) -> tuple[Stamp, bool] | None:
    """Our stamp, and whether the page still says what we wrote. None for somebody else's page."""
    if not (found := _STAMP.match(page)):
        return None
    try:
        fields = json.loads(found[1])
        if fields["format"] > FORMAT:
            raise InputError("was written by a newer pytest-specgate: upgrade it", file, 1)
        stamp = Stamp.from_json(fields)
        return stamp, fields["seal"] == _seal(stamp, page[found.end() :])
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


def _seal(stamp: Stamp, body: str) -> str:
    """Only words and comparisons count, so a formatter or other line ends do not break it."""
    # Formatters also renumber lists and spell "<" in other ways.
    text = re.sub(r"(?m)^\d+\. |&lt;", "", body)
    words = re.sub(r"[^\w=!]+|_", "", f"{stamp.verdict}{stamp.sensor}{stamp.holds_until}{text}")
    return sha256(words.encode()).hexdigest()[:16]
