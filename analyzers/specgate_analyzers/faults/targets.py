"""The files that a fault may edit, and the search among them for code that has moved."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property
from posixpath import basename, splitext

from specgate_analyzers.core.baseline import BASELINE_FILE
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import line_of, split_lines
from specgate_analyzers.faults.matching import Match, Text
from specgate_analyzers.faults.model import TextEdit, Unfit
from specgate_analyzers.python.collection_settings import CONFIG_FILES
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.specs.model import Feature

LARGEST_FILE = 2 * 2**20
_OF_THE_GATE = re.compile(r"(.*\.)?(faults\.toml|validation\.md)")
_PIECE = re.compile(r"\w+|\S")
_ALIKE = 0.6
_LINES_NAMED = 5


class Targets:
    def __init__(self, tree: SourceTree, features: Sequence[Feature]) -> None:
        self.tree = tree
        self._specs = {file for feature in features for file in feature.files}
        self.text = cache(self._read)

    def objection(self, file: str) -> str:
        """Why no fault may edit this file, or nothing."""
        real = None if "\0" in file else self.tree.relative(file)
        if real is None or ((self.tree.root / real).exists() and real not in self._files):
            return f"{file} is outside the project"
        if real in self._specs or _OF_THE_GATE.fullmatch(basename(real)):
            return f"{file} belongs to the spec, and a fault must change the code"
        if basename(real) in (*CONFIG_FILES, BASELINE_FILE):
            return f"{file} holds settings, and a fault must change the code"
        if self.tree.is_test_code(real) or "__snapshots__" in real.split("/"):
            return f"{file} belongs to the tests, and a fault must change the code"
        return ""

    def locate(self, edit: TextEdit, *, anywhere: bool) -> tuple[str, Match]:
        """The one place that holds the old text. With `anywhere`, it may be in another file."""
        file = self.tree.relative(edit.file) or edit.file
        old = Text(edit.old, python=file.endswith(".py"))
        if not old.tokens:
            raise Unfit("`old` holds only a comment, which may come and go; give code")
        exists = file in self._files
        matches = self.text(file).find(old) if exists else []
        if len(matches) == 1:
            return file, matches[0]
        if matches:
            lines = [str(line_of(self.text(file).text, m.start)) for m in matches[:_LINES_NAMED]]
            where = f"{len(matches)} times in {file}, on lines {', '.join(lines)}"
            raise Unfit(f"{excerpt(edit.old)} stands {where}; `old` needs more of its surroundings")
        others = self._elsewhere(file, old) if anywhere else []
        if len(others) == 1 and (not exists or self._has_moved(file, edit.old, *others[0])):
            return others[0]
        if not exists:
            raise Unfit(f"there is no file {file}, and no one other holds {excerpt(edit.old)}")
        nearest = self._nearest(file, edit.old, whole_lines=False)
        hint = f"; the nearest is {excerpt(nearest.text)}" if nearest else ""
        raise Unfit(f"{excerpt(edit.old)} is not in {file}{hint}", nearest)

    @cached_property
    def _files(self) -> frozenset[str]:
        return frozenset(self.tree.files)

    def _read(self, file: str) -> Text:
        try:
            if (self.tree.root / file).stat().st_size > LARGEST_FILE:
                raise Unfit(f"{file} is over 2 MB, the limit for a file with a written fault")
            return Text(self.tree.text(file), python=file.endswith(".py"))
        except (OSError, UnreadableSource) as error:
            raise Unfit(f"{file} cannot be read as text") from error

    def _elsewhere(self, named: str, old: Text) -> list[tuple[str, Match]]:
        rarest = max((token.text for token in old.required), key=len, default="")
        found = []
        for file in self.tree.files:
            if file == named or splitext(file)[1] != splitext(named)[1]:
                continue
            with suppress(Unfit):
                if rarest in self.text(file).text and not self.objection(file):
                    found += [(file, match) for match in self.text(file).find(old)]
        return found

    def _has_moved(self, file: str, old: str, other: str, match: Match) -> bool:
        """Where the file still has such code, it was changed, and the other is a look-alike."""
        whole_lines = self.text(other).indent_at(match.start) is not None
        is_gone = self._nearest(file, old, whole_lines=whole_lines) is None
        return is_gone or self._imports_from(file, other, match)

    def _nearest(self, file: str, old: str, *, whole_lines: bool) -> Place | None:
        """The lines that are most like the old text, if any are."""
        sought, height = _PIECE.findall(old), old.strip().count("\n") + 1
        lines = [line.strip() for line in split_lines(self.text(file).text)]
        comparison = SequenceMatcher(None, b=sought, autojunk=False)
        best, nearest = (_ALIKE, 0.0), None
        for number, line in enumerate(lines):
            window = "\n".join(lines[number : number + height])
            pieces = _PIECE.findall(window)
            if not line or sum(each in pieces for each in sought) < _ALIKE * len(sought):
                continue
            comparison.set_seq1(pieces)
            share = sum(block.size for block in comparison.get_matching_blocks()) / len(sought)
            likeness = (comparison.ratio() if whole_lines else share, comparison.ratio())
            if likeness > best:
                best, nearest = likeness, Place(file, number + 1, window)
        return nearest

    def _imports_from(self, file: str, other: str, match: Match) -> bool:
        """Whether a file imports the very definition in which the match lies, as after a move."""
        if not file.endswith(".py"):
            return False
        try:
            importer, module = self.tree.module(file), self.tree.module(other)
        except UnreadableSource:
            return False
        line = line_of(self.text(other).text, match.end)
        holder = next((node for node in module.body if line <= (node.end_lineno or 0)), None)
        if isinstance(holder, ast.Assign):
            name = ast.unparse(holder.targets[0])
        else:
            name = getattr(holder, "name", "")
        return any(isinstance(n, ast.alias) and n.name == name for n in ast.walk(importer))


def excerpt(code: str) -> str:
    """Code for a message: on one line, short, in backticks."""
    flat = " ".join(code.replace("`", "'").split())
    return f"`{flat}`" if len(flat) <= 100 else f"`{flat[:99]}…`"
