"""Tokens that carry their cues beside their tags."""

from collections.abc import Sequence
from functools import cache

from specgate_analyzers.language.tables.cues import CUES
from specgate_analyzers.language.tokens import NOTHING, Token, tokenize
from specgate_analyzers.language.vocabulary import Language, WordTable

# "Only" in languages that have no table. Korean adds it to the end of a word.
_ONLY = ("だけ", "のみ", "仅", "只", "только")
_MARKS = {">": "more", "<": "less"}


class CuedText:
    """A cue is a tag that starts with `@`, so that it never meets one of the other tables'."""

    def __init__(self, text: str, language: Language | None) -> None:
        self.text = text
        self.is_english = bool(language and language.name == "english")
        names = dict.fromkeys(("english", language.name if language else "english"))
        tables = [_table(name) for name in names]
        self.tokens = [_cued(token, tables) for token in tokenize(text, language)]

    def __getitem__(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else NOTHING

    def where(self, *tags: str) -> list[int]:
        return [index for index, token in enumerate(self.tokens) if token.has(*tags)]

    def before(self, index: int, count: int) -> list[Token]:
        """Nearest first."""
        return self.tokens[max(index - count, 0) : index][::-1]

    def after(self, index: int, count: int) -> list[Token]:
        return self.tokens[index + 1 : index + 1 + count]

    def quote(self, first: int, last: int) -> str:
        return self.text[self[first].start : self[last].end]


@cache
def _table(language: str) -> WordTable:
    return WordTable(CUES[language])


def _cued(token: Token, tables: Sequence[WordTable]) -> Token:
    cues = {cue for word in token.key.split() for table in tables for cue in table.tags(word)}
    if token.key in _MARKS:
        cues.add(_MARKS[token.key])
    if token.kind == "word" and not token.text.isascii():
        in_korean = token.text.endswith("만") and not token.text.endswith("지만")
        if in_korean or any(word in token.text for word in _ONLY):
            cues.add("only")
    return token._replace(tags=token.tags | {f"@{cue}" for cue in cues})
