"""The light tier on many small criteria, each with a sound test and often a hollow one."""

import sys
from pathlib import Path
from textwrap import indent

import pytest

from harness import Project

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

CASES = tomllib.loads(Path(__file__).with_name("light_cases.toml").read_text("utf-8"))
VARIANTS = [(name, kind) for name in CASES for kind in ("sound", "hollow") if kind in CASES[name]]
IDS = {variant: f"RIDE-{number:02}" for number, variant in enumerate(VARIANTS, 1)}
SPEC = "# Rides\n\n## User Stories\n\n### P1: Ride\n\n**Acceptance Criteria**:\n\n"
CONFTEST = """
import contextlib, sqlite3, pytest
DOCKS = [(1, "Quay", "Ely", 1, 4), (2, "Hill", "Ely", 0, 5), (3, "Mill", "Rye", 1, 6)]
@pytest.fixture
def db():
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE dock (number PRIMARY KEY, name, town, open, bikes)")
        db.executemany("INSERT INTO dock VALUES (?, ?, ?, ?, ?)", DOCKS)
        db.commit()
        yield db
"""


def project_files():
    items = (f"1. **{IDS[variant]}**: {CASES[variant[0]]['says']}\n" for variant in VARIANTS)
    files = {".specs/features/rides/spec.md": SPEC + "".join(items), "conftest.py": CONFTEST}
    for name, kind in VARIANTS:
        case, module = CASES[name], f"{name}_{kind}"
        files[f"{module}.py"] = case["code"]
        files[f"test_{module}.py"] = (
            f"import pytest\nfrom {module} import *\n{case.get('before', '')}\n"
            f"@pytest.mark.spec({IDS[name, kind]!r})\n"
            f"def test_it({case.get('fixtures', '')}):\n{indent(case[kind], '    ')}\n"
        )
    return files


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("light") / "project").write(project_files()).gate()


def mutants_of(run, variant):
    return [each for each in run.report["mutants"] if f"rides:{IDS[variant]}" in each["criteria"]]


@pytest.mark.parametrize("variant", VARIANTS, ids="-".join)
def test_sound_tests_pass_and_hollow_ones_are_exposed(run, variant):
    expected = {"sound": "covered", "hollow": "weak"}[variant[1]]
    assert mutants_of(run, variant)
    assert run.statuses[IDS[variant]] == expected, run.findings(criterion=IDS[variant])


@pytest.mark.parametrize("name", [name for name in CASES if "kills" in CASES[name]])
def test_the_stated_value_is_attacked(run, name):
    fates = {(each["operator"], each["status"]) for each in mutants_of(run, (name, "sound"))}
    assert (CASES[name]["kills"], "killed") in fates


def test_a_library_call_in_cached_code_does_not_lead_to_its_namesake(project):
    criterion = "1. **RIDE-01**: WHEN the dock is read THEN the system SHALL give its free bikes\n"
    run = project.write(
        {
            ".specs/features/rides/spec.md": SPEC + criterion,
            "dock.py": """
                import functools, json
                @functools.cache
                def free_bikes():
                    return json.loads("[4]")
                """,
            "depot.py": """
                def loads(bikes):
                    free_bikes = bikes // 8
                    return free_bikes + 1
                """,
            "test_rides.py": """
                import pytest, depot, dock
                def test_depot():
                    assert depot.loads(16) == 3
                @pytest.mark.spec("RIDE-01")
                def test_dock():
                    assert dock.free_bikes() == [4]
                """,
        }
    ).gate()
    assert {each["file"] for each in run.report["mutants"]} == {"dock.py"}
    assert run.statuses["RIDE-01"] == "covered"


def test_a_survivor_says_what_to_assert(run):
    (finding,) = run.findings(criterion=IDS["above_a_constant", "hollow"], severity="error")
    assert (finding["file"], finding["line"]) == ("above_a_constant_hollow.py", 5)
    assert "`MOST` becomes `MOST + 1`" in finding["message"]
    assert "more than 12" in finding["fix"]


def test_a_new_criterion_whose_tests_pass_on_the_old_code_is_named(project):
    def criterion(number, who):
        return f"1. **RIDE-0{number}**: WHEN {who} rides THEN the system SHALL work out the fare\n"

    def test(number, call, fare):
        marker = f'@pytest.mark.spec("RIDE-0{number}")'
        return f"{marker}\ndef test_{number}():\n    assert fares.fare({call}) == {fare}\n"

    spec = SPEC + criterion(1, "an adult")
    tests = "import pytest, fares\n" + test(1, "4, 'adult'", 12)
    code = "def fare(miles, rider):\n    return miles * 3\n"
    project.write({".specs/features/rides/spec.md": spec, "test_fares.py": tests, "fares.py": code})
    project.commit_as_main()
    project.write(
        {
            ".specs/features/rides/spec.md": spec
            + criterion(2, "a child")
            + criterion(3, "a pupil"),
            "test_fares.py": tests + test(2, "4, 'child'", 4) + test(3, "0, 'pupil'", 0),
            "rates.py": "RATES = {'child': 1, 'pupil': 2}\n",
            "fares.py": "from rates import RATES\n" + code.replace("3", "RATES.get(rider, 3)"),
        }
    )
    run = project.gate("--spec-coverage", "--spec-base=main")
    assert [each["criterion"] for each in run.findings("passes-without-change")] == ["RIDE-03"]
