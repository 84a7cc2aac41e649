"""What a spec's tables and test lists add to its criteria: names, claims and tests."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from specgate_analyzers.core.places import Place
from specgate_analyzers.language.words import fold
from specgate_analyzers.specs.ids import find_mentions, key_of
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.markdown.tables import cell, column, says_put_off
from specgate_analyzers.specs.marks import is_placeholder, leading_id
from specgate_analyzers.specs.model import Claim, Criterion, Group
from specgate_analyzers.specs.named_tests import tests_named_in
from specgate_analyzers.specs.names import Names
from specgate_analyzers.specs.stories import EDGE, Stories
from specgate_analyzers.specs.vocabulary import STORY, TRACEABILITY

_DONE = re.compile(
    r"\W*(?:verif(?:ied|icad|ie|iziert)|done|complete|implement(?:ed|ad|iert)|conclu[ií]d|feito"
    r"|pass(?:ed|ing)?\b|validated|shipped|hecho|termin|erledigt|fertig|x\]|[✅✔✓☑]\W*$)"
)
_POINTING = re.compile(
    r"(?:user )?stor|hist|ac\b|acs\b|accept|crit|scenario|cenario|maps?\b|cover|req"
)
_PRIORITY_ITEM = re.compile(r"(?<=P\d)[-/ ]?(?=AC|CA)")  # P2-AC1
_SPARE = re.compile(r"(?i)\W*(?:reserved|buffer|unused|reservado)")
_SET_OFF = re.compile(r"[(\[][^()\[\]]{1,80}[)\]]|(?:→|->|—|:) ?[^:→—]{1,40}$")
_COVERS = re.compile(r"(?i)\bcovers?:")


@dataclass
class Traced:
    criteria: list[Criterion]
    groups: list[Group]
    claims: list[Claim] = field(default_factory=list)
    unmapped: list[Claim] = field(default_factory=list)


def says_done(status: str) -> bool:
    return _DONE.match(fold(status)) is not None


def trace(document: Document, criteria: Sequence[Criterion], groups: Sequence[Group]) -> Traced:
    traced = Traced(list(criteria), list(groups))
    names, stories = Names(criteria, groups), Stories(criteria)
    aliases: dict[str, list[str]] = defaultdict(list)
    put_off: dict[str, list[bool]] = defaultdict(list)
    for table, row in _rows(document.root):
        status = cell(row, column(table, "status"))
        subject = row.cells[0].partition("(")[0]
        mentions = find_mentions(subject, document.file, row.line, known=names.members)
        for name in (each.id for each in mentions if not each.id[0].isdigit() or "." in each.id):
            members = names.members.get(key_of(name))
            if members is None:
                cited = _cited(table, row, names, stories)
                members = cited or stories.members_of(_story_cell(table, row))
                names.members[key_of(name)] = members
                if len(cited) == 1:
                    aliases[cited[0]].append(name)
                else:
                    traced.groups.append(Group(name, members))
            place = Place(document.file, row.line, row.raw.strip())
            claim = Claim(name, "row", place, status, says_done(status), members)
            traced.claims.append(claim)
            if not members and not says_put_off(status):
                traced.unmapped.append(claim)
            for member in members:
                put_off[member].append(says_put_off(status))
    tests = _tests_by_criterion(document, names, {each.line for each in criteria})
    traced.criteria = [
        replace(
            each,
            aliases=(*each.aliases, *aliases[each.id]),
            named_tests=tuple(dict.fromkeys((*each.named_tests, *tests[each.id]))),
            deferred=each.deferred or all(put_off.get(each.id, [False])),
        )
        for each in criteria
    ]
    return traced


def _rows(root: Block) -> Iterator[tuple[Block, Block]]:
    sections = (b for b in root.walk() if b.level > 1 and TRACEABILITY.search(fold(b.text)))
    tables = {table: None for each in sections for table in each.walk() if table.kind == "table"}
    for table in tables:
        for row in table.children:
            first = row.cells[0]
            spare = any(map(_SPARE.fullmatch, row.cells))
            if leading_id(first.replace("~~", "")) and not (is_placeholder(first) or spare):
                yield (
                    table,
                    replace(row, cells=tuple(_PRIORITY_ITEM.sub(" ", c) for c in row.cells)),
                )


def _story_cell(table: Block, row: Block) -> str:
    titled = [i for i, title in enumerate(table.cells) if re.search("stor|hist", fold(title))]
    looks_so = (text for text in row.cells[1:] if STORY.match(text) or EDGE.match(text))
    return row.cells[titled[0]] if titled and titled[0] else next(looks_so, "")


def _cited(table: Block, row: Block, names: Names, stories: Stories) -> tuple[str, ...]:
    """The criteria that a row names outright, such as `AC-03` or `P1, AC 2-4`."""
    story = stories.number_of(_story_cell(table, row))
    found: list[str] = []
    for title, text in zip(table.cells[1:], row.cells[1:], strict=True):
        pointing = _POINTING.match(fold(title)) is not None
        only_numbers = re.fullmatch(r"[\d.,–\s-]+", text) is not None
        if pointing and only_numbers and not fold(title).startswith(("stor", "hist", "user")):
            text = re.sub(r"(?<![\d.–-])(?=\d)", "AC", text)
        for mention in find_mentions(text[:1000]):
            key = key_of(mention.id)
            is_item = key[0] in ("ac", "ca", "as", "e", "ec") or (pointing and key[0] != "us")
            plain = mention.id[0].isdigit() and not only_numbers
            if is_item and not plain and (pointing or key[0] != "ca" or key in names.members):
                found += names.resolve(key, story) or ()
    return tuple(dict.fromkeys(found))


def _tests_by_criterion(document: Document, names: Names, own: set[int]) -> dict[str, list[str]]:
    """Lines and rows elsewhere in the spec that hold both a test's name and criteria's IDs."""
    tests: dict[str, list[str]] = defaultdict(list)
    for block in document.root.walk():
        if block.kind not in ("item", "row", "text") or block.line in own:
            continue
        parts = [block.text, *(each.text for each in block.children if each.kind == "text")]
        text = " | ".join(block.cells) or " ".join(parts)
        named = tests_named_in(text)
        if not named or len(named) > 20:
            continue
        for mention in find_mentions(_claiming_part(block, text)):
            members = None if mention.id[0].isdigit() else names.resolve(key_of(mention.id))
            if members and len(members) == 1 and not mention.id.islower():
                tests[members[0]] += named
    return tests


def _claiming_part(block: Block, text: str) -> str:
    """Where the line says what its test covers. Its prose may name others, to compare."""
    if covers := _COVERS.search(text):
        return re.split(r" [·|—] ", text[covers.end() :], maxsplit=1)[0]
    if block.kind == "row":
        return " | ".join(each for each in block.cells if leading_id(each) or len(each) < 30)
    opening = leading_id(text)
    set_off = (found[0] for found in _SET_OFF.finditer(text))
    return " ".join([opening["id"] if opening else "", *set_off])
