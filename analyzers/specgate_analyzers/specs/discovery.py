"""Which files are specs: those in the usual places, and those that paths lead to."""

import glob
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PurePosixPath

from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.repository import path_from, ways_up
from specgate_analyzers.python.collection_settings import CONFIG_FILES
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.dialects import dialects_at
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.rules.spec_not_gated import folder_without_spec, specs_not_adopted

# A folder's spec is the first of these that it holds, and its feature takes the folder's name.
MAIN_FILES = ("spec.md", "requirements.md", "task.md", "plan.md", "bugfix.md")
_SUFFIXES = (".md", ".markdown", ".feature")
_REPORT = re.compile(r"(?:^|[./])validation(?:\.previous(?:\.\d+)?)?\.md$")
_CHANGE_NOTES = re.compile(r"(?:^|/)openspec/changes/(?!archive/)[^/]+/(?!specs/.+/spec\.md$)")

# Each file, and whether it is surely meant as a spec. The others may turn out to hold no criteria.
SpecPaths = dict[str, bool]


@dataclass
class _Found:
    """What the places of the optional dialects, or of the others, hold below one folder."""

    way_up: str
    files: SpecPaths = field(default_factory=dict)
    paths: dict[str, None] = field(default_factory=dict)  # for the setting, to name the same files


def usual_specs(tree: SourceTree, dialects: Sequence[Dialect]) -> tuple[SpecPaths, list[Finding]]:
    """The specs nearest to the rootdir, and a notice for all that this passes over."""
    ways = ways_up(tree.root)
    found = [
        _find(tree, way_up, [each for each in dialects if each.optional == optional])
        for optional in (False, True)
        for way_up in ways
    ]
    chosen, *passed_over = [each for each in found if each.files] or [_Found("")]
    files = [file for each in found for file in each.files]
    notices = list(
        map(folder_without_spec, _folders_without_spec(tree, chosen.way_up, dialects, files))
    )
    for each in passed_over:
        # A folder further up with a settings file is another project, with a gate of its own.
        is_above = len(each.way_up) > len(chosen.way_up)
        if not (is_above and any((tree.root / each.way_up / f).is_file() for f in CONFIG_FILES)):
            notices.append(specs_not_adopted(list(each.paths), list(chosen.paths)))
    return chosen.files, notices


def _find(tree: SourceTree, way_up: str, dialects: Sequence[Dialect]) -> _Found:
    found = _Found(way_up)
    for dialect in dialects:
        for place in dialect.places:
            for file in _matching(tree, way_up + place):
                if not _REPORT.search(file) and not _is_plan_of_spec(tree, file):
                    found.files[file] = not dialect.optional
                    folder = place.partition("/")[0] if dialect.optional else fixed_part(place)
                    found.paths[way_up + folder] = None
    return found


def _is_plan_of_spec(tree: SourceTree, file: str) -> bool:
    return file.endswith("/plan.md") and (tree.root / file).with_name("spec.md").is_file()


def inner_project(tree: SourceTree, dialects: Sequence[Dialect]) -> str | None:
    """The first folder below the rootdir that has specs in its own usual places."""
    for file in (each for each in tree.files if each.endswith(_SUFFIXES)):
        path = PurePosixPath(file)
        for place in (place for each in dialects for place in each.places):
            if path.match(place) and (home := path.parts[: -len(place.split("/"))]):
                return "/".join(home)
    return None


def fixed_part(pattern: str) -> str:
    """The folders of a glob before its first wildcard."""
    return "/".join(takewhile(lambda part: not glob.has_magic(part), pattern.split("/")))


def _folders_without_spec(
    tree: SourceTree, way_up: str, dialects: Sequence[Dialect], specs: Iterable[str]
) -> Iterator[str]:
    """Folders in a usual place that hold Markdown, and no spec."""
    with_spec = {str(folder) for spec in specs for folder in PurePosixPath(spec).parents}
    patterns = {way_up + _folder_pattern(place) for each in dialects for place in each.places}
    folders = {f for p in patterns for f in glob.glob(p, root_dir=tree.root)}
    for folder in sorted({Path(each).as_posix() for each in folders} - with_spec):
        if posixpath.basename(folder) != "archive" and (tree.root / folder).is_dir():
            pages = (page.name for page in (tree.root / folder).rglob("*.md"))
            if not all(map(_REPORT.search, pages)):
                yield folder


