"""The workers, a thread for each, and the watchdog that holds them to their limits."""

import logging
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import TypeVar

from pytest_specgate.sensor import claims
from pytest_specgate.sensor.errors import SensorError, WorkerLost, disk_trouble
from pytest_specgate.sensor.guardian import remove
from pytest_specgate.sensor.protocol import Measures, Preload
from pytest_specgate.sensor.workers.launching import start_guardian
from pytest_specgate.sensor.workers.limits import TICK
from pytest_specgate.sensor.workers.worker import Worker
from pytest_specgate.sensor.workspace.original import SCRATCH_PREFIX, Original
from specgate_analyzers.core.settings import Settings

Task = TypeVar("Task")
Answer = TypeVar("Answer")
_ATTEMPTS = 3
# A Unix socket's path holds 103 characters on macOS. A worker adds 32, and `multiprocessing` 32.
_LONGEST_TEMP_PATH = 39
_log = logging.getLogger(__name__)


class Pool:
    def __init__(self, original: Original, settings: Settings) -> None:
        self.size = size = settings.workers or _cores()
        try:
            self._folder = Path(tempfile.mkdtemp("", SCRATCH_PREFIX, _temp_folder())).resolve()
            if size > 1:
                (self._folder / claims.FOLDER).mkdir()
                if settings.workers and original.tells_workers_apart():
                    (self._folder / claims.FOLDER / claims.OWN_DATABASES).touch()
        except OSError as error:
            raise disk_trouble(error.strerror) from error
        self._guardian = start_guardian(self._folder)
        self._forks = _may_fork(settings)
        self._workers = [
            Worker(original, folder, self._forks, self._announce, settings.cache, size)
            for folder in (self._folder / f"gw{number}" for number in range(size))
        ]
        self._idle = self._workers[::-1]
        self._idle_changed = threading.Condition()
        self._closing = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, name="specgate-watchdog", daemon=True)
        self._budget: tuple[float, SensorError] | None = None
        self._error: BaseException | None = None

    def warm_up(self) -> None:
        """Starts the worker that runs the clean suite. Its faults show when it is used."""
        with suppress(OSError):
            self._workers[0].warm_up()

    def preload(self, measures: Measures, *, before_conftest: bool = False) -> None:
        """Has the workers import what the tests are known to import, before they fork."""
        modules, submodules = [], []
        for name in measures.foreign_modules:
            package = name.partition(".")[0]
            if package in ("", "coverage") or name.endswith("__main__"):
                continue
            if name == package or package in sys.stdlib_module_names:
                modules.append(name)
            else:
                submodules.append(name)
        wanted = Preload(tuple(modules), measures.patterns, tuple(submodules), before_conftest)
        for worker in self._workers:
            worker.preload = wanted if self._forks else Preload()

    def stop_at(self, moment: float, error: SensorError) -> None:
        self._budget = moment, error

    def map(
        self, work: Callable[[Worker, Task], Answer], tasks: Iterable[Task], *, alone: bool = False
    ) -> list[Answer]:
        """Runs each task on a free worker, starting while `tasks` is still being made."""
        if self._watchdog.ident is None:
            self._watchdog.start()
        with ThreadPoolExecutor(1 if alone else self.size, "specgate") as threads:
            try:
                futures = [threads.submit(self._serve, work, task) for task in tasks]
                return [future.result() for future in futures]
            except BaseException as error:
                self._stop(error)
                raise

    def close(self) -> None:
        try:
            for worker in self._workers:
                worker.dismiss()
        finally:
            self._closing.set()
            self._announce("")  # a fork of the user's pytest may hold the pipe open
            with suppress(OSError), self._guardian:
                pass

    def _serve(self, work: Callable[[Worker, Task], Answer], task: Task) -> Answer:
        cause, attempts = "", 0
        while attempts < _ATTEMPTS:
            self._check_budget()
            with self._free_worker() as worker:
                if self._error:
                    break
                try:
                    return work(worker, task)
                except WorkerLost as lost:
                    if shared := worker.conflict():
                        _log.debug("the tests share %s, so one worker goes on alone", shared)
                        self.size = 1
                    else:
                        cause, attempts = str(lost), attempts + 1
                except OSError as error:
                    self._stop(disk_trouble(error.strerror or error))
                except SensorError as error:
                    self._stop(error)
        fix = "if pytest needs files outside the rootdir, add them to git, or move the rootdir up"
        self._stop(SensorError(f"pytest cannot run in the sensor's copy: {cause}", fix))
        assert self._error
        raise self._error

    @contextmanager
    def _free_worker(self) -> Iterator[Worker]:
        with self._idle_changed:
            self._idle_changed.wait_for(lambda: len(self._workers) - len(self._idle) < self.size)
            if self.size == 1 and len(self._workers) > 1:
                self._keep_one_worker()
            worker = self._idle.pop()
        try:
            yield worker
        finally:
            with self._idle_changed:
                self._idle.append(worker)
                self._idle_changed.notify_all()

    def _keep_one_worker(self) -> None:
        """The others end their sessions while the claims still keep them from doing harm."""
        kept = min(self._workers, key=lambda worker: worker.conflict() is not None)
        for worker in self._workers:
            if worker is not kept:
                worker.dismiss()
        if kept.conflict():
            kept.end_processes()
        remove(self._folder / claims.FOLDER)
        self._workers, self._idle = [kept], [kept]

    def _stop(self, error: BaseException) -> None:
        self._error = self._error or error
        for worker in self._workers:
            worker.retire()

    def _check_budget(self) -> None:
        if self._budget and monotonic() >= self._budget[0] and not self._error:
            self._stop(self._budget[1])

    def _watch(self) -> None:
        while not self._closing.wait(TICK):
            self._check_budget()
            for worker in self._workers:
                worker.enforce_limits()

    def _announce(self, news: str) -> None:
        assert self._guardian.stdin
        with suppress(OSError, ValueError):
            os.write(self._guardian.stdin.fileno(), f"{news}\n".encode())


def _temp_folder() -> str:
    """The usual one, unless its path is long, as on macOS, and `/tmp` is on the same disk."""
    usual = os.path.realpath(tempfile.gettempdir())
    if sys.platform != "win32" and len(usual) > _LONGEST_TEMP_PATH:
        with suppress(OSError):
            if os.stat(usual).st_dev == os.stat("/tmp").st_dev and os.access("/tmp", os.W_OK):
                return "/tmp"
    return usual


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _may_fork(settings: Settings) -> bool:
    # System libraries of macOS crash in a forked child, so there it must be asked for.
    wanted = settings.start_method == "fork" or sys.platform == "linux"
    return wanted and settings.start_method != "spawn" and hasattr(os, "fork")
