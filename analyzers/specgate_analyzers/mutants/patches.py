"""A mutant as a diff that `git apply` takes."""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from itertools import groupby

from specgate_analyzers.mutants.model import Mutant, Splice
from specgate_analyzers.python.sources import SourceTree

_CONTEXT_LINES = 3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_UNENDED = "\n\\ No newline at end of file\n"
_NAME_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_BINARY_ROW = 52  # bytes; git writes a row's length as a letter


def spliced(tree: SourceTree, splices: Iterable[Splice]) -> dict[str, str]:
    """The text of each file with these splices in it. No two may overlap."""
    texts: dict[str, str] = {}
    for splice in sorted(splices, reverse=True):
        text = texts.get(splice.file, tree.text(splice.file))
        texts[splice.file] = text[: splice.start] + splice.replacement + text[splice.end :]
    return texts


def shared_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters two texts share at the start, and then at the end."""
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[~n] != new[~n]), shortest - head)
    return head, tail


def patch_for(tree: SourceTree, mutant: Mutant) -> str:
    """The patch, to be saved as UTF-8 and applied in the rootdir."""
    by_file = groupby(sorted(mutant.splices), key=lambda splice: splice.file)
    return "".join(_patch(tree, file, list(splices)) for file, splices in by_file)


def _patch(tree: SourceTree, file: str, splices: list[Splice]) -> str:
    source, encoding = tree.text(file), tree.encoding(file)
    changed = spliced(tree, splices)[file]
    bom = "\ufeff" if encoding == "utf-8-sig" else ""
    if len(splices) == 1:
        hunks = _hunk(source, splices[0], bom)
    else:
        hunks = _hunks(bom + source, bom + changed)
    if encoding.startswith("utf-8") or hunks.isascii():
        # Without a `diff --git` line, names count from the working folder, not from git's top.
        return f"--- {_name('a', file)}\n+++ {_name('b', file)}\n{hunks}"
    return _binary(file, source.encode(encoding), changed.encode(encoding, "replace"))


def _hunks(old: str, new: str) -> str:
    """difflib reads the whole file, which is too slow for the many mutants of one splice."""
    rows = list(unified_diff(_LINE.findall(old), _LINE.findall(new), n=_CONTEXT_LINES))[2:]
    return "".join(row if row.endswith("\n") else row + _UNENDED for row in rows)


def _hunk(source: str, splice: Splice, bom: str) -> str:
    start = source.rfind("\n", 0, splice.start) + 1
    end = _next_line(source, splice.end)
    top, bottom = start, end
    for _ in range(_CONTEXT_LINES):
        top = source.rfind("\n", 0, max(top - 1, 0)) + 1
        bottom = _next_line(source, bottom)

    def lines(text: str, offset: int) -> list[str]:
        *whole, last = (bom + text if text and not offset else text).split("\n")
        unended = [last + _UNENDED] if last else []
        return [f"{line}\n" for line in whole] + unended

    before, after = lines(source[top:start], top), lines(source[end:bottom], end)
    old = lines(source[start:end], start)
    new = lines(source[start : splice.start] + splice.replacement + source[splice.end : end], start)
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
