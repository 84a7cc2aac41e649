"""Places that show what stood at the base and what stands now."""

import ast
import re
from dataclasses import replace

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings_file import SETTINGS_FILE
from specgate_analyzers.core.text import split_lines
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Function


def content(tree: SourceTree, file: str) -> bytes:
    """A file's bytes with git's line ends; nothing if it is not there."""
    try:
        return (tree.root / file).read_bytes().replace(b"\r\n", b"\n")
    except OSError:
        return b""


def at_base(place: Place) -> Place:
    """Marks a place as one of the merge base, which no editor can open."""
    return replace(place, file=f"base:{place.file}")


def line_at(tree: SourceTree, file: str, line: int) -> Place:
    lines = content(tree, file).splitlines()[line - 1 : line]
    return Place(file, line, b"".join(lines).decode("utf-8", "replace").strip())


def quote(tree: SourceTree, file: str, node: ast.stmt | ast.expr) -> Place:
    """A statement in full; of a function, its first line."""
    lines = split_lines(tree.text(file))
    last = node.lineno if isinstance(node, Function) else None
    return Place(
        file, node.lineno, "\n".join(lines[node.lineno - 1 : last or node.end_lineno]).strip()
    )


def settings_line(tree: SourceTree, word: str) -> Place:
    """The first line of our table that holds the word; else the file as a whole."""
    lines = content(tree, SETTINGS_FILE).decode("utf-8", "replace").split("\n")
    start = next((n for n, line in enumerate(lines) if "tool.pytest-specgate" in line), 0)
    pattern = re.compile(rf"[^#]*(?<!\w){re.escape(word).replace('_', '[_-]')}(?![\w-])")
    number = next((n for n in range(start, len(lines)) if pattern.match(lines[n])), None)
    return Place(SETTINGS_FILE, 0) if number is None else line_at(tree, SETTINGS_FILE, number + 1)
