"""A worker's process: one pytest run that waits for orders at each stage.

Forks form a stack. Only the newest process reads the pipe; its parent waits for it to end, says
so, and reads again. So one collection serves many mutants, and none of them sees another's state.
"""

import atexit
import gc
import os
import sys
import threading
import traceback
from collections.abc import Generator, Iterable
from contextlib import suppress
from typing import IO, Any, NoReturn

import psutil
import pytest
from _pytest.config import ConftestImportFailure

from pytest_specgate.handover import WORKER_PLUGIN
from pytest_specgate.sensor.guardian import end_group
from pytest_specgate.sensor.inside import neutral, warming
from pytest_specgate.sensor.inside.collecting import Narrowing
from pytest_specgate.sensor.inside.measuring import Meter
from pytest_specgate.sensor.inside.state import project_modules
from pytest_specgate.sensor.inside.trials import Runner
from pytest_specgate.sensor.inside.watching import Watcher
from pytest_specgate.sensor.protocol import (
    STAGES,
    Advance,
    Ended,
    Fork,
    Launch,
    Parked,
    Stage,
    StartTracing,
    Trial,
    receive,
    send,
)


def main() -> NoReturn:
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if (addressed := receive(orders)) is None:
        os._exit(0)
    launch: Launch = addressed[1]
    log = os.open(launch.private / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.chdir(launch.directory)
    sys.path[:] = launch.import_path
    sys.argv[:] = ["pytest", *launch.arguments]
    process = _Process(launch, orders, answers)
    status = 1
    try:
        process.wait_at("bare")
        status = pytest.main(list(launch.arguments), plugins=[process])
        atexit._run_exitfuncs()
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        with suppress(Exception):
            sys.stdout.flush()
        os._exit(status)


class _Process:
    __name__ = WORKER_PLUGIN  # pytest registers a plugin under this name

    def __init__(self, launch: Launch, orders: IO[bytes], answers: IO[bytes]) -> None:
        self._launch, self._orders, self._answers = launch, orders, answers
        self._pid = os.getpid()
        self._goal = Advance("bare")
        self._meter = Meter(launch)
        self._watcher: Watcher = sys.modules["sitecustomize"].watcher
        self._runner = Runner(launch, self._meter, self._watcher)
        self._owns_session = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None]:
        neutral.set_options(early_config.known_args_namespace)
        warming.index_builtin_fixtures(early_config)
        self.wait_at("plugins")
        if self._goal.stage == "preloaded":
            self._preload(warming.before_conftest(self._goal.preload))
        self.wait_at("preloaded")
        self._owns_session = True
        try:
            return (yield)
        except ConftestImportFailure as failure:
            # Only the last line is read, and pytest's traceback costs more than the import.
            traceback.print_exception(failure.__cause__, limit=0, chain=False)
            raise SystemExit(pytest.ExitCode.USAGE_ERROR) from None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        neutral.set_options(config.option)
        config.pluginmanager.register(self._runner)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, Any]:
        neutral.silence_terminal(session.config)
        if self._goal.stage == "configured":
            self._preload(self._goal.preload.modules)
        if not self.wait_at("configured"):
            pytest.exit("", returncode=0)
        if (nodes := self._goal.selection.nodes) is not None:
            session.config.pluginmanager.register(Narrowing(nodes, session))
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        neutral.pose_as_xdist_worker(session.config)
        neutral.tame_hypothesis(session.items)
        if self._goal.for_swaps:
            warming.import_all(self._goal.preload.submodules)
        self._runner.prepare(session, self._goal)
        self.wait_at("collected")
        gc.freeze()  # pytest collects garbage several times as it ends
        return True

    def _preload(self, modules: Iterable[str]) -> None:
        self._watcher.follow_calls(False)  # it would only slow the libraries down
        warming.import_all(modules)
        warming.compile_all(self._goal.preload.patterns)
        self._watcher.follow_calls(self._goal.log_calls)

    def wait_at(self, stage: Stage) -> bool:
        """Serves orders here, if this is the goal. False means: end the session."""
        if STAGES.index(stage) < STAGES.index(self._goal.stage):
            return True
        self._watcher.follow_calls(False)
        imported = frozenset(project_modules(self._launch.root))
        if imported and stage != "collected":
            self._runner.swapper.find_functions()
        self._send(Parked(self._pid, stage, self._can_fork(), imported))
        while True:
            match order := self._receive():
                case Fork():
                    self._send(self._fork() or Parked(self._pid, stage, True, imported))
                case Advance():
                    self._goal = order
                    self._watcher.follow_calls(order.log_calls)
                    return True
                case StartTracing():
                    self._watcher.start()
                    self._meter.start_tracing()
                case Trial():
                    self._send(self._runner.run(order))
                case _ if self._owns_session:
                    return False
                case _:
                    os._exit(0)

    def _can_fork(self) -> bool:
        """A fork loses every other thread, and with it whatever that thread holds."""
        if not self._launch.may_fork or threading.active_count() > 1:
            return False
        return psutil.Process().num_threads() == 1

    def _fork(self) -> Ended | None:
        """Returns at once in the child, and in the parent when the child has ended."""
        assert sys.platform != "win32"
        gc.freeze()  # a collection in the child would copy every page
        if child := os.fork():
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            end_group(child)
            return Ended(child, status)
        os.setpgid(0, 0)
        self._pid, self._owns_session = os.getpid(), False
        return None

    def _receive(self) -> object:
        """The next order to this process. One to a child that was killed may still be waiting."""
        while (addressed := receive(self._orders)) and addressed[0] != self._pid:
            pass
        return addressed and addressed[1]

    def _send(self, message: object) -> None:
        if os.getpid() != self._pid:  # a test forked, and its child ran on
            os._exit(0)
        send(self._answers, message)
