"""Where a run's reports go."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Destinations:
    validation: bool = True
    json: Path | None = None
    html: Path | None = None
    sarif: Path | None = None