def _folder_pattern(place: str) -> str:
    """`specs/*` for `specs/*/spec.md`, and `tasks` for `tasks/*.md`."""
    folder = posixpath.dirname(place)
    depth = len(PurePosixPath(fixed_part(folder)).parts) + 1
    return "/".join(folder.split("/")[:depth])


def specs_at(tree: SourceTree, paths: Iterable[str], dialects: Sequence[Dialect]) -> SpecPaths:
    """The files that paths and globs lead to."""
    files: SpecPaths = {}
    for given in paths:
        path = normalised(tree, given)
        if (tree.root / path).is_file():
            files[path] = True
            continue
        is_folder = (tree.root / path).is_dir()
        inside = _in_folder(tree, path, dialects) if is_folder else _matching(tree, path)
        found = [file for file in inside if _may_be_spec(file, path)]
        if not found:
            raise InputError(_nothing_at(tree, path), given)
        for file in found:
            files.setdefault(file, is_main_file(file))
    return files


def normalised(tree: SourceTree, given: str) -> str:
    """A path or glob from the rootdir, with forward slashes."""
    path = posixpath.normpath(given.replace("\\", "/"))
    if not posixpath.isabs(path) and path.split("/")[0] != "..":
        return path
    if inside := path_from(tree.root, path):
        return inside
    raise InputError(
        "is outside the project and its git repository, where no report can point", given
    )


def is_main_file(file: str) -> bool:
    return posixpath.basename(file).lower() in MAIN_FILES


def _matching(tree: SourceTree, pattern: str) -> list[str]:
    found = glob.glob(pattern, root_dir=tree.root, recursive=True)
    return sorted(Path(file).as_posix() for file in found if not (tree.root / file).is_dir())


def _in_folder(tree: SourceTree, folder: str, dialects: Sequence[Dialect]) -> list[str]:
    """Beside a spec.md, files such as design.md and tasks.md are its companions, not specs."""
    files = [file for file in _files_below(tree, folder) if file.endswith(_SUFFIXES)]
    # Most of such a tool's folder is plans, reviews and research.
    name = posixpath.basename(folder)
    if tools := [
        d for d in dialects if d.optional and any(p.startswith(f"{name}/") for p in d.places)
    ]:
        return [file for file in files if dialects_at(file, tools)] or files
    main: dict[str, str] = {}
    for name in reversed(MAIN_FILES):
        main |= {posixpath.dirname(f): f for f in files if posixpath.basename(f).lower() == name}
    homes = {home for home, file in main.items() if _is_home(file, folder, dialects)}
    return [
        file
        for file in files
        if file.endswith((".feature", "/bugfix.md"))
        or main.get(posixpath.dirname(file)) == file
        or homes.isdisjoint(str(parent) for parent in PurePosixPath(file).parents)
    ]


def _files_below(tree: SourceTree, folder: str) -> list[str]:
    if folder.split("/")[0] != "..":
        return [file for file in tree.files if folder == "." or file.startswith(f"{folder}/")]
    outer = SourceTree(tree.root / folder)
    specs = (outer.root / file for file in outer.files if file.endswith(_SUFFIXES))
    return [name for path in specs if (name := path_from(tree.root, path))]


def _is_home(spec: str, folder: str, dialects: Sequence[Dialect]) -> bool:
    """A docs folder with one requirements.md among other specs is not that feature's own."""
    if dialects_at(spec, dialects):
        return True
    return posixpath.dirname(spec) != folder and spec.endswith("/spec.md")


def _may_be_spec(file: str, asked: str) -> bool:
    if "changes/archive/" in file and "changes/archive" not in asked:
        return False
    return file.endswith(_SUFFIXES) and not (_REPORT.search(file) or _CHANGE_NOTES.search(file))


def _nothing_at(tree: SourceTree, path: str) -> str:
    if (tree.root / path).is_dir():
        return "holds no Markdown or .feature file that could be a spec"
    if glob.has_magic(path):
        return "matches no Markdown or .feature file"
    return f"no such spec.{did_you_mean(path, (f for f in tree.files if f.endswith(_SUFFIXES)))}"
