"""Words without their endings, so that `entries` in a spec meets `entry` in code."""

from collections.abc import Callable
from functools import cache, lru_cache

from specgate_analyzers.language.words import STOP_WORDS, fold, split_words

_LONGEST_WORD = 40  # anything longer is a hash or a key, and slow to stem


@lru_cache(maxsize=1 << 16)
def stem(word: str, language: str = "english") -> str:
    """The folded stem of one word. `language` is the `name` of a `Language`."""
    if len(word) > _LONGEST_WORD or not word.isalpha():
        return fold(word)
    return fold(_stemmer(language)(word.casefold()))


@lru_cache(maxsize=8192)
def name_stems(name: str) -> frozenset[str]:
    """The stem of every word of a name, since `from` and `to` tell one field from another."""
    return frozenset(stem(word) for word in split_words(name))


@lru_cache(maxsize=8192)
def content_stems(text: str, language: str = "english") -> frozenset[str]:
    """The stems of prose or code, less stop words: `lateFees` and "the late fee" give the same."""
    words = (word for word in split_words(text) if fold(word) not in STOP_WORDS)
    return frozenset(stem(word, language) for word in words)


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer

    stem_word: Callable[[str], str] = snowballstemmer.stemmer(language).stemWord
    return stem_word
