"""Two states of a project, and the files and lines in which they differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Set
from difflib import SequenceMatcher
from functools import cached_property

from specgate_analyzers.changes.quoting import content
from specgate_analyzers.core.baseline import BASELINE_FILE
from specgate_analyzers.mutants.model import Lines
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.dialects.bmad import SPRINT_STATUS

_SPEC_ENDINGS = (".md", ".markdown", ".feature", "faults.toml", SPRINT_STATUS)
_COMPARED_SUFFIXES = (".py", ".toml", ".ini", ".cfg", *_SPEC_ENDINGS)
_SNAPSHOT = re.compile(
    r"(^|/)__snapshots__/|\.(ambr|snap|golden)$|\.approved\.\w+$"
    r"|(^|/)test(s|ing)?/(.*/)?(snapshots?|golden|expected|test_\w+)/.*(?<!\.py)(?<!\.pyc)$"
)


def is_snapshot(file: str) -> bool:
    return bool(_SNAPSHOT.search(file))


def is_compared_spec(file: str) -> bool:
    """Whether a file may be a spec, or be read with one."""
    return file.lower().endswith(_SPEC_ENDINGS)


def is_compared(file: str) -> bool:
    return file.lower().endswith(_COMPARED_SUFFIXES) or file == BASELINE_FILE or is_snapshot(file)


def _existing(tree: SourceTree, files: Collection[str]) -> list[str]:
    return [file for file in files if (tree.root / file).is_file()]


class Change:
    def __init__(
        self,
        before: SourceTree,
        after: SourceTree,
        versioned: Set[str],
        outer: Collection[str] = (),
    ) -> None:
        """`versioned` names the files of `after` that git tracks or would; no others are new.

        `outer` names the specs outside the rootdir, on either side.
        """
        self.before, self.after = before, after
        old = self.files_before = {*before.files, *_existing(before, outer)}
        new = {f for f in after.files if f in old or (f in versioned and is_compared(f))}
        new.update(_existing(after, outer))
        self.added, self.removed = new - old, old - new
        self.edited = {f for f in old & new if content(before, f) != content(after, f)}
        self.files = self.added | self.removed | self.edited
        self.touches_code = any(f.endswith(".py") and not after.is_test_code(f) for f in self.files)

    @cached_property
    def lines(self) -> Lines:
        """The new and edited lines of Python files."""
        changed = {}
        for file in sorted(f for f in self.added | self.edited if f.endswith(".py")):
            every = range(1, len(content(self.after, file).splitlines()) + 1)
            if lines := frozenset(every) - self.kept_lines(file).keys():
                changed[file] = lines
        return changed

    def kept_lines(self, file: str) -> dict[int, int]:
        """For each line that the change left as it was, its number before."""
        old = content(self.before, self.origin(file)).splitlines()
        blocks = SequenceMatcher(None, old, content(self.after, file).splitlines())
        return {
            start + step + 1: was + step + 1
            for was, start, size in blocks.get_matching_blocks()
            for step in range(size)
        }

    def origin(self, file: str) -> str:
        """A file's name before the change."""
        return self._renames.get(file, file)

    @cached_property
    def _renames(self) -> dict[str, str]:
        """Each new file that shares most of its lines with a removed one."""
        holders = defaultdict(list)
        for file in sorted(self.removed):
            for line in set(content(self.before, file).splitlines()):
                holders[line].append(file)
        if not holders:
            return {}
        renames = {}
        for file in sorted(self.added):
            lines = set(content(self.after, file).splitlines())
            # A line that many files hold, such as an import, says nothing of where it came from.
            telling = [line for line in lines if line.strip() and len(holders[line]) <= 5]
            votes = Counter(holder for line in telling for holder in holders[line])
            best = max(sorted(votes), key=votes.__getitem__, default=None)
            if best and votes[best] * 2 >= len(telling):
                renames[file] = best
        return renames
