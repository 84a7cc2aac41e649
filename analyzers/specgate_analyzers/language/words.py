"""Cuts prose and identifiers into words."""

import re
import unicodedata

# Scripts that put no spaces between words, or between a word and its endings.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(rf"[{_UNSPACED}]+|\d+(?:\.\d+)?|[^\W\d_{_UNSPACED}]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")

# Nearly every criterion or test has these, so two texts that share one have nothing in common.
STOP_WORDS = frozenset(
    {"a", "an", "the", "and", "or", "of", "to", "in", "on", "for", "by", "at", "as", "from", "with"}
    | {"is", "are", "be", "was", "been", "has", "have", "does", "it", "its", "their", "s"}
    | {"that", "this", "given", "when", "then", "if", "while", "where"}
    | {"shall", "should", "must", "will", "system"}
    | {"self", "cls", "test", "tests", "assert", "pytest", "mark", "py"}
    | {"o", "os", "um", "uma", "de", "da", "do", "e", "em", "que", "el", "la", "y", "un"}
)


def fold(text: str) -> str:
    """In lower case and without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(each for each in letters if not "\u0300" <= each <= "\u036f")
    return unicodedata.normalize("NFC", bare)


def words_of(text: str) -> list[str]:
    """The folded words of a title, each left whole. Stored IDs are made of these."""
    return _WORD.findall(fold(text).replace("'", ""))


def name_parts(name: str) -> list[str]:
    """An identifier in any style, cut at humps and marks: `TestAC01_ok` is Test, AC01, ok."""
    return _WORD.findall(_HUMP.sub(" ", name))


def split_words(text: str) -> list[str]:
    """The words and figures of prose or code as written: `lateFee2` is late, Fee, 2."""
    return _PIECE.findall(_HUMP.sub(" ", unicodedata.normalize("NFC", text)))


def is_unspaced(word: str) -> bool:
    """Whether it is in a script such as Chinese, where one "word" may be a whole sentence."""
    return _UNSPACED_LETTER.match(word) is not None
