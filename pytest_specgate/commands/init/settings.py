"""Finds the specs, and adds the settings that pyproject.toml lacks."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import tomli_w

from pytest_specgate.commands.init.plan import Updates, appended, with_line_ends_of
from pytest_specgate.commands.plugins import load_project_specs
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import SETTINGS_FILE, TABLE, parse_toml
from specgate_analyzers.python.collection_settings import CONFIG_FILES
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.dialects import all_dialects
from specgate_analyzers.specs.discovery import inner_project, is_main_file, normalised, usual_specs
from specgate_analyzers.specs.model import Specs

_HEADING = re.compile(rf"""(?m)^[ \t]*\[\s*tool\s*\.\s*["']?{TABLE}["']?\s*\].*\n""")
# A heuristic. The preview shows what it found, and --spec-path overrides it.
_NAMED_LIKE_A_SPEC = re.compile(
    r"(?i)(?<![a-z])(spec(ification)?|requirement|feature|story|storie|acceptance|prd)s?(?![a-z])"
)


def find_specs(
    tree: SourceTree, settings: Settings, given: Sequence[str]
) -> tuple[Specs, list[str]]:
    """The specs, and the `paths` that must be set to lead to them."""
    paths = [normalised(tree, path) for path in given]
    if settings.paths:
        if paths and paths != [normalised(tree, path) for path in settings.paths]:
            raise InputError("already sets `paths`: edit them there", SETTINGS_FILE)
        return load_project_specs(tree, settings), []
    paths = paths or _unusual_places(tree, settings)
    return load_project_specs(tree, replace(settings, paths=tuple(paths))), paths


def _unusual_places(tree: SourceTree, settings: Settings) -> list[str]:
    dialects = all_dialects(())
    inner = inner_project(tree, dialects)
    is_another_project = inner and any((tree.root / inner / f).is_file() for f in CONFIG_FILES)
    if is_another_project or usual_specs(tree, dialects)[0]:
        return []
    places = set()
    for file in tree.files:
        if file.endswith((".md", ".feature")) and _NAMED_LIKE_A_SPEC.search(file):
            places.add(_place_of(file))
    outermost = (p for p in places if not any(p.startswith(f"{other}/") for other in places))
    return sorted(place for place in outermost if _holds_criteria(tree, settings, place))


def _place_of(file: str) -> str:
    """The folder of specs that it lies in, so that the next spec there gates too."""
    folder = posixpath.dirname(file)
    if is_main_file(file) and _NAMED_LIKE_A_SPEC.search(posixpath.dirname(folder)):
        return posixpath.dirname(folder)
    return folder if _NAMED_LIKE_A_SPEC.search(folder) else file


def _holds_criteria(tree: SourceTree, settings: Settings, place: str) -> bool:
    with suppress(InputError):
        specs = load_project_specs(tree, replace(settings, paths=(place,)))
        return any(feature.criteria for feature in specs.features)
    return False


def plan_settings(plan: Updates, paths: Sequence[str]) -> None:
    """Lines are only added, so that comments and layout stay."""
    file = posixpath.normpath(f"{plan.folder}/{SETTINGS_FILE}")
    old = plan.read(file) or ""
    expected = parse_toml(old)
    tools = expected.setdefault("tool", {})
    if not isinstance(tools, dict):
        raise InputError("`tool` must be a table", file)
    table = tools.setdefault(TABLE, {})
    lines = ""
    if paths:
        table["paths"] = list(paths)
        lines += tomli_w.dumps({"paths": table["paths"]})
    if "challenge" not in table:
        table["challenge"] = ["*"]
        lines += 'challenge = ["*"]  # each criterion\'s tests must catch faults written for it\n'
    if not lines:
        return
    if heading := _HEADING.search(old):
        new = old[: heading.end()] + with_line_ends_of(old, lines) + old[heading.end() :]
    else:
        new = appended(old, f"[tool.{TABLE}]\n{lines}")
    if _reads_as(new, expected):
        plan.put(file, new)
    else:
        plan.notes.append(
            f"{file} is left alone, as its [tool.{TABLE}] has no heading to write under. "
            f"Add this to it yourself:\n{lines.rstrip()}"
        )


def _reads_as(text: str, expected: dict[str, Any]) -> bool:
    with suppress(InputError):
        return parse_toml(text) == expected
    return False
