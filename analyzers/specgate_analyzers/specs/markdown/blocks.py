"""Markdown to a tree of blocks, each with its line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.specs.ids import ID
from specgate_analyzers.specs.markdown.inline import plain_text, starred
from specgate_analyzers.specs.vocabulary import BINDING, SCENARIO_TITLE, STEP, STORY

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

MAX_DEPTH = 50

_FRONT_MATTER = re.compile(r"(?s)\n*---[ \t]*\n[\w\"'-]+ ?:.*?\n(?:---|\.\.\.)[ \t]*(?=\n|$)")
_TIGHT_HEADING = re.compile(r"(?m)^#{2,6}(?=[^\W\d_])")
_TICK = re.compile(r"\[([ xX~✓/-])\]\*? +")
# Marks of a list that Markdown does not know. The doubtful ones need a capital after them.
_LOOSE_ITEM = re.compile(
    r"(?P<struck>~~)?(?:(?:\((?!\d{3}))?(?P<number>\d{1,4})\\?[.)](?:[ \t]+|(?=[A-Z*][A-Za-z*]))"
    r"|[•●▪◦·][ \t]*|(?:\(?[a-z]\)|[a-z]\.|–)[ \t]+(?=[A-Z*])|-(?=[A-Z]{2,9} )"
    r"|<li>|<tr>(?=<td))"
)
_SENTENCE_START = re.compile(r"(?:IF|WHILE|WHERE|THE|The) ")
_TAG_LINE = re.compile(r"</?[a-z_]{2,30}>")
_NEW_LINE = re.compile(
    rf"\*\*[^*]{{1,200}}(?::\*\*|\*\* ?(?:\([^()]{{0,60}}\))?[:：]|\*\*$)|\*\*(?:{ID})"
    rf"|(?:{ID}|\d{{1,3}}\.\d{{1,3}})(?: ?[:：]|  | [—–-] |\.? (?=[A-Z]{{2}}|[A-Z][a-z]+ ))"
    r"|[_*]?[A-Z][\w -]{0,30}(?: \([^()]{0,60}\))?:(?:$|[_*]? )|[|@]"
)


@dataclass(eq=False)
class Block:
    kind: Literal["heading", "label", "text", "item", "table", "row", "fence"]
    line: int
    raw: str = ""  # as written; of a fence, its content
    text: str = ""  # without markup; of a fence, its language
    level: int = 0  # of a heading
    number: int | None = None  # of an item in an ordered list, as written
    tick: bool | None = None  # of an item with a checkbox
    cells: tuple[str, ...] = ()  # of a row; of a table, its column titles
    children: list["Block"] = field(default_factory=list)

    def walk(self) -> Iterator["Block"]:
        """This block and all below it, in the order of the file."""
        pending = [self]
        while pending:
            block = pending.pop()
            yield block
            pending.extend(reversed(block.children))


@dataclass
class Parsed:
    blocks: list[Block] = field(default_factory=list)  # headings hold nothing yet
    unclosed: Block | None = None  # a fence or comment that swallows the rest of the file


def parse_blocks(text: str, file: str) -> Parsed:
    if front_matter := _FRONT_MATTER.match(text):
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    text = _TIGHT_HEADING.sub(r"\g<0> ", text)
    builder = _Builder(file, text.split("\n"))
    tokens = _parser().parse(text)
    for index, token in enumerate(tokens):
        builder.add(token, tokens[index - 1])
    return builder.parsed


def text_blocks(content: str, first_line: int) -> list[Block]:
    """A paragraph's statements: wrapped lines are joined, and a keyword or ID starts a new one."""
    runs: list[tuple[int, list[str]]] = []
    after_tag = False
    for number, written in enumerate(starred(content).split("\n"), first_line):
        line = written.strip().removesuffix("\\")
        if not line or _TAG_LINE.fullmatch(line):
            after_tag = True
        elif not runs or after_tag or _starts_anew(line, runs[-1][1]):
            runs.append((number, [line]))
            after_tag = False
        else:
            runs[-1][1].append(line)
    return [_text_block(number, " ".join(lines)) for number, lines in runs]


def _starts_anew(line: str, before: list[str]) -> bool:
    if _NEW_LINE.match(line) or _LOOSE_ITEM.match(line) or before[0].startswith(("|", "@")):
        return True
    bare = line[:200].replace("**", "")
    if bare[:1].islower():
        return False
    if _SENTENCE_START.match(bare) and all(map(BINDING.search, (bare, " ".join(before[-3:])))):
        return True
    title_before = len(before) == 1 and re.fullmatch(r"\*\*[^*]+\*\*:?", before[0]) is not None
    if title_before and not STEP.fullmatch(before[0].strip("*:")):
        return True
    story = STORY.match(bare)
    return bool(STEP.match(bare) or SCENARIO_TITLE.match(bare) or (story and ":" in bare[:24]))


