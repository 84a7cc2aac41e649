"""Prose and identifiers, in any language, as terms that can be compared."""

from functools import lru_cache
from itertools import pairwise

from specgate_analyzers.language.stems import stem
from specgate_analyzers.language.words import STOP_WORDS, fold, is_unspaced, split_words

# A spec and its tests are often in two languages, and their words then share only a beginning.
_TERM_LENGTH = 6


def terms_in(text: str) -> list[str]:
    """Each word's stem, and each two neighbours as a phrase."""
    stems = [each for word in split_words(text) for each in stems_of(word)]
    return stems + [f"{first} {second}" for first, second in pairwise(stems)]


@lru_cache(maxsize=1 << 16)
def stems_of(word: str) -> tuple[str, ...]:
    """None for a stop word. A script without spaces gives its pairs of characters."""
    if is_unspaced(word):
        return tuple(map("".join, pairwise(word))) or (word,)
    if fold(word) in STOP_WORDS:
        return ()
    return (stem(word)[:_TERM_LENGTH] if word.isalpha() else word,)
