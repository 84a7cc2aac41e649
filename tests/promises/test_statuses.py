"""Each status, groups, and the findings that span criteria."""

import pytest

from harness import Project
from specgate_analyzers.checks.model import Action, TestChecks
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.judgement.judge import judge
from specgate_analyzers.links.model import Link, Linking
from specgate_analyzers.specs.model import Criterion, Feature

FILES = {
    ".specs/features/oven/spec.md": """
        # Oven

        ## User Stories

        ### P1: Bake

        **Acceptance Criteria**:

        1. WHEN bread is chosen THEN the oven SHALL heat to 220
        2. WHEN cake is chosen THEN the oven SHALL heat to 180
        3. WHEN fish is chosen THEN the oven SHALL heat to 160
        4. WHEN pizza is chosen THEN the oven SHALL heat to 250
        5. WHEN the door opens THEN the oven SHALL react sensibly
        6. ~~WHEN it is dirty THEN the oven SHALL clean itself~~
        7. WHEN programs are listed THEN the oven SHALL sort them
        8. WHEN programs are listed THEN the oven SHALL leave out broken ones
        9. WHEN it is switched on THEN the oven SHALL light its lamp

        ### P2: Refuse

        **Acceptance Criteria**:

        1. WHEN the dish is unknown THEN the oven SHALL raise `KeyError`
        2. WHEN it is locked THEN the oven SHALL show "locked" and return 7
        3. WHEN it is hot THEN the oven SHALL show "hot"
        4. WHEN it is cold THEN the oven SHALL dim the display
        5. WHEN it has cleaned itself THEN the oven SHALL stay shut for 20 minutes

        ## Edge Cases

        - What happens when the power fails?

        ## Requirement Traceability

        | Requirement ID | Story | Status |
        |---|---|---|
        | OVEN-02 | P2: Refuse | Pending |
        """,
    ".add/tasks/timer/TASK.md": """
        # TASK: timer

        ## 1 · SPECIFY

        Reject:
          - a negative time -> "time_negative"
          - a time above a day -> "time_too_long"

        ## 2 · SCENARIOS

        ```gherkin
        Scenario: negative time is refused
          When I set a negative time
          Then the timer refuses it
        ```
        """,
    "oven.py": """
        from datetime import timedelta

        HEAT = {"bread": 220, "cake": 170, "fish": 160, "pizza": 250}

        class Oven:
            def __init__(self):
                self._lamp = "lit"

        def heat(dish):
            return HEAT[dish]

        def programs():
            return sorted(HEAT)

        def display():
            return "locked"

        def cooling():
            return timedelta(seconds=1200)

        def set_timer(seconds):
            return "time_negative" if seconds < 0 else "set"
        """,
    "test_door.py": """
        '''Covers oven:2.4..2.5.'''
        from datetime import timedelta
        import oven

        def test_cooling():
            assert oven.cooling() == timedelta(minutes=20)
        """,
    "test_oven.py": """
        import pytest
        import oven

        @pytest.mark.spec("1.1")
        @pytest.mark.parametrize("round", [1, 2])
        def test_bread(round):
            assert oven.programs()[0] == "bread"
            assert oven.heat("bread") == 220

        @pytest.mark.spec("1.1")
        def test_bread_has_a_heat():
            assert oven.heat("bread") is not None

        @pytest.mark.spec("1.2")
        def test_cake():
            assert oven.heat("cake") == 180

        @pytest.mark.spec("1.3")
        @pytest.mark.xfail
        def test_fish():
            assert oven.heat("fish") == 160

        @pytest.mark.spec("1.4")
        def test_pizza_left_out():
            assert oven.heat("pizza") == 250

        @pytest.mark.spec("1.5")
        def test_door():
            assert oven.display() == "locked"

        @pytest.mark.spec("1.7", "1.8")
        def test_programs():
            assert oven.programs() == ["bread", "cake", "fish", "pizza"]

        @pytest.mark.spec("1.9")
        def test_lamp():
            assert oven.Oven()._lamp == "lit"

        @pytest.mark.spec("OVEN-02")
        def test_unknown_dish():
            with pytest.raises(KeyError):
                oven.heat("soup")

        @pytest.mark.spec("OVEN-02")
        def test_lock():
            assert oven.display() == "locked"

        def test_negative_time_is_refused():
            assert oven.set_timer(-1) == "time_negative"
        """,
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("statuses") / "oven").write(FILES)
    return project.gate("--spec-coverage", "--spec-sensor=off", "-k", "not left_out")


