"""The setting `values`, which requires or ignores a value without a change to the spec."""

import pytest

from harness import Project
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings_file import read_settings
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.loading import load_specs

FILES = {
    ".specs/features/tram/spec.md": """
        # Tram

        ### P1: Ride

        **Acceptance Criteria**:

        1. WHEN a rider taps THEN the gate SHALL show "Go" and the word "Thanks"
        2. WHEN a rider taps twice THEN the gate SHALL stay open for 9 seconds
        """,
    "tram.py": "def tap():\n    return 'Go'\n",
    "test_tram.py": """
        import pytest
        import tram

        @pytest.mark.spec("1.1", "1.2")
        def test_tap():
            assert tram.tap() == "Go"
        """,
}
SETTINGS = """[tool.pytest-specgate]
critical = ["tram:1.2"]

[tool.pytest-specgate.values."tram:1.1"]
ignore = ['"Thanks"']

[tool.pytest-specgate.values."tram:1.2"]
require = ["9 seconds"]
"""


def outcomes(project, settings):
    project.write({**FILES, "pyproject.toml": settings})
    specs = load_specs(SourceTree(project.root), read_settings(project.root))
    return [read_outcome(each) for each in specs.features[0].criteria], specs.findings


def test_the_gate_and_the_list_follow_the_setting(tmp_path):
    project = Project(tmp_path / "tram").write({**FILES, "pyproject.toml": SETTINGS})

    run = project.gate("--spec-coverage", "--spec-sensor=off")
    listed = project.command("list").output

    assert run.statuses == {"1.1": "covered", "1.2": "unmatched"}
    assert 'ignored by the settings: "Thanks"' in project.read(".specs/features/tram/validation.md")
    assert 'ignores  "Thanks" (by the settings)' in listed
    assert "expects  9 seconds (by the settings)" in listed


def test_a_bad_entry_stops_the_run_before_any_test(project):
    project.write({**FILES, "pyproject.toml": SETTINGS.replace("Thanks", "Thank")})
    run = project.pytest("--spec-coverage")
    assert run.exit == 4
    assert "pyproject.toml:4" in run.output
    assert "passed" not in run.output


@pytest.mark.parametrize(
    "wording",
    [
        *("status 201", "exit code 2", "`Full`", '"a = b"', "2 hours", "3 times", "None", "[1, 2]"),
        *("fare = 250", 'zone = "B"', "the field `fare`", 'not "pin"', "an empty list", "True"),
    ],
)
def test_a_value_is_required_in_the_words_that_the_list_shows(project, wording):
    (_, outcome), _ = outcomes(project, SETTINGS.replace('"9 seconds"', f"'{wording}'"))
    assert [each.wording for each in outcome.values if each.certain] == [wording]


def test_unchanged_state_can_be_required(project):
    (_, outcome), _ = outcomes(project, SETTINGS.replace("9 seconds", "unchanged state"))
    assert outcome.unchanged


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        (
            "Thanks",
            "Thank",
            4,
            'ignores "Thank", which the criterion lacks. It has: "Go"; "Thanks"',
        ),
        ("9 seconds", "a while", 7, "requires a while, which is not one value"),
        ("9 seconds", "fare = cheap", 7, "which is not one value"),
        ("ignore =", "ignor =", 5, "has the unknown key 'ignor'. Did you mean"),
        ('["9 seconds"]', "9", 7, "must be a list of strings"),
        ('"tram:1.1"', '"tram:*"', 4, "without wildcards"),
        ('values."tram:1.1"', "values.1.7", 4, "An ID with a dot needs quotes"),
        ("require =", 'ignore = "9 seconds"\nrequire =', 7, "both requires and ignores"),
    ],
)
def test_bad_entries_name_their_line(project, old, new, line, message):
    with pytest.raises(InputError) as caught:
        outcomes(project, SETTINGS.replace(old, new))
    assert f"pyproject.toml:{line}" in str(caught.value)
    assert message in str(caught.value)


def test_an_id_that_names_no_criterion_is_reported(project):
    _, (finding,) = outcomes(project, SETTINGS.replace("tram:1.1", "tram:1.7"))
    assert (finding.rule, finding.place.line) == ("pattern-unmatched", 4)
