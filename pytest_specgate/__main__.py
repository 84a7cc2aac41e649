"""`python -m pytest_specgate`."""

import sys

from pytest_specgate.commands import main

if __name__ == "__main__":
    sys.exit(main())
