"""What the hook remembers of one session, from one stop to the next."""

import json
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from time import time

from pytest_specgate.files import write_atomically

_SECONDS_KEPT = 14 * 24 * 3600


@dataclass
class Memory:
    base: str = ""  # the git tree that the agent began with
    settled: str = ""  # the last tree that needs no further word
    rounds: int = 0
    failure: str = ""  # why the last try gave no verdict
    handed_over: list[str] = field(default_factory=list)  # gaps that are the person's now
    wording: dict[str, str] = field(default_factory=dict)  # of criteria when they had a gap


class Notebook:
    """In git's own folder, where no commit takes it along and no cleaning of caches removes it."""

    def __init__(self, git_folder: Path | None, project: Path, session: str) -> None:
        self._folder = (git_folder or Path(tempfile.gettempdir())) / "specgate-hook"
        self._name = _short(f"{project}\0{session}")

    def path(self, kind: str) -> Path:
        self._folder.mkdir(exist_ok=True)
        return self._folder / f"{self._name}.{kind}"

    def read(self) -> Memory:
        with suppress(OSError, ValueError, TypeError):
            return Memory(**json.loads(self.path("json").read_bytes()))
        return Memory()

    def write(self, memory: Memory) -> None:
        write_atomically(self.path("json"), json.dumps(asdict(memory)).encode())

    def is_first_to_see(self, stop: str) -> bool:
        try:
            self.path(_short(stop)).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def forget_old_sessions(self) -> None:
        with suppress(OSError):
            for path in self._folder.iterdir():
                if path.stat().st_mtime < time() - _SECONDS_KEPT:
                    path.unlink()


def _short(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
