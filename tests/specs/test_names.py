"""IDs, positions, traceability tables and tasks."""

import pytest

from specgate_analyzers.core.errors import InputError

SPEC = ".specs/features/ferry/spec.md"
STORIES = """
### P1: Board the ferry
**Acceptance Criteria**:
1. WHEN a car boards THEN it SHALL pay 12
2. WHEN a bike boards THEN it SHALL pay 0
### P1: Buy a season ticket
**Acceptance Criteria**:
1. WHEN a pass is bought THEN it SHALL cost 300
### P2: Read the timetable
**Acceptance Criteria**:
1. WHEN Sunday is asked for THEN it SHALL list 4 trips
2. WHEN Monday is asked for THEN it SHALL list 9 trips
## Edge Cases
- WHEN fog falls THEN it SHALL wait
"""
TABLE = "## Requirement Traceability\n| ID | Story | AC | Status |\n|-|-|-|-|\n"
TASKS = """
### T1: Take fares
**Requirement**: FER-01
**Done when**:
- [x] Gate check passes: `pytest -q`
- [x] `fare` returns 0 for a dog
- [x] Test count: 3 tests pass

### T2: Print the timetable
- **Done when:** the table has 7 rows

### T3: Tidy up
**Done when**:
- [ ] `ruff check` is clean
"""
WITH_TASKS = {
    SPEC: STORIES + TABLE + "| FER-01 | P1: Board the ferry | | Pending |",
    ".specs/features/ferry/tasks.md": TASKS,
}


def rules(specs):
    return [finding.rule for finding in specs.findings]


@pytest.mark.parametrize(
    ("story", "cited", "members"),
    [
        ("P1: Board the ferry", "", ("1.1", "1.2")),
        ("P1: season tickets", "", ("2.1",)),
        ("P1 (a bike is free)", "", ("1.1", "1.2")),
        ("P2", "", ("3.1", "3.2")),
        ("P1", "", ("1.1", "1.2", "2.1")),
        ("US3", "", ("3.1", "3.2")),
        ("Edge cases", "", ("E1",)),
        ("P2", "AC2", ("3.2",)),
        ("P2-AC1", "", ("3.1",)),
        ("P1: Board the ferry", "2", ("1.2",)),
        ("—", "1.1, 3.2", ("1.1", "3.2")),
        ("P3: Night trips", "", ()),
    ],
)
def test_a_row_names_what_it_points_at_and_never_its_own_position(load, story, cited, members):
    specs = load({SPEC: f"{STORIES}{TABLE}| FER-01 | {story} | {cited} | ✅ Verified |"})
    (claim,) = specs.features[0].claims
    assert (claim.id, claim.done, claim.criteria) == ("FER-01", True, members)
    assert rules(specs) == ([] if members else ["requirement-unmapped"])


def test_a_row_that_cites_one_criterion_is_its_alias_and_may_defer_it(load):
    (feature,) = load({SPEC: f"{STORIES}{TABLE}| FER-07 | P2 | AC2 | Deferred |"}).features
    assert [(each.id, each.aliases) for each in feature.criteria if each.deferred] == [
        ("3.2", ("FER-07",))
    ]


def test_a_repeated_id_is_an_error_and_both_criteria_stay(load):
    specs = load({SPEC: "## Acceptance criteria\n1. FER-01: Cars pay\n2. FER_1: Bikes pay"})
    assert [each.id for each in specs.features[0].criteria] == ["FER-01", "1.2"]
    assert [(f.rule, f.severity, f.place.line) for f in specs.findings] == [
        ("duplicate-id", "error", 3)
    ]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("### US1: A\n**AC**:\n- AC1: x y\n### US2: B\n**AC**:\n- AC1: y z", ["1.1", "2.1"]),
        ("## Acceptance criteria\n- ~~AC-1: Cars pay 10~~\n- AC-1: Cars pay 12", ["1.1", "AC-1"]),
        ("## Acceptance criteria\n- Cars pay (FER-01)\n- Bikes pay (FER-01)", ["1.1", "1.2"]),
        ("## Edge cases\n- E2: Fog\n- Ice", ["E2", "E2-line-3"]),
        (
            "#### Scenario: Fog\n- THEN it waits\n#### Scenario: Fog\n- THEN it hoots",
            ["fog", "1.2"],
        ),
    ],
)
def test_other_repeats_are_no_error_and_ids_stay_unique(load, text, ids):
    specs = load({SPEC: text})
    assert ([each.id for each in specs.features[0].criteria], rules(specs)) == (ids, [])


def test_numbers_that_run_on_through_the_stories_are_aliases(read):
    story = "### P1: {}\n**Acceptance Criteria**:\n{}. Cars pay\n"
    criteria = read(story.format("Board", 1) + story.format("Leave", 2))
    assert {key: each.aliases for key, each in criteria.items()} == {"1.1": (), "2.1": ("AC2",)}


def test_done_when_items_that_state_behaviour_are_criteria_that_do_not_gate(load):
    (feature,) = load(WITH_TASKS).features
    items = [(each.id, each.line, each.gates) for each in feature.criteria if each.kind == "task"]
    assert items == [("T1.2", 5, False), ("T2.1", 9, False)]
    tasks = [(each.id, each.done, each.criteria) for each in feature.claims if each.kind == "task"]
    assert tasks == [("T1", True, ("1.1", "1.2")), ("T2", False, ("T2.1",))]


@pytest.mark.parametrize("task", ["T1", "t1", "1", "ferry:T01"])
def test_a_task_narrows_the_run_to_its_own_criteria(load, task):
    specs = load(WITH_TASKS, tasks=[task])
    gating = [each.id for each in specs.features[0].criteria if each.gates]
    assert gating == ["1.1", "1.2", "T1.2"]
    assert len(specs.others[0].criteria) == 8


@pytest.mark.parametrize(("task", "message"), [("T9", "names no task"), ("T3", "has no criterion")])
def test_a_task_that_could_only_pass_is_refused(load, task, message):
    with pytest.raises(InputError, match=message):
        load(WITH_TASKS, tasks=[task])


def test_checkbox_tasks_claim_the_requirements_that_they_cite(load):
    tasks = (
        "- [ ] 1. Fares\n  - [x] 1.1 Cars\n    - _Requirements: 1.2, 3.1_\n- [x] T004 [US2] Passes"
    )
    files = {".kiro/specs/ferry/requirements.md": STORIES, ".kiro/specs/ferry/tasks.md": tasks}
    claims = load(files).features[0].claims
    assert [(each.id, each.done, each.criteria) for each in claims] == [
        ("T1.1", True, ("1.2", "3.1"))
    ]
    assert [each.id for each in load(files, tasks=["T4"]).features[0].criteria] == ["2.1"]
