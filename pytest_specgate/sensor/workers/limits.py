"""Time and memory limits that a busy machine cannot trip: waiting for a core is never counted."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

import psutil

from pytest_specgate.sensor.protocol import Cost, Ending

TICK = 0.05
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
# Where the status tells nothing, a process that gets less of a core than this is taken to wait.
_LEAST_SHARE = 0.02
_SHARE_TICKS = 20
# Finding a process's children reads the whole process table.
_TICKS_BETWEEN_SEARCHES = 5


@dataclass(frozen=True)
class Limits:
    time: Callable[[str], Cost]  # for a test; for start-up and shut-down, by ""
    memory: float = float("inf")


class Watch:
    """Follows one process, and what it starts, through one order."""

    def __init__(self, pid: int, limits: Limits) -> None:
        self.pid, self._limits = pid, limits
        self._family: list[psutil.Process] = []
        self._ticks = self._stalled = 0
        self._saw_sleep = False
        self._beat: tuple[int, str] | None = None
        self._cpu_seen: dict[int, float] = {}
        self._cpu = self._idle = 0.0
        self._last_look = monotonic()
        self._recent_cpu: deque[float] = deque(maxlen=_SHARE_TICKS)

    def breach(self, beat: tuple[int, str]) -> Ending | None:
        """Called each tick with the process's pulse. Each test starts with its limit whole."""
        self._ticks += 1
        if beat != self._beat:
            self._beat, self._stalled, self._cpu, self._idle = beat, 0, 0.0, 0.0
            self._cpu_seen.clear()
            self._recent_cpu.clear()
            if self._ticks % _TICKS_BETWEEN_SEARCHES:  # a new test has begun, so it is not stuck
                return None
        self._stalled += 1
        try:
            cpu, memory, busy = self._sample()
        except psutil.Error:
            return "died"
        now = monotonic()
        waited, self._last_look = now - self._last_look, now
        self._cpu += cpu
        self._recent_cpu.append(cpu)
        if busy and self._gets_no_core() and not self._status_is_true():
            busy = False
        # A late tick says that the machine stood still, not that the test did.
        if not busy:
            self._idle += max(min(waited, 2 * TICK) - cpu, 0.0)
        if memory > self._limits.memory:
            return "memory"
        allowed = self._limits.time(beat[1])
        return "time" if self._cpu > allowed.cpu or self._idle > allowed.idle else None

    def _gets_no_core(self) -> bool:
        recent = self._recent_cpu
        return len(recent) == _SHARE_TICKS and sum(recent) < _LEAST_SHARE * _SHARE_TICKS * TICK

    def _status_is_true(self) -> bool:
        """Windows and macOS call every process running, even the parent that waits for this one."""
        with suppress(psutil.Error):
            if not self._saw_sleep and (parent := self._family[0].parent()):
                self._saw_sleep = parent.status() == psutil.STATUS_SLEEPING
        return self._saw_sleep

    def _sample(self) -> tuple[float, int, bool]:
        """CPU time since the last look, memory, and whether anything wants a core."""
        leader = self._family[0] if self._family else psutil.Process(self.pid)
        if leader.status() == psutil.STATUS_ZOMBIE:
            raise psutil.ZombieProcess(self.pid)
        if self._stalled % _TICKS_BETWEEN_SEARCHES == 0:
            self._family = [leader, *leader.children(recursive=True)]
        elif not self._family:
            self._family = [leader]
        cpu, memory, busy = 0.0, 0, False
        for process in self._family:
            with suppress(psutil.Error), process.oneshot():
                total = sum(process.cpu_times()[:2])
                used = total - self._cpu_seen.get(process.pid, total)
                self._cpu_seen[process.pid] = total
                cpu += used
                memory = max(memory, process.memory_info().rss)
                # The status is the main thread's: another may be the one that works.
                busy |= process.status() in _BUSY or (used > 0 and process.num_threads() > 1)
        return cpu, memory, busy
