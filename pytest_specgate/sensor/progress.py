"""The sensor's progress: a live bar on a terminal, and a plain line now and then elsewhere."""

import threading
from collections import Counter
from collections.abc import Collection
from time import monotonic

from rich.console import Console
from rich.text import Text

from specgate_analyzers.mutants.model import MutantStatus

_SECONDS_BETWEEN_LINES = 15.0


class Progress:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._lock = threading.Lock()
        self._counts: Counter[MutantStatus] = Counter()
        self._total = self._reused = 0
        self._started = self._last_line = monotonic()
        self.unwatched: Collection[str] = ()  # programs that tests start
        self._live = None
        if console.is_terminal and not console.is_dumb_terminal:
            from rich.live import Live

            self._live = Live(console=console, get_renderable=self._bar, transient=True)

    def __enter__(self) -> "Progress":
        if self._live:
            self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()
        if self._total or self._reused:
            self._console.print(Text(self._line(), "dim"), soft_wrap=True)
        if programs := ", ".join(sorted(filter(None, self.unwatched))):
            line = f"sensor: results of tests that start {programs} are not cached"
            self._console.print(Text(line, "dim"), soft_wrap=True)

    def add(self) -> None:
        if not self._total:
            self._started = monotonic()
        self._total += 1

    def reuse(self, count: int) -> None:
        self._reused += count

    def change(self, before: MutantStatus | None, after: MutantStatus | None) -> None:
        with self._lock:
            self._counts.subtract([before] if before else [])
            self._counts.update([after] if after else [])
            due = not self._live and monotonic() - self._last_line > _SECONDS_BETWEEN_LINES
            if due:
                self._last_line = monotonic()
        if due:
            self._console.print(self._line() + self._time_left(), soft_wrap=True)

    def _line(self) -> str:
        with self._lock:
            counts = sorted((+self._counts).items())
        parts = [f"{sum(count for _, count in counts)}/{self._total} mutants run"]
        parts += [f"{count} {status}" for status, count in counts]
        parts += [f"{self._reused} from the cache"] if self._reused else []
        return f"sensor: {', '.join(parts)}"

    def _time_left(self) -> str:
        done = self._counts.total()
        if not 0 < done < self._total:
            return ""
        seconds = round((monotonic() - self._started) * (self._total - done) / done)
        return f"; about {seconds // 60}:{seconds % 60:02} left"

    def _bar(self) -> Text:
        if not self._total:
            return Text("sensor: running the clean suite in a copy", "dim")
        filled = 20 * self._counts.total() // self._total
        mark = "-" if self._console.options.ascii_only else "━"
        bar = Text.assemble((mark * filled, "cyan"), (mark * (20 - filled), "bright_black"))
        return Text.assemble(bar, " ", self._line(), self._time_left())
