"""Reads the log in which a worker's processes note what they use."""

from collections import defaultdict
from pathlib import Path

from pytest_specgate.sensor.protocol import Usage

STARTS_PYTHON = "spawn:"


class UsageLog:
    def __init__(self, private: Path) -> None:
        self._path = private / "usage"

    def open(self) -> None:
        """Processes log only while the file is there."""
        self._path.touch()

    def close(self) -> None:
        self._path.unlink(missing_ok=True)

    def take(self, before: frozenset[str] = frozenset()) -> Usage:
        """What was logged since the last call."""
        try:
            with self._path.open("r+b") as log:
                text = log.read().decode("utf-8", "surrogatepass")
                log.truncate(0)
        except FileNotFoundError:
            return Usage(before)
        test = ""
        logged: dict[str, list[str]] = defaultdict(list)
        for record in text.split("\0")[:-1]:
            if record.startswith("test:"):
                test = record.removeprefix("test:")
            else:
                logged[test].append(record)
        by_test = {test: _with_children(records) for test, records in logged.items()}
        return Usage(before, frozenset().union(*by_test.values()), by_test)


def _with_children(records: list[str]) -> frozenset[str]:
    """Checks that each Python process that was started has reported, as `-I` would prevent."""
    started = sum(record.startswith("spawn:") for record in records)
    reported = sum(record.startswith("child:") for record in records)
    used = {record for record in records if not record.startswith(("spawn:", "child:"))}
    if started or reported:
        used.add(STARTS_PYTHON)
    if started > reported:
        used.add("unwatched:python")
    return frozenset(used)
