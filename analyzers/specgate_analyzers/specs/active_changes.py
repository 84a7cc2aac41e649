"""OpenSpec's active changes: which there are, and which capability each of their deltas is for.

A delta is `openspec/changes/ID/specs/CAPABILITY/spec.md`. It is never a feature of its own: it is
laid over its capability, so that every name stays the same when the change is archived.
"""

import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.markdown.outline import read_document
from specgate_analyzers.specs.model import ActiveChange

_HOME = re.compile(r"(?:.*/)?openspec(?=/(?:specs|changes)/)")
_DELTA = re.compile(
    rf"(?P<folder>(?P<home>{_HOME.pattern})/changes/(?!archive/)[^/]+)(?P<spec>/specs/.+/spec\.md)"
)


@dataclass(frozen=True)
class Delta:
    file: str
    change: ActiveChange


def capability_spec(file: str) -> str:
    """The spec that a delta is archived into, which need not exist yet. Any other file as it is."""
    delta = _DELTA.fullmatch(file)
    return delta["home"] + delta["spec"] if delta else file


def find_deltas(
    tree: SourceTree, specs: Iterable[str], paths: Collection[str], features: Collection[str]
) -> dict[str, list[Delta]]:
    """By capability spec. A change that `paths` or `features` name counts as begun."""
    files_of = defaultdict(list)
    for home in sorted({found[0] for spec in specs if (found := _HOME.match(spec))}):
        pattern = f"{glob.escape(home)}/changes/*/specs/**/spec.md"
        for path in sorted(glob.glob(pattern, root_dir=tree.root, recursive=True)):
            if delta := _DELTA.fullmatch(Path(path).as_posix()):
                files_of[delta["folder"]].append(delta[0])
    deltas = defaultdict(list)
    for folder, files in files_of.items():
        by_path = any(f"{path}/".startswith(f"{folder}/") for path in paths)
        named = by_path or key_of(folder.rpartition("/")[2]) in map(key_of, features)
        change = ActiveChange(folder, tuple(files), named or _is_begun(tree, folder))
        for file in files:
            deltas[capability_spec(file)].append(Delta(file, change))
    return dict(deltas)


def will_be_under(spec: str, paths: Iterable[str]) -> bool:
    """Whether a folder or glob will lead to a capability's spec once archiving has written it."""
    return any(spec.startswith(f"{path}/") or fnmatchcase(spec, path) for path in paths)


def _is_begun(tree: SourceTree, folder: str) -> bool:
    """Only a list of tasks with none ticked shows that work has not begun."""
    file = f"{folder}/tasks.md"
    if not (tree.root / file).is_file():
        return True
    text = read_spec_text(tree, file)
    tasks = [each for each in read_document(text, file).root.walk() if each.tick is not None]
    lines = text.split("\n")
    # Marks such as [~] and [/] stand for work in progress.
    return not tasks or any("[ ]" not in lines[task.line - 1] for task in tasks)
