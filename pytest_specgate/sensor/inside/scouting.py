"""Calls the simplest tests directly, at a tenth of the cost, to find the one worth running.

A scout decides nothing: the test that fails is then run by pytest, and a mutant that gets past
every scout still has to face the whole suite.
"""

import inspect
from collections.abc import Callable
from functools import partial

import pytest

_HARMLESS_MARKERS = frozenset({"parametrize", "spec"})


def scouts_for(session: pytest.Session) -> dict[pytest.Item, Callable[[], object]]:
    """For tests with no fixture, and no hook that may shield the machine from them."""
    hooks = session.config.hook
    set_ups = (hook.function.__module__ for hook in hooks.pytest_runtest_setup.get_hookimpls())
    if not all(module.startswith("_pytest.") for module in set_ups):
        return {}
    return {
        item: partial(item.obj, **_row(item))
        for item in session.items
        if type(item) is pytest.Function and _is_plain(item)
    }


def passes(scout: Callable[[], object]) -> bool:
    try:
        return scout() is None
    except BaseException:
        return False


def _row(item: pytest.Function) -> dict[str, object]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def _is_plain(item: pytest.Function) -> bool:
    if item.cls or inspect.iscoroutinefunction(item.obj):
        return False
    fixtures = item._fixtureinfo.name2fixturedefs.values()
    return (
        set(item.fixturenames) == _row(item).keys()
        and all(each[-1].func.__name__ == "get_direct_param_fixture_func" for each in fixtures)
        and all(marker.name in _HARMLESS_MARKERS for marker in item.iter_markers())
    )
