"""The parts of `pytest-specgate challenge`."""
