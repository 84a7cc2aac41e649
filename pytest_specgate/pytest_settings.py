"""Reads pytest's settings with pytest's own code, for the analyzers, which may not import it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import get_config
from _pytest.config.findpaths import load_config_dict_from_file
from _pytest.mark import expression

from specgate_analyzers.core.records import file_of
from specgate_analyzers.python.collection_settings import (
    CONFIG_FILES,
    Addopts,
    Collection,
    Expression,
)

_LISTS = ("python_files", "python_classes", "python_functions", "testpaths", "norecursedirs")
_IMPORTED = "collect_imported_tests"


def collection_of(config: pytest.Config) -> Collection:
    """The settings of a running session."""
    lists: dict[str, Any] = {name: tuple(config.getini(name)) for name in _LISTS}
    collection = Collection(
        **lists,
        addopts=_parse(config.getini("addopts"), config.rootpath, config)[0],
        file=config.inipath.name if config.inipath else "",
    )
    with suppress(ValueError):  # older versions of pytest lack the setting
        collection = replace(collection, collect_imported_tests=config.getini(_IMPORTED))
    return collection


def read_collection(root: Path, config: pytest.Config | None = None) -> Collection:
    """The settings of a plain run in a folder. A `config` knows the options of its plugins."""
    file, table = _read_table(root)
    addopts, overrides = _parse(_words(table.get("addopts", "")), root, config)
    table |= overrides
    lists: dict[str, Any] = {name: _words(table[name]) for name in _LISTS if name in table}
    imported = str(table.get(_IMPORTED, True)).lower() not in ("false", "no", "off", "0", "n", "f")
    return Collection(**lists, collect_imported_tests=imported, addopts=addopts, file=file)


def argument_files(root: Path) -> set[str]:
    """The files from which a folder's `addopts` takes further arguments."""
    words = _words(_read_table(root)[1].get("addopts", ""))
    return {Path(word[1:]).as_posix() for word in words if word.startswith("@")}


def compile_expression(text: str) -> Expression:
    """One that pytest would refuse selects every test."""
    if not text.strip():
        return Expression()
    try:
        return Expression(text, expression.Expression.compile(text).evaluate)
    except getattr(expression, "ParseError", SyntaxError):  # pytest 8 has an error of its own
        return Expression(text)


def _read_table(root: Path) -> tuple[str, dict[str, Any]]:
    for name in CONFIG_FILES:
        # A broken file is pytest's to report.
        with suppress(pytest.UsageError, pytest.fail.Exception, OSError, ValueError):
            if (root / name).is_file():
                table = load_config_dict_from_file(root / name)
                if table is not None:
                    # pytest 9 wraps each value.
                    return name, {key: getattr(each, "value", each) for key, each in table.items()}
    return "", {}


def _words(value: object) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(map(str, value))
    try:
        return tuple(shlex.split(str(value)))
    except ValueError:
        return ()


def _parse(
    given: Sequence[str], root: Path, config: pytest.Config | None
) -> tuple[Addopts, Mapping[str, str]]:
    """The options that narrow a run, and the settings that `-o` overrides."""
    words = tuple(_expanded(given, root, frozenset()))
    if not words:
        return Addopts(), {}
    try:
        options, unknown = (config or get_config())._parser.parse_known_and_unknown_args(words)
    except pytest.UsageError:
        return Addopts(words), {}
    # In `--cov src` without that plugin, `src` only looks like a path to collect.
    values = {word for before, word in pairwise(words) if before in unknown}
    paths = [each for each in (*options.file_or_dir, *unknown) if each not in values]
    addopts = Addopts(
        words=words,
        paths=tuple(each for each in paths if _exists(root, each)),
        ignore=tuple(options.ignore or ()),
        ignore_glob=tuple(options.ignore_glob or ()),
        deselect=tuple(options.deselect or ()),
        keyword=compile_expression(options.keyword),
        markexpr=compile_expression(options.markexpr),
    )
    if int(pytest.version_tuple[0]) < 9:  # it reads -o before it adds `addopts`
        return addopts, {}
    return addopts, dict(each.partition("=")[::2] for each in options.override_ini or ())


def _exists(root: Path, argument: str) -> bool:
    try:
        return (root / file_of(argument)).exists()
    except OSError:  # too long for a path
        return False


def _expanded(words: Sequence[str], root: Path, reading: frozenset[str]) -> Iterator[str]:
    """pytest would look for an `@file` in the working folder, which is not the merge base's."""
    for word in words:
        if not word.startswith("@"):
            yield word
        elif word not in reading:
            with suppress(OSError, ValueError):
                lines = (root / word[1:]).read_text("utf-8").splitlines()
                yield from _expanded(lines, root, reading | {word})
