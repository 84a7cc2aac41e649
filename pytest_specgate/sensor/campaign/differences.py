"""Compares the receipts of clean and faulty runs, leaving out what varies by itself.

Each side has two runs. A word that differs between the two runs of one side, such as a time, a
UUID or an address, is noise on both sides.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from pytest_specgate.sensor.receipts import Receipt, Received, Slot
from specgate_analyzers.mutants.model import Difference

_VARIES = "<varies>"
_NOTHING = Received("scalar", "", "nothing")
_WORD = re.compile(rf"({_VARIES}|[\w.:+/\\-]+)")
_STRUCTURE = re.compile(r'([";\[\]{}])')  # which generated prose does not have
_KEYED_NUMBER = re.compile(rf'(?P<key>\b\w+\\?"?[:=] ?)(?P<number>{_VARIES}|\d+\.\d+\b)')
_LAST_STEP = re.compile(r"(\.\w+|\[[^\[\]]*\])$")
# Two quick runs can fall into one second. A time that a test has fixed is mostly a round one.
_CLOCK_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d[T ])\d\d:\d\d:(?!00[^.]|00$)\d\d[.\d]*")
_LEAST_SHIFT, _LONGEST_SERIES = timedelta(seconds=30), timedelta(minutes=30)
_LONGEST_SHOWN = 120
_LEAD_IN = 40
_MOST_A_CHANNEL = 10

_Runs = Sequence[Received]


def differences(test: str, clean: Sequence[Receipt], faulty: Sequence[Receipt]) -> list[Difference]:
    """Each change once, under the name that is nearest to the test."""
    found: list[tuple[Slot, Difference]] = []
    for slot in dict.fromkeys((*clean[0].values, *faulty[0].values)):
        before, after = (
            [run.values.get(slot, _NOTHING) for run in side] for side in (clean, faulty)
        )
        # Test code that takes another path does so for a reason that shows in another value.
        if slot.channel == "result" and _NOTHING in (*before, *after):
            continue
        for name, was, now in _changes(slot.name, before, after):
            found.append((slot, Difference(test, slot.channel, name, *_excerpts(was, now))))
    found.sort(key=lambda pair: (pair[0].indirect, "(" in pair[0].name, len(pair[1].name)))
    distinct: dict[object, Difference] = {}
    for slot, each in found:
        step = _LAST_STEP.search(each.name.removeprefix(slot.name))
        what = each.name if each.channel != "result" else step and step[0]
        distinct.setdefault((each.channel, what, each.clean, each.faulty), each)
    by_channel: dict[str, dict[str, Difference]] = {}
    for each in distinct.values():
        by_channel.setdefault(each.channel, {}).setdefault(each.name, each)
    return [each for named in by_channel.values() for each in [*named.values()][:_MOST_A_CHANNEL]]


def steady_text(texts: Sequence[str]) -> str:
    """The text of several runs, with what varies between them masked, cut to a short line."""
    return _excerpts(_masked(texts), "")[0]


def _changes(name: str, clean: _Runs, faulty: _Runs) -> Iterator[tuple[str, str, str]]:
    runs = (*clean, *faulty)
    if clean[0] == faulty[0] or len({_form(value) for value in clean}) > 1:
        return
    if runs[0].kind == "scalar" or len({_form(value) for value in runs}) > 1:
        if texts := _changed_texts(clean, faulty) or _shifted_time(clean, faulty):
            yield name, *texts
        return
    parts = [dict(value.parts) for value in runs]
    for suffix in dict.fromkeys(suffix for each in parts for suffix in each):
        values = [each.get(suffix, _NOTHING) for each in parts]
        # An ORM loads and drops an object's attributes as it sees fit.
        if runs[0].kind != "object" or _NOTHING not in values:
            yield from _changes(name + suffix, values[: len(clean)], values[len(clean) :])


def _form(value: Received) -> object:
    """Values of one form are compared part by part."""
    return value.type_name, value is _NOTHING, len(value.parts) if value.kind == "list" else 0


def _changed_texts(clean: _Runs, faulty: _Runs) -> tuple[str, str] | None:
    if len({_form(value) for value in faulty}) > 1:
        return None
    before, after = _alike_masked([_masked([*map(str, side)]) for side in (clean, faulty)])
    if _form(clean[0]) == _form(faulty[0]) and _may_be_same(before, after):
        return None
    return before, after


def _shifted_time(clean: _Runs, faulty: _Runs) -> tuple[str, str] | None:
    """A deadline counts from the clock, so it varies, but not by more than the runs lie apart."""
    try:
        first, last, shifted = (
            datetime.fromisoformat(value.text.strip('"').removesuffix("Z"))
            for value in (clean[0], clean[-1], faulty[0])
        )
        if not timedelta() <= last - first < _LONGEST_SERIES:
            return None  # it does not follow the clock
        if shifted < first - _LEAST_SHIFT:
            return _VARIES, "an earlier time"
        return (_VARIES, "a later time") if shifted > last + _LEAST_SHIFT else None
    except (ValueError, TypeError):  # no time, or only one side has a time zone
        return None


def _masked(texts: Sequence[str]) -> str:
    """The text of one or two runs, with what varies between them masked."""
    first, last = texts[0].split("\n"), texts[-1].split("\n")
    if len(first) != len(last):
        return _VARIES
    return "\n".join(map(_masked_line, first, last))


def _alike_masked(texts: Sequence[str]) -> list[str]:
    """Of many durations, some agree by chance. So a number is noise if any under its key is."""
    found = (each for text in texts if _VARIES in text for each in _KEYED_NUMBER.finditer(text))
    keys = {each["key"] for each in found if each["number"] == _VARIES}

    def mask(each: re.Match[str]) -> str:
        return each["key"] + _VARIES if each["key"] in keys else each[0]

    return [_KEYED_NUMBER.sub(mask, text) if keys else text for text in texts]


def _masked_line(one: str, other: str) -> str:
    fields, others = _STRUCTURE.split(one), _STRUCTURE.split(other)
    if fields[1::2] != others[1::2]:
        return _VARIES
    return "".join(map(_masked_field, fields, others))


def _masked_field(one: str, other: str) -> str:
    if one == other:
        return one
    words, others = _WORD.split(one), _WORD.split(other)
    if len(words) == len(others):
        return "".join(a if a == b else _VARIES for a, b in zip(words, others, strict=True))
    start, end = _shared_ends(words, others)
    return "".join((*words[:start], _VARIES, *words[len(words) - end :]))


def _may_be_same(one: str, other: str) -> bool:
    """Whether two masked texts agree wherever neither varies."""
    if _VARIES in (one, other):
        return True
    lines, others = one.split("\n"), other.split("\n")
    return len(lines) == len(others) and all(map(_lines_may_be_same, lines, others))


def _lines_may_be_same(one: str, other: str) -> bool:
    if _VARIES not in one and _VARIES not in other:
        return one == other
    if _VARIES in (one, other):
        return True
    words, others = _WORD.split(one), _WORD.split(other)
    if len(words) == len(others):
        return all(a == b or _VARIES in (a, b) for a, b in zip(words, others, strict=True))
    if _STRUCTURE.findall(one) != _STRUCTURE.findall(other):
        return False
    start, end = _shared_ends(words, others)
    # Where they part and where they meet again, a mask must be near: it stands for any words.
    return all(
        _VARIES in (*words[max(a - 2, 0) : a + 2], *others[max(b - 2, 0) : b + 2])
        for a, b in ((start, start), (len(words) - end, len(others) - end))
    )


def _shared_ends(words: Sequence[str], others: Sequence[str]) -> tuple[int, int]:
    start = _shared_length(words, others)
    return start, _shared_length(words[start:][::-1], others[start:][::-1])


def _shared_length(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _excerpts(clean: str, faulty: str) -> tuple[str, str]:
    """Short enough to show, from a little before the point where they part."""
    masked = [_CLOCK_TIME.sub(_VARIES, text) for text in (clean, faulty)]
    if masked[0] != masked[1]:
        clean, faulty = masked
    start = 0
    if max(len(clean), len(faulty)) > _LONGEST_SHOWN:
        start = max(_shared_length(clean, faulty) - _LEAD_IN, 0)

    def excerpt(text: str) -> str:
        shown = text[start : start + _LONGEST_SHOWN].replace("\n", "\\n")
        before = "..." if start else ""
        after = "..." if len(text) > start + _LONGEST_SHOWN else ""
        return before + shown + after

    return excerpt(clean), excerpt(faulty)
