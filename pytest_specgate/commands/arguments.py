"""Options that several commands share. The hook imports this, so it imports nothing slow."""

import argparse


def add_pytest_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pytest",
        dest="pytest_arguments",
        nargs=argparse.REMAINDER,
        default=[],
        help="all further arguments go to pytest",
    )
