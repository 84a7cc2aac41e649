"""Work that every fresh import would repeat, done once before the process is forked."""

import re
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

import pytest
from _pytest.fixtures import FixtureManager, getfixturemarker

from pytest_specgate.sensor.protocol import Patterns, Preload

_PATCHERS = frozenset({"gevent", "eventlet"})
_MOST_PATTERNS = 300  # `re` keeps 512, and needs room for those of a mutant
_NO_FIXTURES = ModuleType("no_fixtures")


def import_all(modules: Iterable[str]) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for module in modules:
            with suppress(Exception):  # the tests will import it in their own way
                import_module(module)


def compile_all(patterns: Patterns) -> None:
    with warnings.catch_warnings():
        # A pattern that warns must do so again, when the project compiles it.
        warnings.simplefilter("error")
        for arguments in patterns:
            with suppress(Exception):
                re.compile(*arguments)


def compiled_patterns() -> Patterns:
    """The first regular expressions that this process compiled, as far as `re` remembers."""
    keys = [*getattr(re, "_cache", ())][:_MOST_PATTERNS]
    return tuple(key[1:] for key in keys if key[0] in (str, bytes))


def before_conftest(wanted: Preload) -> tuple[str, ...]:
    """A conftest may set a library up before it imports it, or patch Python's own."""
    modules = wanted.modules
    if not _PATCHERS.isdisjoint(modules):
        return ()
    if wanted.before_conftest:
        return modules
    return tuple(name for name in modules if name.partition(".")[0] in sys.stdlib_module_names)


def index_builtin_fixtures(config: pytest.Config) -> None:
    """As a session starts, pytest asks some 2,000 names of its own plugins if they are fixtures."""
    digests = {
        id(plugin): _only_fixtures(plugin)
        for plugin in config.pluginmanager.get_plugins()
        if isinstance(plugin, ModuleType) and plugin.__name__.startswith("_pytest.")
    }
    parse: Any = FixtureManager.parsefactories

    def digest(holder: object) -> object:
        # Of pytest's own objects, only a collector stands for something that has fixtures.
        own = str(type(holder).__module__).startswith("_pytest.")
        if own and not isinstance(holder, pytest.Collector):
            return _NO_FIXTURES
        return digests.get(id(holder), holder)

    def parse_digest(manager: FixtureManager, *args: object, **named: object) -> None:
        # Versions of pytest pass a plugin by position or by name.
        if "holder" in named:
            named["holder"] = digest(named["holder"])
        parse(manager, *map(digest, args[:1]), *args[1:], **named)

    FixtureManager.parsefactories = parse_digest  # type: ignore[assignment]


def _only_fixtures(module: ModuleType) -> ModuleType:
    digest = ModuleType(module.__name__)
    vars(digest).update(item for item in vars(module).items() if getfixturemarker(item[1]))
    return digest
