"""Sections of a spec that are marked `Status: FROZEN @ v1`, before and after a change."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.quoting import at_base, content
from specgate_analyzers.changes.rules.contract_changed import contract_changed
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.markdown.blocks import Block, parse_blocks

_STATUS = re.compile(
    r"(?i)[\s>*_`-]*status[\s*_`:]+(?P<state>[a-z]+)[\s*_`]*"
    r"(?:@\s*v?(?P<version>\d{1,9}(?:\.\d{1,9})*))?"
)


@dataclass(frozen=True)
class _Contract:
    title: str
    frozen: bool
    version: str
    status: Place
    words: list[tuple[str, Place]]

    @property
    def number(self) -> list[int]:
        return [int(part) for part in self.version.split(".") if part]


def changed_contracts(change: Change, specs: SpecChange) -> Iterator[Finding]:
    edited = (f for f in change.edited | change.added if f.lower().endswith((".md", ".markdown")))
    for file in sorted(edited):
        origin = change.origin(file)
        if b"FROZEN" not in content(change.before, origin).replace(b"\0", b"").upper():
            continue
        if not any(origin in feature.files for feature in specs.before):
            continue
        owner = next((each.name for each in specs.after if file in each.files), None)
        news = _contracts(change.after, file)
        for position, old in enumerate(_contracts(change.before, origin)):
            alike = [each for each in news if each.title == old.title] or news[position:]
            same = next((each for each in alike if not _difference(old, each)), None)
            new = same or next(iter(alike), None)
            if not old.frozen or not old.version or (new and new.number > old.number):
                continue
            if not new:
                yield contract_changed(old.version, at_base(old.status), Place(file, 0), owner)
            elif places := _difference(old, new):
                yield contract_changed(old.version, at_base(places[0]), places[1], owner)


def _difference(old: _Contract, new: _Contract) -> tuple[Place, Place] | None:
    """The first lines that differ. Thawing counts, or the next change could edit at will."""
    for was, now in zip_longest(old.words, new.words):
        if not was or not now or was[0] != now[0]:
            return was[1] if was else old.status, now[1] if now else new.status
    return None if (new.frozen, new.number) == (True, old.number) else (old.status, new.status)


def _contracts(tree: SourceTree, file: str) -> list[_Contract]:
    with suppress(InputError):
        text = read_spec_text(tree, file)
        headings = [each for each in parse_blocks(text, file).blocks if each.kind == "heading"]
        bare = re.sub(r"(?s)<!--.*?(-->|\Z)", lambda found: "\n" * found[0].count("\n"), text)
        lines = [Place(file, n, line.strip()) for n, line in enumerate(bare.split("\n"), 1)]
        statuses = ((line, _STATUS.match(line.text)) for line in lines)
        return [_contract(at, found, headings, lines) for at, found in statuses if found]
    return []


def _contract(
    status: Place, found: re.Match[str], headings: list[Block], lines: list[Place]
) -> _Contract:
    above: list[Block] = []
    for heading in (each for each in headings if each.line < status.line):
        above = [*(each for each in above if each.level < heading.level), heading]
    named = [each for each in above if each.level > 1 and "contract" in each.text.lower()]
    holder = (named or above or [Block("heading", 0)])[-1]
    following = (h.line for h in headings if h.line > status.line and h.level <= holder.level)
    section = lines[holder.line : next(following, len(lines) + 1) - 1]
    stated = (
        line for line in section if line != status and not re.fullmatch(r"[-*_=]+", line.text)
    )
    words = [(word, line) for line in stated for word in line.text.split()]
    frozen = found["state"].upper() == "FROZEN"
    return _Contract(holder.text, frozen, found["version"] or "", status, words)
