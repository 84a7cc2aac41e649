"""A mutant faces the tests of its scope, as they do by themselves, and no test of its text."""

import zlib

import pytest

from harness import Project
from sensing import FULL

CRITERIA = {
    "alone": "an unlinked test is strict, and the linked one is not",
    "cached": "an earlier test has filled a cache",
    "late": "the test imports the module itself",
    "ordered": "the test passes only after an unlinked one",
    "primed": "a slow session fixture has run the code",
    "text": "the test looks at the source",
}
SPEC = "# Fares\n\n## Acceptance Criteria\n\n" + "".join(
    f"1. **F-{n}** WHEN {case} THEN the fare SHALL be 70\n"
    for n, case in enumerate(CRITERIA.values(), 1)
)
FAULT = """
[[fault]]
name = "{name}"
criterion = "F-{n}"
breaks = "SHALL be 70"
why = "another fare"
edits = [{{ file = "{file}", old = "{name}_fare = 70", new = "{name}_fare = 71" }}]
"""
FUNCTION = "def {0}():\n    {0}_fare = 70\n    return {0}_fare\n"
FILES = {
    ".specs/features/fares/spec.md": SPEC,
    ".specs/features/fares/faults.toml": "format = 1\n"
    + "".join(
        FAULT.format(n=n, name=name, file="night.py" if name == "late" else "fares.py")
        for n, name in enumerate(CRITERIA, 1)
    ),
    "night.py": FUNCTION.format("late"),
    "fares.py": "from functools import cache\nSEEN = []\n"
    + "".join(map(FUNCTION.format, ("alone", "ordered", "primed", "text")))
    + "@cache\n"
    + FUNCTION.format("cached"),
    "test_fares.py": """
        import inspect, time

        import pytest

        import fares

        @pytest.fixture(scope="session")
        def table():
            while time.process_time() < STARTED + 0.1:
                pass
            return [fares.primed()]

        @pytest.fixture(scope="session", autouse=True)
        def start():
            globals()["STARTED"] = time.process_time()

        def test_first():
            fares.SEEN.append(fares.cached())
            assert fares.alone() == 70

        @pytest.mark.spec("F-1")
        def test_alone():
            assert fares.alone() > 0

        @pytest.mark.spec("F-2")
        def test_cached():
            assert fares.cached() == 70

        @pytest.mark.spec("F-3")
        def test_late():
            import night
            assert night.late() == 70

        @pytest.mark.spec("F-4")
        def test_ordered():
            assert fares.SEEN
            assert fares.ordered() == 70

        @pytest.mark.spec("F-5")
        def test_primed(table):
            assert table == [70]

        @pytest.mark.spec("F-6")
        def test_text():
            assert "text_fare = 70" in inspect.getsource(fares)
    """,
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fares") / "project").write(FILES)
    run = project.gate("--spec-coverage", "--spec-workers=1")
    assert run.report and not run.report["blockers"], run.output
    return {mutant["name"]: mutant for mutant in run.report["mutants"] if mutant.get("name")}


@pytest.mark.parametrize("name", ["cached", "late", "ordered", "primed"])
def test_a_linked_test_kills_however_the_code_is_reached(written, name):
    assert written[name]["killed_by"] == f"test_fares.py::test_{name}"


def test_an_unlinked_test_is_not_asked(written):
    assert (written["alone"]["scope"], written["alone"]["status"]) == ("linked", "survived")


def test_a_test_of_the_source_text_kills_nothing(written):
    assert (written["text"]["status"], written["text"]["survived_for"]) == (
        "unreached",
        ["fares:F-6"],
    )


def test_a_checksum_beside_a_weak_check_hides_no_survivor(project):
    test = """
        import zlib
        from pathlib import Path

        import dues

        SUM = zlib.crc32(Path("dues.py").read_bytes())

        def test_audited():
            assert dues.fine(1) > 0
            assert SUM == {}

        def test_fee():
            assert dues.fee(2) == 6
    """
    project.write(
        {"dues.py": "def fine(n):\n    return n * 4 + 9\n\ndef fee(n):\n    return n * 3\n"}
    )
    checksum = zlib.crc32((project.root / "dues.py").read_bytes())
    project.write({"test_dues.py": test.format(checksum)})
    run = project.gate(*FULL)
    assert "survived" in {m["status"] for m in run.report["mutants"] if m["line"] == 2}
    assert {m["status"] for m in run.report["mutants"] if m["line"] == 5} == {"killed"}
