"""Time and memory limits that a busy machine cannot trip: waiting for a core is never counted."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

import psutil

from pytest_specgate.sensor.protocol import Cost, Ending

TICK = 0.05
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
# Finding a process's children reads the whole process table.
_TICKS_BETWEEN_CENSUSES = 5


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
        self._beat: tuple[int, str] | None = None
        self._cpu_seen: dict[int, float] = {}
        self._cpu = self._idle = 0.0
        self._last_look = monotonic()

    def breach(self, beat: tuple[int, str]) -> Ending | None:
        """Called each tick with the process's pulse. Each test starts with its limit whole."""
        self._ticks += 1
        if beat != self._beat:
            self._beat, self._stalled, self._cpu, self._idle = beat, 0, 0.0, 0.0
            self._cpu_seen.clear()
            if self._ticks % _TICKS_BETWEEN_CENSUSES:  # it is getting on: spare the look
                return None
        self._stalled += 1
        try:
            cpu, memory, busy = self._sample()
        except psutil.Error:
            return "died"
        now = monotonic()
        waited, self._last_look = now - self._last_look, now
        self._cpu += cpu
        # A late tick says that the machine stood still, not that the test did.
        self._idle += 0.0 if busy else max(min(waited, 2 * TICK) - cpu, 0.0)
        if memory > self._limits.memory:
            return "memory"
        allowed = self._limits.time(beat[1])
        return "time" if self._cpu > allowed.cpu or self._idle > allowed.idle else None

    def _sample(self) -> tuple[float, int, bool]:
        """CPU time since the last look, memory, and whether anything wants a core."""
        leader = self._family[0] if self._family else psutil.Process(self.pid)
        if leader.status() == psutil.STATUS_ZOMBIE:
            raise psutil.ZombieProcess(self.pid)
        census = self._stalled % _TICKS_BETWEEN_CENSUSES == 0
        self._family = [leader, *(leader.children(recursive=True) if census else self._family[1:])]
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
