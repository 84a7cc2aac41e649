"""One worker, seen from the sensor: a copy of the project and a stack of processes in it.

Each process waits at a stage of a pytest run. A trial starts from the latest stage that has not
yet imported what the trial changes. Where forking is unsafe or off, the waiting process is itself
used up, and a new one is started: that is all there is to the spawn path.
"""

import os
import shutil
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_specgate.sensor import claims
from pytest_specgate.sensor.errors import WorkerLost, disk_trouble
from pytest_specgate.sensor.guardian import end_family
from pytest_specgate.sensor.protocol import (
    STAGES,
    Advance,
    Cost,
    Ended,
    Ending,
    Failure,
    Fork,
    Leave,
    Parked,
    Preload,
    Preparation,
    Pulse,
    Stage,
    StartTracing,
    Trial,
    TrialResult,
    receive,
    send,
)
from pytest_specgate.sensor.workers.launching import launch_order, start_process
from pytest_specgate.sensor.workers.limits import Limits, Watch
from pytest_specgate.sensor.workers.usage import UsageLog
from pytest_specgate.sensor.workspace.copy import Mark, Workspace
from pytest_specgate.sensor.workspace.original import Original

# For steps that run no mutant, and so should never hang.
_GENEROUS = Limits(lambda _: Cost(cpu=600, idle=600))
_LEAST_FREE_BYTES = 2**20
_EVERY_TEST = Preparation()
_UNSTARTED = Parked(0, "bare", False, frozenset())


@dataclass
class _Level:
    parked: Parked
    mark: Mark  # the files as they were when it got there
    used: frozenset[str] = frozenset()  # by this process and those that it was forked from
    in_use: bool = False  # by trials, so nothing may be forked from it


class _Ended(Exception):
    def __init__(self, status: int, failure: Failure) -> None:
        self.status, self.failure = status, failure


