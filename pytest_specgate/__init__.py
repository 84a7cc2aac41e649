"""The pytest plugin and command line of pytest-specgate.

PYTEST_DONT_REWRITE: commands import this package before they start pytest. Without that word
pytest warns that it is too late to rewrite it, which `filterwarnings = error` makes fatal.
"""

__version__ = "0.2.0"
