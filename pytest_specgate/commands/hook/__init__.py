"""The parts of `pytest-specgate hook`."""
