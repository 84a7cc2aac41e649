"""A spec file's bytes to clean text, however an editor saved it."""

import codecs
import unicodedata

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.python.sources import SourceTree

MAX_BYTES = 5 * 1024 * 1024
# UTF-32's mark starts with UTF-16's, so it comes first.
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_PLAIN = str.maketrans(
    dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u200b\ufeff", "")
)


def read_spec_text(tree: SourceTree, file: str) -> str:
    """The text with `\\n` line ends, plain spaces and straight quotes. Lines keep their numbers."""
    try:
        with (tree.root / file).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file) from error
    return decode_spec(content, file)


def decode_spec(content: bytes, file: str) -> str:
    if len(content) > MAX_BYTES:
        raise InputError("is over 5 MB, the limit for a spec: split it by feature", file)
    text = _decode(content)
    if text is None or "\0" in text:
        raise InputError("is binary, or text in an unknown encoding: save it as UTF-8", file)
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", lines.translate(_PLAIN))


def _decode(content: bytes) -> str | None:
    marked = [encoding for mark, encoding in _BOMS.items() if content.startswith(mark)]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        try:
            return content.decode(encoding)
        except UnicodeError:
            continue
    return None
