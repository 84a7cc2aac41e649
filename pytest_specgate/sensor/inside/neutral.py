"""Switches off what would make a test's result depend on anything but the code."""

import argparse
import os
import sys
from collections.abc import Generator, Iterable

import pytest

from pytest_specgate.handover import WORKER_PLUGIN

_OPTIONS: dict[str, object] = {
    # pytest
    "maxfail": 0,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    "stepwise_skip": False,
    "stepwise_reset": False,
    "cacheclear": False,
    "usepdb": False,
    "trace": False,
    "durations": None,
    "no_summary": True,
    "pastebin": None,
    "xmlpath": None,
    "log_file": os.devnull,
    # pytest-cov
    "cov_source": [],
    "cov_fail_under": None,
    # pytest-xdist
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "looponfail": False,
    # reruns, random order and limits by the clock
    "reruns": 0,
    "force_reruns": None,
    "randomly_reorganize": False,
    "randomly_seed": 0,
    "random_order_enabled": False,
    "random_order_bucket": "none",
    "timeout": 0,
    "benchmark_disable": True,
    "testmon": False,
    # other plugins' reports
    "htmlpath": None,
    "report_log": None,
    "json_report": False,
    "allure_report_dir": None,
}


class _Plain:
    __name__ = WORKER_PLUGIN

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None]:
        vars(early_config.known_args_namespace).update(cov_source=[])
        return (yield)


def run_plain_pytest() -> None:
    """pytest as the user has set it up, but with no gate and no threshold of coverage."""
    sys.exit(pytest.main(plugins=[_Plain()]))


def set_options(options: argparse.Namespace) -> None:
    for name, value in _OPTIONS.items():
        if hasattr(options, name):
            setattr(options, name, value)


class _Unhooked:
    def __init__(self, plugin: object) -> None:
        self._plugin = plugin

    def __getattr__(self, name: str) -> object:
        return getattr(self._plugin, name)


def silence_terminal(config: pytest.Config) -> None:
    """Its dots cost nearly as much as a quick test. Plugins that write through it still can."""
    if reporter := config.pluginmanager.get_plugin("terminalreporter"):
        config.pluginmanager.unregister(reporter)
        config.pluginmanager.register(_Unhooked(reporter), "terminalreporter")


def pose_as_xdist_worker(config: pytest.Config) -> None:
    """Fixtures that keep a database for each worker read this.

    There is no controller, so the session starts and finishes as a plain one does.
    """
    conftests = config.pluginmanager._conftest_plugins
    if any(hasattr(conftest, "pytest_configure_node") for conftest in conftests):
        return  # its fixtures expect what only a controller hands out
    identity = {
        "workerid": os.environ.get("PYTEST_XDIST_WORKER"),
        "workercount": int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")),
        "testrunuid": os.environ.get("PYTEST_XDIST_TESTRUNUID"),
        "mainargv": sys.argv,
    }
    vars(config).update(workerinput=identity, workeroutput={})
    config.pluginmanager.register(_EndOfPose())


class _EndOfPose:
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        del vars(session.config)["workerinput"], vars(session.config)["workeroutput"]
        return (yield)


def tame_hypothesis(items: Iterable[pytest.Item]) -> None:
    """The same examples each time, no deadline, and no time spent on shrinking a failure."""
    if (hypothesis := sys.modules.get("hypothesis")) is None:
        return
    phase = hypothesis.Phase
    for item in items:
        test = getattr(item, "function", None)
        holders = (
            (test, "_hypothesis_internal_use_settings"),
            (getattr(item, "cls", None), "settings"),
        )
        for holder, name in holders:
            if isinstance(usual := getattr(holder, name, None), hypothesis.settings):
                tamed = hypothesis.settings(
                    usual,
                    derandomize=True,
                    database=None,
                    deadline=None,
                    phases=[p for p in usual.phases if p not in (phase.shrink, phase.explain)],
                    report_multiple_bugs=False,
                    suppress_health_check=list(hypothesis.HealthCheck),
                )
                setattr(holder, name, tamed)
