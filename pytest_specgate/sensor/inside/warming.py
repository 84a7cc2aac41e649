"""Work that every fresh import would repeat, done once before the process is forked."""

import warnings
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

import pytest
from _pytest.fixtures import FixtureManager, getfixturemarker


def preload(modules: tuple[str, ...]) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for module in modules:
            with suppress(Exception):  # the tests will import it in their own way
                import_module(module)


def index_builtin_fixtures(config: pytest.Config) -> None:
    """As a session starts, pytest asks some 2,000 names of its own modules if they are fixtures."""
    digests = {
        id(plugin): _only_fixtures(plugin)
        for plugin in config.pluginmanager.get_plugins()
        if isinstance(plugin, ModuleType) and plugin.__name__.startswith("_pytest.")
    }
    parse: Any = FixtureManager.parsefactories

    def parse_digest(*args: object, **named: object) -> None:
        # Versions of pytest pass the module by position or by name.
        named = {name: digests.get(id(each), each) for name, each in named.items()}
        parse(*(digests.get(id(each), each) for each in args), **named)

    FixtureManager.parsefactories = parse_digest  # type: ignore[method-assign]


def _only_fixtures(module: ModuleType) -> ModuleType:
    digest = ModuleType(module.__name__)
    vars(digest).update(item for item in vars(module).items() if getfixturemarker(item[1]))
    return digest
