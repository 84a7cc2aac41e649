"""Where a run's reports go."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Destinations:
    validation: bool = True
    files: Mapping[str, Path] = field(default_factory=dict)  # by the name of the format
