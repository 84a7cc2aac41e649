"""What the entry point and the rest must agree on, without importing each other."""

from functools import cache
from pathlib import Path

import pytest

# The sensor's workers register a plugin of this name: `addopts` must not start a gate in them.
WORKER_PLUGIN = "specgate-worker"
# The environment and import path before any conftest changed them: workers start from these.
STARTING_POINT: "pytest.StashKey[tuple[dict[str, str], list[str]]]" = pytest.StashKey()


@cache
def report_formats() -> dict[str, str]:
    """Each format's name, with its help. The files are read, so that none is imported."""
    formats = {}
    for file in sorted(Path(__file__).parent.glob("reports/formats/[!_]*.py")):
        with file.open(encoding="utf-8") as lines:
            formats[file.stem] = lines.readline().strip('"\n')
    return formats
