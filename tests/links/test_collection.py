"""Links of tests that do not run."""

import json

import pytest

from harness import Project


@pytest.mark.parametrize(
    ("path", "links", "warned"),
    [
        (".specs/features/ferry/tests/test_f.py", 1, True),
        ("old/test_f.py", 0, True),
        ("tests/.old/test_f.py", 0, True),
        ("samples/shop/test_f.py", 0, False),
    ],
)
def test_a_linked_test_that_pytest_never_comes_to_is_named(link, path, links, warned):
    files = {path: "def test_fer_01(): ...", "tests/test_a.py": "", "samples/shop/pytest.ini": ""}
    linking = link(files, collection={"testpaths": ("tests",)})
    assert len(linking.links) == links
    assert [each.rule for each in linking.findings] == ["never-collected"] * warned
    assert all(path.rpartition("/")[0] in each.fix for each in linking.findings)


@pytest.mark.parametrize(
    ("path", "rest", "why"),
    [
        ("tests/test_f.py", "def check_cars(): ...", "python_functions"),
        ("tests/cars.py", "def test_cars(): ...", "python_files"),
        ("tests/test_f.py", "def test_cars(): ...\ndef test_cars(): ...", "same name"),
    ],
)
def test_a_marker_on_what_is_no_test_is_named(link, path, rest, why):
    linking = link({path: f'@pytest.mark.spec("1.1")\n{rest}'})
    (finding,) = linking.findings
    assert (linking.links, finding.rule, why in finding.message) == ((), "never-collected", True)


RUN = {
    "pyproject.toml": '[tool.pytest-specgate]\npaths = ["fares.md", "tests/fares.feature"]',
    "fares.md": "## Acceptance criteria\n"
    + "".join(f"- AC-{n}: The fare is 12\n" for n in range(1, 8)),
    "fares.py": "def fare():\n    return 12",
    "conftest.py": "",
    "tests/fares.feature": """
        Feature: Fares
          Scenario: AC-20 Cars pay
            Then the fare is 12
          Scenario: Vans pay
            Then the fare is 12
    """,
    "tests/test_bdd.py": """
        from pytest_bdd import scenario, scenarios, then
        from fares import fare

        @scenario("fares.feature", "AC-20 Cars pay")
        def test_bound(): ...

        scenarios("fares.feature")

        @then("the fare is 12")
        def check():
            assert fare() == 12
    """,
    "tests/shared.py": """
        from fares import fare

        def test_imported():
            "AC-1"
            assert fare() == 12
    """,
    "tests/test_run.py": """
        import sys
        import pytest
        from fares import fare
        from shared import test_imported

        @pytest.mark.parametrize("n", [1, 2], ids=["AC-2", "like-AC-3"])
        def test_rows(n):
            assert fare() == 12

        @pytest.mark.parametrize("ac", [[], [], [], []])
        def test_rows_that_pytest_names(ac):
            assert fare() == 12

        if sys.platform == "none":
            def test_ac_4(): ...
    """,
    "tests/test_skipped.py": "import pytest\npytest.importorskip('absent')\ndef test_ac_5(): ...",
    "tests/test_ignored.py": "def test_ac_6(): ...",
    "tests/test_dynamic.py": """
        import pytest
        from fares import fare

        @pytest.mark.spec("AC-" + str(7))
        def test_computed():
            assert fare() == 12
    """,
}


@pytest.fixture(scope="module")
def fares(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("run") / "project").write(RUN)


def links_in(report):
    criteria = (each for feature in report["features"] for each in feature["criteria"])
    return {each["id"]: [(k["test"], k["source"]) for k in each["links"]] for each in criteria}


def test_a_run_links_what_ran_and_notices_what_did_not(fares):
    arguments = ("--spec-coverage", "--spec-sensor=off", "--ignore=tests/test_ignored.py")
    run = fares.gate(*arguments, plugins=["pytest-bdd"])
    assert links_in(run.report) == {
        "AC-1": [("tests/test_run.py::test_imported", "docstring")],
        "AC-2": [("tests/test_run.py::test_rows[AC-2]", "name")],
        "AC-3": [],
        "AC-4": [],
        "AC-5": [("tests/test_skipped.py", "name")],
        "AC-6": [("tests/test_ignored.py::test_ac_6", "name")],
        "AC-7": [("tests/test_dynamic.py::test_computed", "marker")],
        "AC-20": [("tests/test_bdd.py::test_bound", "bdd")],
        "vans-pay": [("tests/test_bdd.py::test_vans_pay", "bdd")],
    }
    statuses = {key.partition(":")[2]: status for key, status in run.statuses.items()}
    assert [statuses[key] for key in ("AC-5", "AC-6", "AC-20")] == [
        "uncovered",
        "not-run",
        "covered",
    ]


def test_list_shows_ids_values_and_links_without_a_run(fares):
    run = fares.command("list", "tests/fares.feature")
    assert run.exit == 0
    for words in ("tests-fares:AC-20", "also cars-pay", "expects", "test_bdd.py::test_bound (bdd)"):
        assert words in run.output


def test_list_prints_json_in_the_shape_of_the_report(fares):
    listed = json.loads(fares.command("list", "--json").output)
    assert listed["schema"] == 1
    assert links_in(listed)["vans-pay"] == [("tests/test_bdd.py::test_vans_pay", "bdd")]
    assert links_in(listed)["AC-20"] == [("tests/test_bdd.py::test_bound", "bdd")]


def test_list_refuses_a_missing_spec_in_one_line(fares):
    run = fares.command("list", "fare.md")
    assert (run.exit, run.output) == (4, "ERROR: fare.md: no such spec. Did you mean 'fares.md'?\n")


def test_list_warns_of_a_heading_without_criteria_and_of_a_spec_without_any(project):
    spec = "## Acceptance criteria\n- Cars pay\n## Edge cases\nFog is a worry."
    run = project.write({"specs/ferry/spec.md": spec, "specs/toll/spec.md": "# Toll"}).command(
        "list"
    )
    assert "warning: specs/ferry/spec.md:3: this heading promises criteria" in run.output
    assert "blocked: specs/toll/spec.md holds no criteria" in run.output
