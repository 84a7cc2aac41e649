"""The bytes of a file that people edit, as text, however their editor saved it."""

import unicodedata

from specgate_analyzers.core.errors import InputError, reading
from specgate_analyzers.python.sources import SourceTree

MAX_BYTES = 5 * 1024 * 1024
_PLAIN = str.maketrans(
    dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u200b\ufeff", "")
)


def read_text(tree: SourceTree, file: str) -> str:
    """The text as it was written, with `\\n` line ends."""
    return _decode(_read_bytes(tree, file), file)


def read_spec_text(tree: SourceTree, file: str) -> str:
    """The text with plain spaces and straight quotes too. Lines keep their numbers."""
    return decode_spec(_read_bytes(tree, file), file)


def decode_spec(content: bytes, file: str) -> str:
    return unicodedata.normalize("NFC", _decode(content, file).translate(_PLAIN))


def _read_bytes(tree: SourceTree, file: str) -> bytes:
    with reading(file), (tree.root / file).open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def _decode(content: bytes, file: str) -> str:
    from bs4.dammit import UnicodeDammit

    if len(content) > MAX_BYTES:
        raise InputError("is over 5 MB, the limit for a spec: split it by feature", file)
    if not content:
        return ""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    # Any other encoding is the guess of whichever detector happens to be installed.
    is_known = str(decoded.original_encoding).startswith(("utf-", "cp1252"))
    if not is_known or "\0" in text or (text and decoded.contains_replacement_characters):
        raise InputError("is binary, or text in an unknown encoding: save it as UTF-8", file)
    return text.replace("\r\n", "\n").replace("\r", "\n")
