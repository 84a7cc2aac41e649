"""The one error that users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(Exception):
    """Bad input. Shown as one message with its place, without a traceback; the exit status is 4."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (file, line) if part)
        super().__init__(f"{place}: {message}" if place else message)


@contextmanager
def reading(file: str | Path) -> Iterator[None]:
    """Around the reading of a file that the user must have."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", str(file)) from error


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that names the nearest known word; or nothing."""
    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), spellings, n=1, cutoff=0.5)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""