def _text_block(line: int, raw: str) -> Block:
    if loose := _LOOSE_ITEM.match(raw):
        number = int(loose["number"]) if loose["number"] else None
        rest = (loose["struck"] or "") + raw[loose.end() :]
        return _filled(Block("item", line, number=number), rest)
    return Block("text", line, raw, plain_text(raw))


def _filled(item: Block, raw: str) -> Block:
    if tick := _TICK.match(raw):
        item.tick, raw = tick[1] in "xX✓", raw[tick.end() :]
    item.raw, item.text = raw, plain_text(raw)
    return item


class _Builder:
    def __init__(self, file: str, lines: list[str]) -> None:
        self.parsed = Parsed()
        self._file, self._lines = file, lines
        self._items: list[Block] = []
        self._depth = 0

    @property
    def _siblings(self) -> list[Block]:
        return self._items[-1].children if self._items else self.parsed.blocks

    def add(self, token: "Token", previous: "Token") -> None:
        line = token.map[0] + 1 if token.map else 0
        if token.type.startswith(("list_item", "blockquote")):
            self._nest(token, line)
        elif token.type == "inline":
            self._inline(token, previous, line)
        elif token.type == "table_open":
            self._siblings.append(Block("table", line))
        elif token.type == "tr_open" and previous.type != "thead_open":
            self._siblings[-1].children.append(Block("row", line, self._lines[line - 1]))
        elif token.type in ("fence", "html_block"):
            self._verbatim(token, line)

    def _nest(self, token: "Token", line: int) -> None:
        self._depth += token.nesting
        if self._depth > MAX_DEPTH:
            message = f"lists or quotes are nested more than {MAX_DEPTH} deep: flatten them"
            raise InputError(message, self._file, line)
        if token.type == "list_item_open":
            item = Block("item", line, number=int(token.info) if token.info else None)
            above = self._siblings[-1] if self._siblings else item
            # Markdown wants a bullet as far in as the text after "10. "; any indent means it.
            is_indented = (
                above.number and not item.number and self._indent(item) > self._indent(above)
            )
            siblings = above.children if is_indented else self._siblings
            siblings.append(item)
            self._items.append(item)
        elif token.type == "list_item_close":
            self._items.pop()

    def _indent(self, block: Block) -> int:
        line = self._lines[block.line - 1]
        return len(line) - len(line.lstrip())

    def _inline(self, token: "Token", opening: "Token", line: int) -> None:
        content = starred(token.content)
        if opening.type in ("th_open", "td_open"):
            table = self._siblings[-1]
            holder = table.children[-1] if table.children else table
            holder.cells += (plain_text(content),)
        elif opening.type == "heading_open" and _is_heading(opening, content):
            level = int(opening.tag[1])
            self._siblings.append(Block("heading", line, content, plain_text(content), level))
        else:
            self._paragraph(text_blocks(content, line))

    def _paragraph(self, blocks: list[Block]) -> None:
        item = self._items[-1] if self._items else None
        if item and blocks and not item.raw and not item.children:
            _filled(item, blocks.pop(0).raw)
        for block in blocks:
            # Markdown takes an unindented line after an item as part of it; its author does not.
            flush_left = not self._lines[block.line - 1].startswith((" ", "\t", ">"))
            if item and flush_left and not STEP.match(block.text):
                top = Block("item", block.line, block.raw, children=self.parsed.blocks)
                self._items = [top] * len(self._items)
            self._siblings.append(block)

    def _verbatim(self, token: "Token", line: int) -> None:
        last = token.map[1] if token.map else line
        if token.type == "fence":
            language = token.info.strip().partition(" ")[0].lower()
            block = Block("fence", line, token.content, language)
            self._siblings.append(block)
            closed = last > line and self._lines[last - 1].lstrip(" \t>").startswith(token.markup)
        else:
            block, closed = Block("text", line, token.content), "-->" in token.content
            if closed:
                self._paragraph(text_blocks(token.content.rpartition("-->")[2], last))
        if not closed and not self._depth:
            self.parsed.unclosed = block


def _is_heading(opening: "Token", content: str) -> bool:
    """A rule straight under a sentence makes it a heading in Markdown, which nobody means."""
    sentence = "\n" in content or len(content) > 80 or content.endswith(".")
    return opening.markup.startswith("#") or not sentence


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import html_block

    # Only comments are HTML here: a tag such as <must> would swallow the list below it.
    def comment(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
        opens = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
        return opens and html_block(state, start, end, silent)

    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 4}).enable("table")
    parser.block.ruler.at("html_block", comment, {"alt": ["paragraph", "blockquote"]})
    # An indented list is still a list, and `[AC-1]: text` is no link target.
    return parser.disable(["code", "reference", "inline", "text_join"])
