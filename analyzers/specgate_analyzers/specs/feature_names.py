"""What each spec's feature is called."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from specgate_analyzers.specs.dialects import dialects_at
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.discovery import is_main_file


@dataclass(frozen=True)
class SpecFile:
    path: str
    feature: str
    named_by_folder: bool


def name_features(files: Iterable[str], dialects: Sequence[Dialect]) -> dict[str, SpecFile]:
    """Features that would share a name, or a report, get more of their paths."""
    paths = [PurePosixPath(file) for file in dict.fromkeys(files)]
    by_folder = _named_by_folder(paths)
    parts = {p: p.parent.parts if p in by_folder else _own_parts(p, dialects) for p in paths}
    names = {path: _joined(parts[path], 1) for path in paths}
    for depth in range(2, max(map(len, parts.values()), default=0) + 2):
        uses = Counter(name.casefold() for name in names.values())
        for path in (path for path in paths if uses[names[path].casefold()] > 1):
            names[path] = _joined(parts[path] if depth <= len(parts[path]) else path.parts, depth)
    return {str(p): SpecFile(str(p), names[p], p in by_folder) for p in paths}


def _named_by_folder(paths: Sequence[PurePosixPath]) -> set[PurePosixPath]:
    """The main files that have a folder to themselves. A bugfix.md takes no other's name away."""
    main = [
        path for path in paths if is_main_file(path.name) and path.parent.name not in ("", "..")
    ]
    rivals = Counter(path.parent for path in main if path.name != "bugfix.md")
    return {path for path in main if rivals[path.parent] == (0 if path.name == "bugfix.md" else 1)}


def _own_parts(path: PurePosixPath, dialects: Sequence[Dialect]) -> tuple[str, ...]:
    for dialect in dialects_at(str(path), dialects):
        if dialect.feature_name:
            return (*path.parent.parts, dialect.feature_name(path.stem))
    return path.with_suffix("").parts


def _joined(parts: Sequence[str], depth: int) -> str:
    return "-".join(part.lstrip(".") or "up" for part in parts[-depth:])
