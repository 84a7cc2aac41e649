import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suggestions.scaffolds import scaffold

SPEC = ".specs/features/parking/spec.md"
MODULE = "tests/test_parking_spec.py"


def quote_in(test):
    (failure,) = test.body
    return failure.value.args[0].value.removeprefix("Not written yet:").strip()


def test_each_criterion_without_a_test_gets_one_that_fails(parking, command):
    parking.replace(SPEC, "ring every bell", "ring every bell, as in PARK-03")
    assert command("scaffold")[1].startswith(f"Wrote {MODULE}: 3 tests\n")
    first = ast.parse(parking.read(MODULE)).body[1]
    assert first.name == "test_charge_fee"
    assert quote_in(first).startswith("WHEN a driver stays over three hours THEN")
    assert parking.gate("--spec-coverage", "--spec-sensor=off").statuses == {
        "PARK-01": "failing",
        "PARK-02": "failing",
        "PARK-03": "covered",
        "PARK-04": "failing",
    }
    assert command("scaffold")[1].startswith("Nothing to scaffold")


@pytest.mark.parametrize("existing", [MODULE, "tests/unit/test_parking_spec.py"])
def test_a_name_that_is_taken_is_left_alone(parking, command, existing):
    parking.write({existing: "# mine\n"})
    command("scaffold")
    assert parking.read(existing) == "# mine\n"
    assert "PARK-01" in parking.read("tests/test_parking_spec_2.py")


def test_deferred_criteria_and_open_questions_need_no_test(parking, command):
    edge = "\n## Edge Cases\n\n- What happens in a flood?\n"
    settings = '[tool.pytest-specgate]\ndeferred = ["PARK-0[12]"]\n'
    parking.write({SPEC: parking.read(SPEC) + edge, "pyproject.toml": settings})
    command("scaffold")
    assert parking.read(MODULE).count("def ") == 1
    assert "PARK-04" in parking.read(MODULE)


def test_it_follows_the_projects_own_conventions(parking, command):
    settings = "[pytest]\ntestpaths = checks\npython_files = *_check.py\npython_functions = it_*\n"
    parking.write({"pytest.ini": settings, "checks/conftest.py": ""})
    command("scaffold")
    assert "def it_charge_fee():" in parking.read("checks/parking_spec_check.py")
    assert "4 failed" in parking.pytest().output


def test_a_dry_run_writes_nothing(parking, command):
    output = command("scaffold", "--dry-run", "--into", "more")[1]
    assert output.startswith("# more/test_parking_spec.py\nimport pytest\n")
    assert not (parking.root / "more").exists()


def test_a_folder_outside_the_project_is_refused(command):
    status, output = command("scaffold", "--into", "..")
    assert status == 4
    assert "outside the project" in output


@given(st.lists(st.text(st.sampled_from("\"'\\{} \0\n²ﬁé한aN") | st.characters()), min_size=1))
def test_any_wording_stays_text_and_no_test_hides_another(tmp_path_factory, texts):
    criteria = [Criterion("f", str(n), "edge", "a.md", n, t) for n, t in enumerate(texts * 2)]
    tree = SourceTree(tmp_path_factory.getbasetemp())
    source = scaffold(tree, criteria, {each.key: each.key for each in criteria})
    tests = ast.parse(source.encode()).body[1:]
    assert len({test.name for test in tests}) == len(criteria)
    for test, criterion in zip(tests, criteria, strict=True):
        assert quote_in(test).split() == criterion.text.split()
