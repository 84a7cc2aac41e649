import pytest

SPEC = """
    # Parking

    ## Acceptance Criteria

    1. PARK-01: WHEN a driver stays over three hours THEN the system SHALL charge a fee of 12
    2. PARK-02: WHEN the garage is full THEN the system SHALL raise NoSpaceError
    3. PARK-03: WHEN a ticket is lost THEN the system SHALL answer "see the attendant"
    4. PARK-04: WHEN lightning strikes THEN the system SHALL ring every bell
    """
CODE = """
    class NoSpaceError(Exception):
        pass

    def fee(hours):
        return 12 if hours > 3 else 4

    def enter(free):
        if not free:
            raise NoSpaceError

    def lost():
        return "see the attendant"
    """
TESTS = """
    import pytest

    import garage


    def test_short_stay_fee():
        assert garage.fee(hours=1) == 4


    def test_long_stay_fee():
        assert garage.fee(hours=4) > 0
        assert garage.fee(hours=4) == 12


    class TestGate:
        def test_full_garage(self):
            with pytest.raises(garage.NoSpaceError):
                garage.enter(free=0)


    @pytest.mark.spec("PARK-03")
    def test_lost_ticket():
        assert garage.lost() == "see the attendant"
    """


@pytest.fixture
def parking(project):
    return project.write(
        {
            "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
            ".specs/features/parking/spec.md": SPEC,
            "garage.py": CODE,
            "tests/test_garage.py": TESTS,
        }
    )


@pytest.fixture
def command(parking, monkeypatch, capsys):
    """Runs the command in this process, which spares a start-up for each case."""
    from pytest_specgate.commands import main

    monkeypatch.chdir(parking.root)

    def run(*words):
        status = main(words)
        return status, "".join(capsys.readouterr())

    return run
