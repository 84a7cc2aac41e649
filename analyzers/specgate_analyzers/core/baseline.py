"""The baseline: the gaps that a team has recorded, so that only new ones fail."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from specgate_analyzers.core.errors import InputError

BASELINE_FILE = "specgate-baseline.json"
VERSION = 1
_MEND = "Restore it from version control, or delete it and run `pytest-specgate baseline`."


@dataclass(frozen=True, order=True)
class Entry:
    """One recorded finding. The fingerprint names it; the words are for the file's reviewer."""

    subject: str  # "feature:ID", a test or a file
    rule: str
    fingerprint: str
    found_by: str = "coverage"  # or "lint", "light", "full": only such a run can miss it
    feature: str = ""
    count: int = 1  # places that share the fingerprint

    def accepts(self, place: str, among: Iterable[str]) -> bool:
        """Of the places that have its fingerprint today, it accepts as many as were recorded."""
        return place in sorted(among)[: self.count]


@dataclass(frozen=True)
class Baseline:
    entries: Mapping[str, Entry] = field(default_factory=dict)  # by fingerprint


def read_baseline(root: Path) -> Baseline:
    """Empty if there is no file."""
    try:
        text = (root / BASELINE_FILE).read_text("utf-8-sig")
    except FileNotFoundError:
        return Baseline()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", BASELINE_FILE) from error
    except UnicodeError as error:
        raise _damaged("it is not UTF-8") from error
    return parse_baseline(text)


def parse_baseline(text: str) -> Baseline:
    document = _load(text)
    version = document.get("schema") if isinstance(document, dict) else None
    if not isinstance(document, dict) or type(version) is not int or version < 1:
        raise _damaged('it has no "schema"')
    if version > VERSION:
        message = f"has version {version}, from a newer release; this one reads version {VERSION}."
        raise InputError(f"{message} Upgrade pytest-specgate.", BASELINE_FILE)
    if not isinstance(gaps := document.get("gaps"), list):
        raise _damaged('it has no list of "gaps"')
    entries = (_entry(gap, number) for number, gap in enumerate(gaps, 1))
    return Baseline({entry.fingerprint: entry for entry in entries})


def format_baseline(entries: Iterable[Entry]) -> str:
    """One sorted line a gap, so that git merges the edits of two branches by itself."""
    lines = ",\n".join(f"    {json.dumps(_stored(entry))}" for entry in sorted(entries))
    gaps = f"[\n{lines}\n  ]" if lines else "[]"
    return f'{{\n  "schema": {VERSION},\n  "gaps": {gaps}\n}}\n'


def _stored(entry: Entry) -> dict[str, object]:
    defaults = {each.name: each.default for each in fields(Entry)}
    return {key: value for key, value in asdict(entry).items() if value != defaults[key]}


def _load(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if conflict := re.search(r"(?m)^<{7} ", text):
            line = text.count("\n", 0, conflict.start()) + 1
            message = "holds a merge conflict. Keep the lines of both sides, then run "
            raise InputError(
                f"{message}`pytest-specgate baseline --prune`.", BASELINE_FILE, line
            ) from error
        raise _damaged(error.msg, error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise _damaged(str(error)) from error


def _entry(gap: object, number: int) -> Entry:
    types = {each.name: each.type for each in fields(Entry)}
    given = {key: gap[key] for key in types if key in gap} if isinstance(gap, dict) else {}
    complete = given.keys() >= {"subject", "rule", "fingerprint"}
    if not complete or any(type(value) is not types[key] for key, value in given.items()):
        raise _damaged(f"gap {number} is not a subject, a rule and a fingerprint")
    return Entry(**given)


def _damaged(why: str, line: int | None = None) -> InputError:
    return InputError(f"is damaged: {why}. {_MEND}", BASELINE_FILE, line)
