"""Joins the gate to a pytest session: checks the input first, and gives the verdict last."""

import atexit
import gc
import sys
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING

import pytest

from pytest_specgate.gate import Gate, TestRun
from pytest_specgate.git.ignored import ignored_files
from pytest_specgate.options import read_destinations, read_request, settings_with_options
from pytest_specgate.pytest_settings import collection_of
from pytest_specgate.recording.checks import CheckRecorder
from pytest_specgate.recording.outcomes import OutcomeRecorder
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.conclusion import exit_status
from specgate_analyzers.verdict.result import Result

if TYPE_CHECKING:
    from rich.console import Console

_YOUNG_OBJECTS = 200_000


def start_gate(config: pytest.Config) -> None:
    tree = SourceTree(config.rootpath, collection_of(config))
    outcomes = OutcomeRecorder(config, tree)
    config.pluginmanager.register(outcomes, "specgate-outcomes")
    cleanup = ExitStack()
    config.add_cleanup(cleanup.close)
    try:
        request = read_request(config)
        settings = settings_with_options(config, tree)
        if folder := config.option.spec_exchange:
            from pytest_specgate.exchange import settings_for_command

            settings = settings_for_command(folder, settings)
        checks = CheckRecorder.install(config) if request.coverage or request.lint else None
        if checks:
            checks.configure(tree, settings)
        # An xdist worker only records; the controller judges.
        if not hasattr(config, "workerinput"):
            with _debugging(config):
                gate = Gate(config, tree, request, settings, cleanup)
            config.pluginmanager.register(GateSession(gate, outcomes, checks), "specgate-session")
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


class GateSession:
    def __init__(self, gate: Gate, outcomes: OutcomeRecorder, checks: CheckRecorder | None) -> None:
        self._gate = gate
        self._outcomes = outcomes
        self._checks = checks
        self._destinations = read_destinations(gate.config)
        self._dialect_hooks = gate.config.hook.pytest_specgate_dialects.get_hookimpls()

    # The outermost wrapper: pytest has printed its summary, so the verdict is the last word.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        yield
        if session.exitstatus in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR):
            return
        try:
            with _less_garbage_collection(), _debugging(session.config):
                status = self._judge(session)
        except InputError as error:
            print(f"ERROR: {error}", file=sys.stderr)
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        except KeyboardInterrupt:
            print("\nspecgate: interrupted, so there is no verdict", file=sys.stderr)
            session.exitstatus = pytest.ExitCode.INTERRUPTED
        else:
            session.exitstatus = session.exitstatus or status

    def _judge(self, session: pytest.Session) -> int:
        from pytest_specgate.reports.publishing import publish
        from pytest_specgate.reports.terminal import console_for

        tests = self._outcomes.records()
        errors = tuple(sorted(self._outcomes.collection_errors))
        red = bool(errors) or any(test.outcome == "failed" for test in tests)
        run = TestRun(
            tests=tests,
            checks=self._checks.examine(tests) if self._checks else {},
            collection_errors=errors,
            blockers=(*_blockers(session, red), *self._late_dialects()),
        )
        console = console_for(session.config)
        result = self._judge_run(run, console)
        # The report says "-v shows more", and that must hold beside a -q.
        arguments = session.config.invocation_params.args
        verbose = session.config.option.verbose > 0 or "-v" in arguments
        if getattr(session.config.option, "xmlpath", None):
            from pytest_specgate.reports.junit import add_criteria

            add_criteria(session.config, result)
        try:
            session.config.hook.pytest_specgate_result(config=session.config, result=result)
        finally:  # a plugin's failure costs no report
            if self._destinations.validation and result.features:
                self._take_in_new_files()
            publish(result, self._gate.tree, self._destinations, console, verbose=verbose)
        return exit_status(result.verdict)

    def _take_in_new_files(self) -> None:
        """`check` will see what the tests wrote, so a page's checksums must see it too."""
        tree = self._gate.tree
        tree.list_files_again()
        tree.ignored = ignored_files(tree)

    def _judge_run(self, run: TestRun, console: "Console") -> Result:
        if folder := self._gate.config.option.spec_exchange:
            from pytest_specgate.exchange import judge_for_command

            return judge_for_command(folder, self._gate, run, console)
        return self._gate.judge(run, console)

    def _late_dialects(self) -> Iterator[Blocker]:
        """Their specs were not read, so a PASS would say nothing of them."""
        for hook in self._gate.config.hook.pytest_specgate_dialects.get_hookimpls():
            if self._gate.request.coverage and hook not in self._dialect_hooks:
                name = self._gate.tree.relative(hook.plugin_name) or hook.plugin_name
                yield Blocker(
                    f"{name} adds dialects, but pytest loaded it after the specs were read",
                    "move `pytest_specgate_dialects` to the rootdir's conftest.py",
                )


def _debugging(config: pytest.Config) -> AbstractContextManager[None]:
    if not config.option.spec_debug:
        return nullcontext()
    from pytest_specgate.reports.debug import debug_lines_shown

    return debug_lines_shown()


@contextmanager
def _less_garbage_collection() -> Iterator[None]:
    """Syntax trees are many objects and no garbage: searching them was half of a quick run."""
    usual = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
        atexit.register(gc.freeze)


def _blockers(session: pytest.Session, red: bool) -> Iterator[Blocker]:
    """Why this session as a whole counts for nothing, whatever its tests say."""
    option, status = session.config.option, session.exitstatus
    if sys.flags.optimize:
        yield Blocker("Python strips assertions under -O", "drop -O and unset PYTHONOPTIMIZE")
    if option.collectonly or option.setuponly or option.setupplan:
        flag = "--collect-only" if option.collectonly else "--setup-only or --setup-plan"
        yield Blocker("the tests were collected but not run", f"run without {flag}")
    elif status == pytest.ExitCode.NO_TESTS_COLLECTED:
        yield Blocker("pytest ran no test", "check the paths, -k and -m, and `testpaths`")
    elif status and not red:
        yield Blocker(
            f"pytest itself ends with status {int(status)}, though no test failed",
            "see pytest's output above, for an interruption or another plugin's check",
        )
