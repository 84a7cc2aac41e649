"""What the entry point and the sensor must agree on, without importing each other."""

import pytest

# The sensor's workers register a plugin of this name: `addopts` must not start a gate in them.
WORKER_PLUGIN = "specgate-worker"
# The environment and import path before any conftest changed them: workers start from these.
STARTING_POINT: "pytest.StashKey[tuple[dict[str, str], list[str]]]" = pytest.StashKey()
