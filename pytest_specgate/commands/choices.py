"""Suggestions as JSON, and the choices in such a file once somebody has reviewed it."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_specgate.files import read_json
from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.specs.model import Criterion, Specs, criteria_of
from specgate_analyzers.suggestions.model import AcceptedLink, Candidate, Suggestion

_SCHEMA = 1


def as_json(suggestions: Sequence[Suggestion]) -> str:
    criteria = [
        {
            "criterion": each.criterion.key,
            "file": each.criterion.file,
            "line": each.criterion.line,
            "text": each.criterion.text,
            "candidates": [_describe(candidate) for candidate in each.candidates],
        }
        for each in suggestions
    ]
    return json.dumps({"schema": _SCHEMA, "criteria": criteria}, indent=2, ensure_ascii=False)


def _describe(candidate: Candidate) -> dict[str, object]:
    found = candidate.assertion
    return {
        "accept": False,
        "test": candidate.test,
        "file": candidate.place.file,
        "line": candidate.place.line,
        "assertion": found and {"line": found.line, "expression": found.text},
        "reasons": list(candidate.reasons),
    }


def read_choices(file: str, specs: Specs) -> list[AcceptedLink]:
    """The accepted candidates. One fault refuses the whole file."""
    document = read_json(file)
    criteria = {each.key: each for each in criteria_of(specs.all_features)}
    return [
        AcceptedLink(_criterion(key, text, criteria, file), test)
        for key, text, test in _accepted(document, file)
    ]


def _accepted(document: Any, file: str) -> Iterator[tuple[str, object, str]]:
    match document:
        case {"schema": int(schema), "criteria": list(entries)} if schema == _SCHEMA:
            pass
        case _:
            raise InputError(f"is not the output of `link --json` (schema {_SCHEMA})", file)
    for number, entry in enumerate(entries, 1):
        match entry:
            case {"criterion": str(key), "candidates": list(candidates)}:
                tests = (_accepted_test(each, key, file) for each in candidates)
                yield from ((key, entry.get("text"), test) for test in tests if test is not None)
            case _:
                raise InputError(f'entry {number} needs a "criterion" and "candidates"', file)


def _accepted_test(candidate: Any, key: str, file: str) -> str | None:
    match candidate:
        case {"accept": bool(accept), "test": str(test)}:
            return test if accept else None
    raise InputError(f'each candidate of {key} needs a "test", and "accept": true or false', file)


def _criterion(key: str, text: object, criteria: dict[str, Criterion], file: str) -> Criterion:
    if key not in criteria:
        raise InputError(f"{key!r} names no criterion.{did_you_mean(key, criteria)}", file)
    # An inserted criterion renumbers those after it, and the choice would go to the wrong one.
    if text not in (None, criteria[key].text):
        raise InputError(f"{key} now reads otherwise: run `link --json` and review it again", file)
    return criteria[key]
