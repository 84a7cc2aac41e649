"""The pytest entry point. It loads into every run, so it imports the rest only when asked."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING

import pytest

from pytest_specgate.handover import STARTING_POINT, WORKER_PLUGIN, report_formats

if TYPE_CHECKING:
    from pytest_specgate.api import Dialect, Result

# Each of these promises a verdict. To ignore one would let CI pass without any.
_NEED_A_MODE = ("path", "feature", "task", "base", "shard", "part", "strict", "debug")


class Hooks:
    """What a conftest.py or a plugin can implement. docs/extending.md has examples."""

    @pytest.hookspec
    def pytest_specgate_dialects(self, config: pytest.Config) -> "list[Dialect] | None":
        """Return further ways of writing specs. They are tried before the built-in ones."""

    @pytest.hookspec
    def pytest_specgate_result(self, config: pytest.Config, result: "Result") -> None:
        """Receive the result of a run, once, before its reports are written."""


class _PlainImports:
    """Keeps our own modules from pytest's assertion rewriter.

    It takes every module of a plugin and ignores the bytecode that pip compiled, which would cost
    seconds on each fresh CI machine.
    """

    @classmethod
    def install(cls) -> None:
        if cls not in sys.meta_path:
            sys.meta_path.insert(0, cls)

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        ours = name.startswith(("pytest_specgate.", "specgate_analyzers."))
        return PathFinder.find_spec(name, path) if ours else None


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(Hooks)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("specgate", "checking a spec's criteria (pytest-specgate)")

    def flag(name: str, meaning: str) -> None:
        group.addoption(f"--spec-{name}", action="store_true", help=meaning)

    def value(name: str, metavar: str, meaning: str, action: str = "store") -> None:
        group.addoption(f"--spec-{name}", action=action, metavar=metavar, help=meaning)

    flag("coverage", "Judge every spec, run the sensor and write each validation.md.")
    flag("changed", "Judge only the criteria that edits can affect, and those with open gaps.")
    flag("lint", "Apply the shallow-test rules to every test. Needs no spec.")
    value("path", "PATH", "A spec file or a folder of specs. Repeatable.", "append")
    value("feature", "NAME", "Judge only this feature. Repeatable.", "append")
    value("task", "ID", "Judge only this task of tasks.md, such as T3. Repeatable.", "append")
    value("sensor", "off|light|full", "How many faults to plant (light). full needs no spec.")
    value("source", "PATH", "Code to mutate (the project's own). Repeatable.", "append")
    value("operators", "all|specgate|mutmut", "The catalogue of the full sensor (all).")
    value("workers", "N", "Sensor processes (one a core).")
    value("budget", "SECONDS", "Stop the sensor after this long; what is left blocks.")
    value("shard", "I/N", "Run the I-th of N shares of the mutants.")
    flag("part", "Other packages test the rest of the specs; `merge` gives the verdict.")
    flag("no-cache", "Neither read nor write the sensor's cache.")
    value("base", "REF", "Compare tests and specs with the merge base of REF.")
    flag("strict", "Warnings fail the gate too.")
    for name, meaning in report_formats().items():
        value(name.replace("_", "-"), "FILE", meaning)
    flag("no-write", "Leave each validation.md as it is.")
    flag("debug", "Log why each value was read, link made and fault chosen.")
    value("exchange", "FOLDER", argparse.SUPPRESS)  # for our commands; see exchange.py


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    early_config.stash[STARTING_POINT] = dict(os.environ), list(sys.path)
    # Helpers in conftest files hold assertions too, and those files load before pytest_configure.
    inside_sensor = early_config.pluginmanager.has_plugin(WORKER_PLUGIN)
    if _judges_tests(early_config.known_args_namespace) and not inside_sensor:
        _PlainImports.install()
        from pytest_specgate.recording.checks import CheckRecorder

        CheckRecorder.install(early_config)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "spec(*ids): the acceptance criteria that this test checks")
    option = config.option
    if config.pluginmanager.has_plugin(WORKER_PLUGIN) or _only_informs(option):
        return
    if _judges_tests(option) or option.spec_sensor == "full":
        option.spec_coverage |= option.spec_changed
        _PlainImports.install()
        from pytest_specgate.session import start_gate

        start_gate(config)
        return
    given = (name for name in (*_NEED_A_MODE, *report_formats()) if getattr(option, f"spec_{name}"))
    idle = [f"--spec-{name.replace('_', '-')}" for name in given]
    if option.spec_sensor not in (None, "off"):
        idle.append(f"--spec-sensor={option.spec_sensor}")
    if idle:
        raise pytest.UsageError(
            f"{idle[0]} does nothing alone: add --spec-coverage, --spec-lint or --spec-sensor=full"
        )


def _judges_tests(option: argparse.Namespace) -> bool:
    return bool(option.spec_coverage or option.spec_changed or option.spec_lint)


def _only_informs(option: argparse.Namespace) -> bool:
    names = ("help", "markers", "showfixtures", "show_fixtures_per_test", "cacheshow")
    return any(getattr(option, name, None) for name in names)
