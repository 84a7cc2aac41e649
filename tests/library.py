"""A small project for the tests of written faults: code, a template, and one hollow test."""

import json

SPEC = "specs/loans/spec.md"
FAULTS = "specs/loans/faults.toml"
TESTS = "tests/test_desk.py"
GATE = ("--spec-coverage", "--spec-workers=1")

FILES = {
    SPEC: """
        # Loans

        ## User Stories

        ### P1: Borrow a book

        **User Story**: As a reader, I want to take books home.

        **Acceptance Criteria**:

        1. **LOAN-01** WHEN a book is lent THEN the desk SHALL record the loan and print a slip with the reader's name
        2. **LOAN-02** WHEN a book is late THEN the desk SHALL charge 20 cents a day
        3. **LOAN-03** WHEN `take_back` is called THEN the desk SHALL forget the loan
        """,  # noqa: E501
    "pyproject.toml": """
        [tool.pytest.ini_options]
        pythonpath = ["."]
        """,
    "slip.txt": "{title} is lent to {reader}\n",
    "desk.py": """
        from pathlib import Path

        DAILY_FINE = 20
        SLIP = (Path(__file__).parent / "slip.txt").read_text()


        class Desk:
            def __init__(self):
                self.loans = {}

            def lend(self, title, reader):
                self.loans[title] = reader
                return SLIP.format(title=title, reader=reader)

            def forget(self, title):
                del self.loans[title]


        def fine(days):
            return DAILY_FINE * days


        def take_back(desk, title):
            desk.forget(title.strip())
        """,
    TESTS: """
        import pytest

        from desk import Desk, fine


        @pytest.fixture
        def desk():
            return Desk()


        @pytest.mark.spec("LOAN-01")
        def test_lending(desk):
            assert desk.lend("Emma", "Ada") == "Emma is lent to Ada\\n"
            assert desk.loans == {"Emma": "Ada"}


        @pytest.mark.spec("LOAN-02")
        def test_one_day_late():
            assert fine(1) == 20


        @pytest.mark.spec("LOAN-03")
        def test_taking_back(desk):
            desk.lend("Emma", "Ada")
            desk.lend("Ivanhoe", "Bo")
            desk.forget("Emma")
            assert desk.loans == {"Ivanhoe": "Bo"}
        """,
}


def fault(name, criterion, breaks, *edits):
    """Each edit is (file, old, new)."""
    tables = ", ".join(
        "{{ file = {}, old = {}, new = {} }}".format(*map(json.dumps, edit)) for edit in edits
    )
    return (
        f'\n[[fault]]\nname = "{name}"\ncriterion = "{criterion}"\nbreaks = "{breaks}"\n'
        f'why = "the code is wrong"\nedits = [{tables}]\n'
    )


NOT_RECORDED = fault(
    "not-recorded", "LOAN-01", "record the loan", ("desk.py", "self.loans[title] = reader", "pass")
)
NO_NAME = fault("no-name", "LOAN-01", "the reader's name", ("slip.txt", " to {reader}", ""))
FLAT_FINE = fault(
    "flat-fine", "LOAN-02", "20 cents a day", ("desk.py", "DAILY_FINE * days", "DAILY_FINE")
)


def faults(*entries):
    return {FAULTS: "format = 1\n" + "".join(entries)}
