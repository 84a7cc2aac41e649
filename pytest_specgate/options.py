"""Turns pytest's options into a request, settings and report destinations. Options win."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_specgate.handover import report_formats
from pytest_specgate.reports.destinations import Destinations
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.repository import path_from
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import BadValue, read_setting, read_settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.result import Request

if TYPE_CHECKING:
    from specgate_analyzers.specs.dialects.dialect import Dialect


def read_request(config: pytest.Config) -> Request:
    option = config.option
    if not option.spec_coverage and (option.spec_feature or option.spec_task):
        raise InputError("--spec-feature and --spec-task need --spec-coverage")
    if option.spec_base == "":
        raise InputError("--spec-base is empty: give a branch or commit, such as origin/main")
    return Request(
        coverage=option.spec_coverage,
        lint=option.spec_lint,
        features=tuple(option.spec_feature or ()),
        tasks=tuple(option.spec_task or ()),
        base=option.spec_base,
        shard=None if option.spec_shard is None else _shard(option.spec_shard),
        part=option.spec_part,
        changed=option.spec_changed,
    )


def settings_with_options(config: pytest.Config, tree: SourceTree) -> Settings:
    option = config.option
    given: dict[str, Any] = {}
    for name in ("sensor", "operators", "workers", "budget"):
        if (text := getattr(option, f"spec_{name}")) is not None:
            given[name] = _checked(name, text)
    for name, flag in (("paths", "path"), ("source", "source")):
        if paths := getattr(option, f"spec_{flag}"):
            given[name] = tuple(_project_path(config, tree, flag, path) for path in paths)
    if option.spec_no_cache:
        given["cache"] = False
    if option.spec_strict:
        given["strict"] = True
    if not option.spec_coverage and given.get("sensor") != "full":
        given["sensor"] = "off"
    return replace(read_settings(tree.root), **given)


def read_destinations(config: pytest.Config) -> Destinations:
    files = {}
    for name in report_formats():
        if text := getattr(config.option, f"spec_{name}"):
            files[name] = config.invocation_params.dir / Path(text).expanduser()
    return Destinations(validation=not config.option.spec_no_write, files=files)


def added_dialects(config: pytest.Config) -> list["Dialect"]:
    """Those of plugins and conftest files. Each is asked alone, so that an error can name it."""
    from specgate_analyzers.specs.dialects.dialect import Dialect

    dialects: list[Dialect] = []
    for hook in reversed(config.hook.pytest_specgate_dialects.get_hookimpls()):
        given = hook.function(**dict.fromkeys(hook.argnames, config)) or []
        if not isinstance(given, list | tuple) or not all(isinstance(d, Dialect) for d in given):
            message = "`pytest_specgate_dialects` must return a list of Dialect"
            raise InputError(f"{message}, not {given!r}", hook.plugin_name)
        dialects += given
    return dialects


def report_files(config: pytest.Config, tree: SourceTree) -> list[str]:
    """The files in the project that this run was asked to write."""
    junit = getattr(config.option, "xmlpath", None)
    paths = filter(None, (*read_destinations(config).files.values(), junit))
    names = (tree.relative(config.invocation_params.dir / path) for path in paths)
    return [name for name in names if name]


def repeating_command(config: pytest.Config, request: Request, settings: Settings) -> str:
    """The options that decide the verdict, without those that only change how it is reached."""
    option = config.option
    words = ["pytest"]
    if request.coverage:
        words.append("--spec-coverage")
    if request.changed:
        words.append("--spec-changed")
    if request.lint:
        words.append("--spec-lint")
    if option.spec_path:
        words += [f"--spec-path={path}" for path in settings.paths]
    words += [f"--spec-feature={name}" for name in request.features]
    words += [f"--spec-task={task}" for task in request.tasks]
    if option.spec_source:
        words += [f"--spec-source={path}" for path in settings.source]
    for name in ("sensor", "operators", "base"):
        if value := getattr(option, f"spec_{name}"):
            words.append(f"--spec-{name}={value}")
    if option.spec_strict:
        words.append("--spec-strict")
    for flag, expression in (("-k", option.keyword), ("-m", option.markexpr)):
        if expression:
            words += [flag, expression]
    return shlex.join(words)


def _checked(name: str, text: str) -> object:
    value: object = text
    if re.fullmatch(r"-?\d{1,15}(\.\d*)?|\.\d+", text):
        value = float(text) if "." in text else int(text)
    try:
        return read_setting(name, value)
    except BadValue as error:
        raise InputError(f"--spec-{name} {error}") from error


def _shard(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise InputError(f"--spec-shard must be I/N with I from 1 to N, such as 2/4; not {text!r}")
    return int(parts[1]), int(parts[2])


def _project_path(config: pytest.Config, tree: SourceTree, flag: str, text: str) -> str:
    """A path is read from the working folder, as pytest's own are, and else from the rootdir."""
    typed = config.invocation_params.dir / text
    path = path_from(tree.root, typed if typed.exists() else text)
    # Specs may lie anywhere in the repository, but the sensor copies only the rootdir.
    if path is None or (flag == "source" and path.split("/")[0] == ".."):
        bounds = "" if flag == "source" else " and its git repository"
        raise InputError(f"--spec-{flag}={text} is outside the rootdir {tree.root}{bounds}")
    return path
