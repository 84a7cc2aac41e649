"""The smallest project that passes the gate, for tests that then break one thing in it."""

SPEC = ".specs/features/kiosk/spec.md"
REPORT = ".specs/features/kiosk/validation.md"
QUICK = ("--spec-coverage", "--spec-sensor=off")

FILES = {
    SPEC: """
        # Kiosk

        ## User Stories

        ### P1: Buy a ticket

        **Acceptance Criteria**:

        1. **TIX-01** WHEN a child buys a ticket THEN the kiosk SHALL charge 150 cents
        2. **TIX-02** WHEN the age is negative THEN the kiosk SHALL raise `ValueError`
        """,
    "pyproject.toml": """
        [tool.pytest.ini_options]
        pythonpath = ["."]
        """,
    "kiosk.py": """
        def fare(age):
            if age < 0:
                raise ValueError("no such age")
            return 150 if age < 12 else 400
        """,
    "tests/test_kiosk.py": """
        import pytest

        from kiosk import fare


        @pytest.mark.spec("TIX-01")
        @pytest.mark.parametrize("age", [0, 11])
        def test_child(age):
            assert fare(age) == 150


        @pytest.mark.spec("TIX-02")
        def test_negative_age():
            with pytest.raises(ValueError, match="no such age"):
                fare(-1)
        """,
}
