"""The pytest plugin and command line of pytest-specgate."""

__version__ = "0.1.0"
