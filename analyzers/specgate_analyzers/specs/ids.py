"""How IDs are spelt, compared, and found in running text."""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import lru_cache

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.language.words import fold, words_of

MAX_RANGE = 1000

# An ID as its letters and numbers: AC-01, ac_1 and AC1 are all ("ac", 1).
Key = tuple[str | int, ...]

# Every repeat is bounded, so no pattern built on these takes more than linear time.
_PREFIX = r"[A-Z][A-Z0-9]{0,19}?(?:[-_][A-Z0-9]{1,19}?){0,4}?"
_NUMBER = r"\d{1,6}(?:\.\d{1,4}){0,3}"
ID = rf"(?:{_PREFIX}[-_.]?|(?:AC|CA|FR|US|AS) ?\#?){_NUMBER}[a-z]?(?![^\W_]|[-_.]\d)"
_REJECT = r"R:[A-Za-z_]\w{0,79}"
_MENTION = re.compile(
    r"(?<![A-Za-z0-9_.])(?:(?P<feature>[\w-]{1,80}):(?=\w))??"
    rf"(?P<id>{_REJECT}"
    r"|(?:(?:AC|CA|FR|US|AS|REQ|NFR) ?\#?(?=\d)|[A-Za-z][A-Za-z0-9]{0,19}?"
    r"(?:[-_][A-Za-z0-9]{1,19}?){0,4}?[-_.]?)?"
    rf"{_NUMBER}[a-z]?)(?![A-Za-z0-9]|\.\d|[-_](?:AC|AS|ac|as)-?\d)"
    r"(?!(?<=\d)-\d{1,6}-\d)"
)
_RANGE = re.compile(
    r"(?P<dash> ?(?:\.\.\.?|…|–|~) ?| (?:to|through|thru|a|al|até|à|bis) |-| - )"
    rf"(?P<end>(?:[A-Za-z][\w-]{{0,40}}?)?{_NUMBER})(?![A-Za-z0-9]|\.\d)"
)
_MORE = re.compile(rf"(?P<mark>/|, ?| ?[+&] ?)(?P<number>{_NUMBER})(?![\w%-]|\.\d)")
_JOINED_ENDS = re.compile(r"(?P<first>(?P<stem>\D{1,40})\d{1,6})-(?P=stem)\d{1,6}")
_SUB_NUMBER = re.compile(r"-\d{1,6}(?!\w)")
_PARTS = re.compile(r"\d{1,9}|[^\W\d_]+")
_LAST_NUMBER = re.compile(r"\d{1,6}$")
_STORY_ITEM = frozenset({"ac", "as", "ca", "s", "sc", "scenario"})


@dataclass(frozen=True)
class Mention:
    """Something in a text that is spelt like an ID."""

    id: str
    start: int
    end: int  # of the range or list that it is part of
    feature: str = ""  # the word before a colon, which may or may not name a feature


@lru_cache(maxsize=1 << 16)
def key_of(name: str) -> Key:
    """Case, separators and leading zeros do not matter, and `US2-AC1` is `2.1`."""
    parts = tuple(int(p) if p.isdecimal() else p for p in _PARTS.findall(fold(name)))
    if len(parts) == 4 and parts[0] == "us" and parts[2] in _STORY_ITEM:
        return parts[1], parts[3]
    return parts


def slug(title: str) -> str:
    return "-".join(words_of(title))


def find_mentions(
    text: str,
    file: str | None = None,
    line: int | None = None,
    is_id: Callable[[str], bool] = bool,
    known: Container[Key] = (),
) -> Iterator[Mention]:
    """Each ID-like token, with ranges (`AC-01..05`) and short lists (`FR-001/002`) spelt out.

    Too wide a range is refused where `file` is given and its start `is_id`; else it is no range.
    """
    position = 0
    while found := _MENTION.search(text, position):
        first, position = found["id"], found.end()
        if joined := _JOINED_ENDS.fullmatch(first):
            first, position = joined["first"], found.start("id") + joined.end("first")
        part = _SUB_NUMBER.match(text, position)
        if part and _belongs_to(first, part[0], known):
            first, position = first + part[0], part.end()
        names, span = [first], _RANGE.match(text, position)
        stem, numbers = _range(first, span["dash"], span["end"]) if span else ("", range(0))
        if span and len(numbers) > MAX_RANGE and file and is_id(first):
            message = f"the range {first}{span[0]} holds more than {MAX_RANGE:,} IDs: name fewer"
            raise InputError(message, file, line)
        if span and 1 < len(numbers) <= MAX_RANGE:
            digits = len(first) - len(stem)
            names, position = [f"{stem}{number:0{digits}d}" for number in numbers], span.end()
        elif part := _SUB_NUMBER.match(text, position):
            names, position = [first + part[0]], part.end()
        while (more := _MORE.match(text, position)) and (name := _abbreviated(first, more)):
            names.append(name)
            position = more.end()
        yield from (Mention(n, found.start(), position, found["feature"] or "") for n in names)


def _belongs_to(first: str, part: str, known: Container[Key]) -> bool:
    """`V2-03` is one ID, and `AC2-3` is a range unless it is a known ID."""
    number = _LAST_NUMBER.search(first)
    padded_wider = number is not None and part[1] == "0" and len(part[1:]) > len(number[0])
    return padded_wider or key_of(first + part) in known


def _range(first: str, dash: str, last: str) -> tuple[str, range]:
    low, high = _LAST_NUMBER.search(first), _LAST_NUMBER.search(last)
    if not low or not high or not low.start():
        return "", range(0)
    stem, other_stem = first[: low.start()], last[: high.start()]
    numbers = range(int(low[0]), int(high[0]) + 1)
    if other_stem:
        fits = key_of(other_stem) == key_of(stem) or stem.endswith(other_stem)
    elif dash == "-":
        fits = len(numbers) <= MAX_RANGE  # else an ID such as CVE-2021-44228
    else:
        # "AC-1 to 5 users" and "AC-1 - 3 retries" are prose; a range in words repeats its prefix.
        fits = not (dash.strip().isalpha() or dash == " - ")
    return stem, numbers if fits else range(0)


def _abbreviated(first: str, more: re.Match[str]) -> str:
    """`002` after `FR-001/`. After a comma, only where it cannot be a plain figure."""
    tail = re.search(rf"{_NUMBER}$", first)
    if not tail or not tail.start():
        return ""
    number = more["number"]
    alike = number.count(".") == tail[0].count(".")
    plain_figure = "," in more["mark"] and "." not in number and not number.startswith("0")
    return first[: tail.start()] + number if alike and not plain_figure else ""
