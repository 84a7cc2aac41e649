"""Prose and identifiers, in any language, as terms that can be compared."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from specgate_analyzers.specs.ids import fold

# Scripts that do not part their words, or their word endings, with spaces.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"[{_UNSPACED}]+|\d+(?:\.\d+)?|[^\W\d_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ENDING = re.compile(r"(?<=...)(?:ations?|ions?|ings?|ie[sd]|e[sd]|(?<!s)s|ly|[aeoy]s?)$")
_STEM_LENGTH = 6
_FILLERS = frozenset(
    {"a", "an", "the", "and", "or", "of", "to", "in", "on", "for", "by", "at", "as", "from", "with"}
    | {"is", "are", "be", "it", "its", "that", "this", "has", "have", "s", "system", "self"}
    | {"given", "when", "then", "if", "while", "where", "shall", "should", "must", "will"}
    | {"test", "tests", "assert", "pytest", "mark", "py"}
    | {"o", "os", "um", "uma", "de", "da", "do", "e", "em", "que", "el", "la", "y", "un"}
)


def words_in(text: str) -> list[str]:
    """The words as written, with `snake_case` and `CamelCase` taken apart."""
    return _TOKEN.findall(_HUMP.sub(" ", unicodedata.normalize("NFC", text)))


def terms_in(text: str) -> list[str]:
    """Each word's stem, and each two neighbours as a phrase."""
    stems = [stem for word in words_in(text) for stem in stems_of(word)]
    return stems + [f"{first} {second}" for first, second in pairwise(stems)]


@lru_cache(maxsize=1 << 16)
def stems_of(word: str) -> tuple[str, ...]:
    """A crude stem serves many languages at once. Unspaced scripts give pairs of characters."""
    if _IS_UNSPACED(word):
        return tuple(map("".join, pairwise(word))) or (word,)
    plain = fold(word)
    if plain in _FILLERS:
        return ()
    return (_ENDING.sub("", plain)[:_STEM_LENGTH] if plain.isalpha() else plain,)
