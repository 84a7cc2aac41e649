"""The parts of `pytest-specgate init`. Each adds to a plan, and writes nothing itself."""
