"""Which words of a criterion a fault quotes. Case, spacing and punctuation do not count."""

import re
import unicodedata
from collections.abc import Sequence

from specgate_analyzers.promises.model import Promise
from specgate_analyzers.specs.model import Criterion

# Scripts from U+2E80 on are written without spaces, so each sign stands for a word.
_WORD = re.compile(r"[\u2e80-\ud7a3]|[^\W_\u2e80-\ud7a3]+|[<>≤≥≠]=?|!=")


def is_quoted(criterion: Criterion, breaks: str) -> bool:
    quotation = _words(breaks)
    return bool(quotation.strip()) and any(quotation in text for text in _texts(criterion))


def promises_quoted(promises: Sequence[Promise], breaks: str) -> tuple[int, ...]:
    """The positions of the promises that the quotation lies in, or takes most of."""
    quotation = _words(breaks)
    stated = [_words(promise.text) for promise in promises]
    if quotation in stated:
        return (stated.index(quotation),)
    # Words that stand in two promises show nothing of the second.
    within = [position for position, words in enumerate(stated) if quotation in words]
    if within:
        return (within[0],)
    return tuple(position for position, words in enumerate(stated) if _takes(quotation, words))


def _takes(quotation: str, promise: str) -> bool:
    """Whether a longer quotation holds a promise, or starts or ends with half of it."""
    if promise in quotation:
        return True
    words = promise.split()
    for length in range(max(len(words) // 2, 1), len(words)):
        head, tail = " ".join(words[:length]), " ".join(words[-length:])
        if quotation.endswith(f" {head} ") or quotation.startswith(f" {tail} "):
            return True
    return False


def _texts(criterion: Criterion) -> tuple[str, ...]:
    return _words(criterion.text), _words(criterion.result), _words(criterion.title)


def _words(text: str) -> str:
    """With a space at each end, so that `in` finds whole words only."""
    return f" {' '.join(_WORD.findall(unicodedata.normalize('NFC', text).casefold()))} "
