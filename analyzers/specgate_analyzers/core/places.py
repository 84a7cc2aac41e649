"""Where something stands in the project."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Place:
    file: str  # relative to the rootdir, with forward slashes
    line: int
    text: str = ""  # what stands there, as written; it starts on that line and may run on

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file
