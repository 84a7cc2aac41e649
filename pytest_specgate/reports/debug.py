"""`--spec-debug`: shows the debug lines that our packages log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from pytest_specgate.reports.screen import Screen
from pytest_specgate.reports.wording import one_line

_PACKAGES = ("pytest_specgate", "specgate_analyzers")


class _ScreenHandler(logging.Handler):
    """The lines quote specs and tests, which must not steer a terminal or a CI runner."""

    def __init__(self) -> None:
        super().__init__()
        self._screen = Screen(Console(stderr=True, color_system=None))

    def emit(self, record: logging.LogRecord) -> None:
        module = record.name.partition(".")[2]
        self._screen.line(one_line(f"specgate {module}: {record.getMessage()}"))


@contextmanager
def debug_lines_shown() -> Iterator[None]:
    """The project's own logging is as it was afterwards, and never sees these lines."""
    # A project's `dictConfig` disables every logger that exists by then.
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(_PACKAGES):
            logging.getLogger(name).disabled = False
    handler = _ScreenHandler()
    loggers = [logging.getLogger(name) for name in _PACKAGES]
    before = [(logger, logger.level, logger.propagate) for logger in loggers]
    for logger in loggers:
        logger.addHandler(handler)
        logger.setLevel(logging.DEBUG)
        logger.propagate = False
    try:
        yield
    finally:
        for logger, level, propagate in before:
            logger.removeHandler(handler)
            logger.setLevel(level)
            logger.propagate = propagate
