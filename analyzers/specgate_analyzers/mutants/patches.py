"""A mutant as a diff that `git apply` takes."""

import base64
import hashlib
import zlib
from collections.abc import Iterator

from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.python.sources import SourceTree

_CONTEXT_LINES = 3
_NAME_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_BINARY_ROW = 52  # bytes; git writes a row's length as a letter


def patch_for(tree: SourceTree, mutant: Mutant) -> str:
    """The patch, to be saved as UTF-8 and applied in the rootdir."""
    source, encoding = tree.text(mutant.file), tree.encoding(mutant.file)
    hunk = _hunk(source, mutant, bom="\ufeff" if encoding == "utf-8-sig" else "")
    if encoding.startswith("utf-8") or hunk.isascii():
        # Without a `diff --git` line, names count from the working folder, not from git's top.
        return f"--- {_name('a', mutant.file)}\n+++ {_name('b', mutant.file)}\n{hunk}"
    return _binary(mutant.file, source.encode(encoding), mutant.apply(source).encode(encoding))


def _hunk(source: str, mutant: Mutant, bom: str) -> str:
    start = source.rfind("\n", 0, mutant.start) + 1
    end = _next_line(source, mutant.end)
    top, bottom = start, end
    for _ in range(_CONTEXT_LINES):
        top = source.rfind("\n", 0, max(top - 1, 0)) + 1
        bottom = _next_line(source, bottom)

    def lines(text: str, offset: int) -> list[str]:
        *whole, last = (bom + text if text and not offset else text).split("\n")
        unended = [f"{last}\n\\ No newline at end of file\n"] if last else []
        return [f"{line}\n" for line in whole] + unended

    before, after = lines(source[top:start], top), lines(source[end:bottom], end)
    old = lines(source[start:end], start)
    new = lines(source[start : mutant.start] + mutant.replacement + source[mutant.end : end], start)
    first, kept = source.count("\n", 0, top) + 1, len(before) + len(after)
    marked = ((" ", before), ("-", old), ("+", new), (" ", after))
    body = "".join(mark + line for mark, part in marked for line in part)
    return f"@@ -{first},{kept + len(old)} +{first},{kept + len(new)} @@\n{body}"


def _next_line(source: str, offset: int) -> int:
    return source.find("\n", offset) + 1 or len(source)


def _name(side: str, file: str) -> str:
    escaped = file.translate(_NAME_ESCAPES)
    if escaped != file:
        return f'"{side}/{escaped}"'
    return f"{side}/{file}\t" if " " in file else f"{side}/{file}"


def _binary(file: str, old: bytes, new: bytes) -> str:
    """Lines in a legacy encoding cannot stand in a UTF-8 patch as text."""
    names = " ".join(_name(side, file).rstrip("\t") for side in "ab")
    header = f"diff --git {names}\nindex {_blob_id(old)}..{_blob_id(new)}\nGIT binary patch\n"
    return f"{header}literal {len(new)}\n{''.join(_binary_rows(zlib.compress(new)))}\n"


def _binary_rows(packed: bytes) -> Iterator[str]:
    for at in range(0, len(packed), _BINARY_ROW):
        row = packed[at : at + _BINARY_ROW]
        size = chr(ord("A") + len(row) - 1 if len(row) <= 26 else ord("a") + len(row) - 27)
        yield f"{size}{base64.b85encode(row, pad=True).decode()}\n"


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
