"""Which files and which mutants a run takes. What makes them is imported only then."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Lines, Mutant, Survey, awaits_sensor
from specgate_analyzers.python.sources import SourceTree


def files_in_scope(tree: SourceTree, settings: Settings, survey: Survey) -> tuple[str, ...]:
    if settings.source:
        chosen = {file for path in settings.source for file in _source_files(tree, path)}
    else:
        ran = (survey.at_import, *survey.by_test.values())
        chosen = {file for lines in ran for file in lines}.intersection(tree.project_code)
    excluded = {file for path in settings.exclude for file in _under(tree, path, chosen)}
    return tuple(sorted(chosen - excluded))


def _source_files(tree: SourceTree, path: str) -> list[str]:
    files = _under(tree, path, tree.project_code)
    if not files:
        folders = {file.rpartition("/")[0] for file in tree.project_code}
        hint = did_you_mean(path, sorted({*tree.project_code, *folders}))
        raise InputError(f"the source {path!r} holds no Python file that is not a test.{hint}")
    return files


def _under(tree: SourceTree, path: str, files: Iterable[str]) -> list[str]:
    """The files that a file's name, a folder's name or a glob takes."""
    name = tree.relative(path)
    if name is None:
        return []
    globs = (name, f"{name}/*", name.replace("**/", ""))
    return [
        file
        for file in files
        if name == "."
        or f"{file}/".startswith(f"{name}/")
        or any(fnmatchcase(file, g) for g in globs)
    ]


def full_mutants(
    tree: SourceTree, file: str, settings: Settings, changed: Lines | None
) -> tuple[Mutant, ...]:
    """Every mutant of a file, in source order. Raises `UnreadableSource`, which names it."""
    if changed is not None and not changed.get(file):
        return ()
    from specgate_analyzers.mutants.full import every_mutant

    return every_mutant(tree, file, settings, None if changed is None else changed[file])


def light_mutants(
    tree: SourceTree,
    settings: Settings,
    judgements: Sequence[Judgement],
    checks: Mapping[str, TestChecks],
    survey: Survey,
    changed: Lines | None,
) -> tuple[Mutant, ...]:
    """The mutants aimed at criteria whose tests passed, most valuable first."""
    waiting = [each for each in judgements if awaits_sensor(each)]
    if not waiting:
        return ()
    from specgate_analyzers.mutants.light.aiming import aimed_mutants
    from specgate_analyzers.mutants.light.codebase import Codebase

    code = Codebase(tree, files_in_scope(tree, settings, survey), survey, changed or {})
    return aimed_mutants(code, waiting, checks)
