"""The sensor's files in pytest's cache folder. A fault here costs time, and nothing else."""

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import pytest

from pytest_specgate.files import write_atomically
from specgate_analyzers.core.errors import InputError

FOLDER = "specgate"
RESULTS = "results"  # of the last run, which `show` reads too
_FORMAT = b"specgate-cache 2"


class Cache:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    @classmethod
    def of(cls, config: pytest.Config) -> "Cache":
        with suppress(OSError):
            if cache := getattr(config, "cache", None):
                return cls(cache.mkdir(FOLDER))
        return cls(None)

    @property
    def is_on(self) -> bool:
        return self._folder is not None

    def has(self, name: str) -> bool:
        return self._folder is not None and (self._folder / name).exists()

    def read(self, name: str) -> Any:
        """What was written under this name, or None if that is missing or damaged."""
        if self._folder is None:
            return None
        try:
            head, _, body = (self._folder / name).read_bytes().partition(b"\n")
        except OSError:
            return None
        return json.loads(body) if head == _head(body) else None

    def write(self, name: str, value: object) -> None:
        if self._folder:
            body = json.dumps(value, separators=(",", ":")).encode()
            with suppress(InputError):
                write_atomically(self._folder / name, b"%b\n%b" % (_head(body), body))


def _head(body: bytes) -> bytes:
    return b"%b %b" % (_FORMAT, sha256(body).hexdigest().encode())