class Worker:
    def __init__(
        self,
        original: Original,
        folder: Path,
        may_fork: bool,
        announce: Callable[[str], None],
        logs_usage: bool,
        workers: int,
    ) -> None:
        """`announce` tells the guardian of each process."""
        self.logs_usage, self._usage = logs_usage, UsageLog(folder)
        self._original, self._folder, self._workers = original, folder, workers
        self._may_fork, self._announce = may_fork, announce
        self._process: subprocess.Popen[bytes] | None = None
        self._stack: list[_Level] = []
        self._imported: dict[Stage, frozenset[str]] = {}
        self._lock = threading.Lock()
        self._watch: Watch | None = None
        self._ending: Ending | None = None
        self._retired = False
        self.preload = self._preloaded = Preload()
        self.selection = Preparation()  # of its collected process

    @cached_property
    def _space(self) -> Workspace:
        return Workspace(self._original, self._folder)

    @cached_property
    def _pulse(self) -> Pulse:
        return Pulse(self._space.private)

    def warm_up(self) -> None:
        """Starts the interpreter, which runs nothing of the project's until it is told to."""
        if self._process is None:
            space = self._space
            if self.logs_usage:
                self._usage.open()
            self._process = start_process(self._original, space, self._workers)
            self._announce(f"+{self._process.pid}")

    def run_live(
        self,
        trial: Trial,
        limits: Limits,
        selection: Preparation = _EVERY_TEST,
        planted: Mapping[str, bytes] | None = None,
    ) -> TrialResult:
        """Runs a trial in a process that has collected clean code and is as good as new.

        It is refused if that process has already imported a file that is to be planted.
        """
        stack = self._stack
        if selection != self.selection:
            while stack and stack[-1].parked.stage == "collected":
                self._leave(_GENEROUS)
            self.selection = selection
        if planted or not (stack and stack[-1].in_use):
            self._take("collected")
        level = stack[-1]
        if not level.parked.imported.isdisjoint(planted or ()):
            return TrialResult(refused=True)
        for file, content in (planted or {}).items():
            self._space.plant(file, content)
        try:
            outcome: TrialResult = self._ask(self._as_wanted(trial), limits)
        except _Ended as ended:
            outcome = TrialResult((ended.failure,))
        else:
            if planted or not outcome.pristine:
                self._leave(limits)
        usage = self._usage.take(level.used)
        # A library may keep what it has read, so the next trial in this process rests on it too.
        if kept := {record for record in usage.during if not record.startswith("def:")}:
            level.used |= kept
        return self._trusted(replace(outcome, usage=usage))

    def run_fresh(
        self,
        trial: Trial,
        limits: Limits,
        planted: Mapping[str, bytes],
        *,
        functions: frozenset[str] | None = None,
        traced: bool = False,
        plain: bool = False,
    ) -> TrialResult:
        """Writes the files, imports and collects them anew, and runs a trial.

        With `plain`, as for the whole suite, nothing is preloaded and the session is whole, with
        every conftest's start and finish.
        """
        latest: Stage = "plugins" if plain or trial.tests is None else "configured"
        if traced and latest == "configured":
            latest = "preloaded"
        trial = self._as_wanted(trial)
        # Only imports are tracked, so any code of the project may have read a data file.
        untracked = traced or not all(file.endswith(".py") for file in planted)
        if not self._take_before(latest, None if untracked else frozenset(planted)):
            self._end_all()
            self._space.restore(self._space.clean)
        for file, content in planted.items():
            self._space.plant(file, content)
        level = _Level(_UNSTARTED, self._space.clean)
        try:
            if not self._stack:
                self._start(limits)
            level = self._stack[-1]
            if traced:
                self._usage.open()
                self._tell(StartTracing())
            self._ask(
                Advance("collected", Preparation(functions), log_calls=trial.log_calls), limits
            )
            outcome: TrialResult = self._ask(trial, limits)
        except _Ended as ended:
            outcome, status = TrialResult((ended.failure,)), 0
        else:
            status = self._leave(limits)
        outcome = replace(outcome, usage=self._usage.take(level.used))
        if not self.logs_usage:
            self._usage.close()
        all_count = trial.tests is None and trial.counted is None and not trial.ignored
        if status and all_count and not outcome.failures:
            failure = Failure("", message=f"pytest ends with status {status}")
            outcome = replace(outcome, failures=(failure,))
        return self._trusted(outcome)

    def enforce_limits(self) -> None:
        """Called each tick, from the watchdog's thread."""
        with self._lock:
            if self._watch and (ending := self._watch.breach(self._pulse.read())):
                end_family(self._watch.pid)
                self._watch, self._ending = None, ending

    def retire(self) -> None:
        """Stops any trial, from any thread, and takes no more."""
        with self._lock:
            self._retired = True
            if self._watch:
                end_family(self._watch.pid)

    def conflict(self) -> str | None:
        """The port, server or file that it was kept from using, as another worker does."""
        with suppress(OSError):
            return os.fsdecode((self._folder / claims.CONFLICT).read_bytes())
        return None

    def end_processes(self) -> None:
        if self._process:
            self._end_all()
        (self._folder / claims.CONFLICT).unlink(missing_ok=True)

    def dismiss(self) -> None:
        self.end_processes()
        if "_pulse" in vars(self):
            self._pulse.close()

    def _as_wanted(self, trial: Trial) -> Trial:
        return trial if self.logs_usage else replace(trial, log_calls=False)

    def _end_all(self) -> None:
        """Lets the waiting sessions finish, as they may hold outside resources, then kills."""
        brief = Limits(lambda _: Cost(cpu=10, idle=10))
        with suppress(WorkerLost):
            while self._stack:
                self._leave(brief)
        self._kill()

    def _take_before(self, latest: Stage, files: frozenset[str] | None) -> bool:
        """Takes a process that has imported none of the files; with None, no file at all."""

        def is_early_enough(stage: Stage) -> bool:
            imported = self._imported.get(stage, frozenset())
            return not imported if files is None else imported.isdisjoint(files)

        for stage in reversed(STAGES[: STAGES.index(latest) + 1]):
            if is_early_enough(stage):
                self._take(stage)
                if is_early_enough(stage):
                    return True
        return False

    def _take(self, stage: Stage) -> None:
        """Leaves on top a process at this stage that a trial may use up."""
        stack, position = self._stack, STAGES.index
        kept = stage if self.preload == self._preloaded else min(stage, "plugins", key=position)
        while stack and (stack[-1].in_use or position(stack[-1].parked.stage) > position(kept)):
            self._leave(_GENEROUS)
        self._preloaded = self.preload
        self._space.restore(stack[-1].mark if stack else self._space.clean)
        try:
            if not stack:
                self._start(_GENEROUS)
            while (reached := stack[-1].parked.stage) != stage:
                self._fork()
                following = STAGES[position(reached) + 1]
                step = Advance(following, self.selection, True, self.preload, self.logs_usage)
                self._ask(step, _GENEROUS)
                stack[-1].mark = self._space.mark()
            self._fork()
        except _Ended as ended:
            raise WorkerLost(ended.failure.message) from None
        stack[-1].in_use = True

    def _start(self, limits: Limits) -> None:
        self.warm_up()
        assert self._process
        self._stack.append(_Level(replace(_UNSTARTED, pid=self._process.pid), self._space.clean))
        self._ask(launch_order(self._original, self._space, self._may_fork), limits)

    def _fork(self) -> None:
        if self._stack[-1].parked.can_fork:
            self._ask(Fork(), _GENEROUS)

    def _leave(self, limits: Limits) -> int:
        try:
            self._ask(Leave(), limits)
        except _Ended as ended:
            return ended.status
        raise WorkerLost("it did not leave")

    def _tell(self, order: object) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError):  # the answer shows that it has gone
            send(self._process.stdin, (self._stack[-1].parked.pid, order))

    def _ask(self, order: object, limits: Limits) -> Any:
        """The answer of the process on top. Raises `_Ended` if it ends instead."""
        assert self._process and self._process.stdout
        top = self._stack[-1]
        self._pulse.beat("")
        with self._lock:
            if self._retired:
                raise WorkerLost("the sensor has stopped")
            self._watch, self._ending = Watch(top.parked.pid, limits), None
        self._tell(order)
        answer = receive(self._process.stdout)
        with self._lock:
            self._watch, ending = None, self._ending
        if answer is None or isinstance(answer, Ended) or ending or self._retired:
            raise self._account_for(answer, ending or "died")
        if isinstance(answer, Parked):
            self._imported.setdefault(answer.stage, answer.imported)
            if isinstance(order, Fork):
                self._announce(f"+{answer.pid}")
                self._stack.append(_Level(answer, top.mark, top.used))
            else:
                top.parked = answer
                top.used |= self._usage.take().during
        return answer

    def _account_for(self, answer: object, ending: Ending) -> Exception:
        assert self._process
        pid = self._stack[-1].parked.pid
        if isinstance(answer, Ended) and answer.pid == pid and not self._retired:
            self._announce(f"-{pid}")
            self._stack.pop()
            status = answer.status
        else:
            expected = not self._retired and (len(self._stack) == 1 or ending != "died")
            process = self._process
            self._kill()
            if not expected:
                return WorkerLost("one of its processes was killed")
            status = process.returncode
        message = f"the process ended with status {status}{self._last_words() if status else ''}"
        return _Ended(status, Failure(self._pulse.read()[1], message=message, ending=ending))

    def _kill(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        for pid in {process.pid, *(level.parked.pid for level in self._stack)}:
            end_family(pid)
            self._announce(f"-{pid}")
        self._stack.clear()
        with suppress(OSError), process:
            pass

    def _last_words(self) -> str:
        with suppress(OSError), (self._space.private / "log").open("r+b") as log:
            log.seek(max(log.seek(0, 2) - 2000, 0))
            lines = log.read().decode("utf-8", "replace").strip().splitlines()
            log.truncate(0)
            return f": {lines[-1].removeprefix('E ').strip()[:200]}" if lines else ""
        return ""

    def _trusted(self, outcome: TrialResult) -> TrialResult:
        """On a full disk or after a conflict any test can fail, and that kills no mutant."""
        if self.conflict():
            raise WorkerLost("it met another worker")
        if outcome.failures and shutil.disk_usage(self._folder).free < _LEAST_FREE_BYTES:
            raise disk_trouble("no space is left")
        return outcome
