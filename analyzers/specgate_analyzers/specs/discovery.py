"""Which files are specs, and what their features are called."""

import glob
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.dialects import all_dialects
from specgate_analyzers.specs.dialects.dialect import Dialect

_CONVENTIONAL = frozenset({"spec.md", "requirements.md", "task.md", "plan.md"})
_SUFFIXES = (".md", ".markdown", ".feature")


@dataclass(frozen=True)
class SpecFile:
    path: str
    feature: str
    named_by_folder: bool


def usual_places(dialects: Sequence[Dialect]) -> list[str]:
    return [place for dialect in dialects for place in dialect.places]


def usual_specs(tree: SourceTree, dialects: Sequence[Dialect]) -> list[str]:
    found = (file for place in usual_places(dialects) for file in _matching(tree, place))
    return [file for file in found if not _is_report(file)]


def specs_at(tree: SourceTree, paths: Iterable[str]) -> dict[str, bool]:
    """The files that paths and globs lead to, and whether each is surely meant as a spec."""
    files: dict[str, bool] = {}
    for given in paths:
        path = posixpath.normpath(given.replace("\\", "/"))
        if posixpath.isabs(path) or path.split("/")[0] == "..":
            path = tree.relative(path) or ""
            if not path:
                raise InputError("is outside the project, where no report can point", given)
        if (tree.root / path).is_file():
            files[path] = True
            continue
        inside = _in_folder(tree, path) if (tree.root / path).is_dir() else _matching(tree, path)
        found = [file for file in inside if _may_be_spec(file, path)]
        if not found:
            raise InputError(_nothing_at(tree, path), given)
        files.update({file: files.get(file, _is_conventional(file)) for file in found})
    return files


def name_features(files: Iterable[str]) -> dict[str, SpecFile]:
    """Features that would share a name, or a report, get more of their paths."""
    paths = [PurePosixPath(file) for file in dict.fromkeys(files)]
    sharing = Counter(path.parent for path in paths if _is_conventional(str(path)))
    by_folder = {
        path: _is_conventional(str(path)) and len(path.parts) > 1 and sharing[path.parent] == 1
        for path in paths
    }
    parts = {p: p.parent.parts if by_folder[p] else p.with_suffix("").parts for p in paths}
    names = {path: _joined(parts[path], 1) for path in paths}
    for depth in range(2, max(map(len, parts.values()), default=0) + 2):
        uses = Counter(name.casefold() for name in names.values())
        for path in (path for path in paths if uses[names[path].casefold()] > 1):
            names[path] = _joined(parts[path] if depth <= len(parts[path]) else path.parts, depth)
    return {str(p): SpecFile(str(p), names[p], by_folder[p]) for p in paths}


def _joined(parts: Sequence[str], depth: int) -> str:
    return "-".join(part.lstrip(".") or part for part in parts[-depth:])


def _matching(tree: SourceTree, pattern: str) -> list[str]:
    found = glob.glob(pattern, root_dir=tree.root, recursive=True)
    return sorted(Path(file).as_posix() for file in found if not (tree.root / file).is_dir())


def _in_folder(tree: SourceTree, folder: str) -> list[str]:
    """Beside a spec.md, files such as design.md and tasks.md are its companions, not specs."""
    prefix = "" if folder == "." else f"{folder}/"
    files = [file for file in tree.files if file.startswith(prefix) and file.endswith(_SUFFIXES)]
    main: dict[str, str] = {}
    for name in ("plan.md", "task.md", "requirements.md", "spec.md"):
        main |= {posixpath.dirname(f): f for f in files if posixpath.basename(f).lower() == name}
    homes = {home for home, file in main.items() if _is_home(file, folder)}
    return [
        file
        for file in files
        if file.endswith(".feature")
        or main.get(posixpath.dirname(file)) == file
        or homes.isdisjoint(str(parent) for parent in PurePosixPath(file).parents)
    ]


def _is_home(spec: str, folder: str) -> bool:
    """A docs folder with one requirements.md among other specs is not that feature's own."""
    usual = any(map(PurePosixPath(spec).match, usual_places(all_dialects())))
    return usual or (posixpath.dirname(spec) != folder and spec.endswith("/spec.md"))


def _may_be_spec(file: str, asked: str) -> bool:
    archived = "changes/archive/" in file and "changes/archive" not in asked
    return file.endswith(_SUFFIXES) and not archived and not _is_report(file)


def _is_conventional(file: str) -> bool:
    return posixpath.basename(file).lower() in _CONVENTIONAL


def _is_report(file: str) -> bool:
    return f".{posixpath.basename(file)}".endswith((".validation.md", ".validation.previous.md"))


def _nothing_at(tree: SourceTree, path: str) -> str:
    if (tree.root / path).is_dir():
        return "holds no Markdown or .feature file"
    if any(mark in path for mark in "*?["):
        return "matches no Markdown or .feature file"
    return f"no such spec.{did_you_mean(path, (f for f in tree.files if f.endswith(_SUFFIXES)))}"