def criterion(run, name):
    (feature,) = (each for each in run.report["features"] if each["name"] == "oven")
    return next(each for each in feature["criteria"] if each["id"] == name)


@pytest.mark.parametrize(
    ("name", "status", "rules"),
    [
        ("1.1", "covered", []),
        ("1.2", "failing", ["criterion-failing"]),
        ("1.3", "uncovered", ["criterion-uncovered"]),
        ("1.4", "not-run", []),
        ("1.5", "imprecise", ["spec-imprecise"]),
        ("1.6", "deferred", []),
        ("1.7", "covered", ["shared-evidence"]),
        ("1.9", "covered", ["private-evidence"]),
        ("2.1", "covered", []),
        ("2.2", "unmatched", ["outcome-unasserted"]),
        ("2.3", "uncovered", ["criterion-uncovered"]),
        ("2.4", "uncovered", ["criterion-uncovered"]),
        ("2.5", "covered", []),
        ("E1", "imprecise", ["spec-imprecise"]),
    ],
)
def test_status_and_findings(run, name, status, rules):
    found = [each["rule"] for each in run.findings(feature="oven", criterion=name)]
    assert (criterion(run, name)["status"], found) == (status, rules)


def test_evidence_cites_the_matching_assertion_first_and_each_once(run):
    assert [each["expression"] for each in criterion(run, "1.1")["evidence"]] == [
        'assert oven.heat("bread") == 220',
        'assert oven.programs()[0] == "bread"',
    ]


def test_a_group_member_keeps_only_the_tests_that_assert_its_values(run):
    assert criterion(run, "2.1")["tests"] == ["test_oven.py::test_unknown_dish"]


def test_a_shallow_test_beside_a_sound_one_is_only_a_warning(run):
    (finding,) = run.findings(test="test_oven.py::test_bread_has_a_heat")
    assert (finding["category"], finding["severity"]) == ("shallow", "warning")


def test_a_test_that_was_left_out_blocks_and_is_named(run):
    assert "1.4 cannot be judged, as test_oven.py::test_pizza_left_out did not run" in str(
        run.report["blockers"]
    )


def test_an_error_code_must_be_asserted_though_its_rule_does_not_gate(run):
    errors = [each["message"] for each in run.findings(feature="timer", severity="error")]
    assert errors == ['no test of this feature asserts the error code "time_too_long"']


def test_a_test_that_could_not_be_analysed_is_named_and_covers_nothing():
    lamp = Criterion("oven", "1.1", "acceptance", "spec.md", 3, "the oven SHALL not raise")
    test = TestRecord("test_oven.py::test_lamp", "test_oven.py", 1, "test_lamp", "passed")
    link = Link(test.id, lamp.key, "marker", Place(test.file, 1))
    unread = TestChecks(
        actions=(Action(Place(test.file, 2, "light()")),), problem="its source is gone"
    )

    judged = judge(
        [Feature("oven", "spec.md", "plain", (lamp,))],
        Linking((link,)),
        [test],
        {test.id: unread},
        lint=False,
    )

    assert [each.status for each in judged.judgements] == ["shallow"]
    assert [(each.test, each.message) for each in judged.findings] == [
        (test.id, "its test could not be analysed: its source is gone")
    ]
