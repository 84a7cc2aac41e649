"""Kiro's bugfix.md, BMAD, GSD, Backlog.md and plan.md, and which of them gate unasked."""

import pytest

SPEC = {".specs/features/loans/spec.md": "## Acceptance Criteria\n- WHEN due THEN it SHALL ring\n"}
BUGFIX = """
    # Bugfix Requirements Document
    ### Current Behavior (Defect)
    1.1 WHEN a book is late THEN the system fines 9

    ### Expected Behavior (Correct)
    2.1 WHEN a book is late THEN the system SHALL fine 2

    ### Unchanged Behavior (Regression Prevention)
    3.1 WHEN a book is on time THEN the system SHALL CONTINUE TO fine 0
    """
EPICS = """
    # Library - Epic Breakdown
    ### Functional Requirements
    FR1: Readers can borrow books

    ## Epic 1: Loans
    ### Story 1.1: Borrow a book
    **Acceptance Criteria:**

    **Given** a free book
    **When** it is borrowed
    **Then** the slip shows：
      - the title
      - the due date

    **Given** a lent book
    **When** it is borrowed
    **Then** the status is 409

    ### Story 1.2: Renew a loan
    **Acceptance Criteria:**

    **Given** a loan
    **When** it is renewed
    **Then** the status is 200
    """
STORY = """
    # Story 1.1: Borrow a book
    Status: review

    ## Acceptance Criteria
    1. A free book is lent for 21 days
    3. A lent book gives status 409

    ## Dev Notes
    ### Edge cases from story 0.9
    - WHEN the cache is cold THEN it SHALL be filled
    """
REQUIREMENTS = """
    # Requirements: Library

    ## v1 Requirements
    ### Loans
    - [x] **LOAN-01**: A reader can borrow a book
    ### NFR-1: Speed
    - A search takes under 2 seconds

    ## v1.1 Requirements
    - [ ] **HOLD-01**: A reader can reserve a book

    ## v2 Requirements
    - [ ] **FINE-01**: A reader can pay online

    ## Future ideas
    - **CLUB-01**: Readers can form clubs

    ## Out of Scope
    - **SHOP-01**: Selling books

    ## Traceability
    | Requirement | Phase | Status |
    |---|---|---|
    | LOAN-01 | Phase 1 | Complete |
    | HOLD-01 | Phase 4 | Pending |
    """
TASK = """
    ---
    id: TASK-7
    status: In Progress
    ---
    ## Acceptance Criteria
    <!-- AC:BEGIN -->
    - [ ] #1 A lost book costs 20
    - [ ] #3 A found book is refunded
    <!-- AC:END -->

    ## Definition of Done
    - [ ] #1 The linter passes
    """
PLANNING, BUILDING = "_bmad-output/planning-artifacts", "_bmad-output/implementation-artifacts"
OPTIONAL = {
    f"{PLANNING}/epics.md": EPICS,
    f"{PLANNING}/prd.md": "## Acceptance Criteria\n- Readers are happy\n",
    ".planning/REQUIREMENTS.md": REQUIREMENTS,
    "backlog/tasks/task-7 - Lost books.md": TASK,
    "backlog/tasks/task-8 - Think.md": "## Description\nNo criteria yet.\n",
}


def criteria(specs):
    return {each.key: each for feature in specs.features for each in feature.criteria}


def due(specs):
    return [key for key, each in criteria(specs).items() if each.gates and not each.deferred]


@pytest.mark.parametrize(
    "text", [BUGFIX, BUGFIX.replace("Behavior", "Verhalten").replace("(D", "(")]
)
def test_the_defect_of_a_bugfix_is_no_criterion(load, text):
    assert due(load({".kiro/specs/fines/bugfix.md": text})) == ["fines:2.1", "fines:3.1"]


def test_a_bugfix_or_plan_leaves_the_spec_beside_it_its_name(load):
    plan = "### S1: Ring (P1)\n**Acceptance Criteria**\n1. WHEN late THEN it SHALL ring twice\n"
    files = {
        ".kiro/specs/fines/bugfix.md": BUGFIX,
        ".kiro/specs/fines/requirements.md": plan,
        ".specs/features/loans/plan.md": plan,
        ".specs/features/bell/plan.md": plan,
    }
    assert {each.name: each.report_path for each in load(files | SPEC).features} == {
        "bugfix": ".kiro/specs/fines/bugfix.validation.md",
        "fines": ".kiro/specs/fines/validation.md",
        "bell": ".specs/features/bell/validation.md",
        "loans": ".specs/features/loans/validation.md",
    }


def test_a_bmad_criterion_is_numbered_within_its_story(load):
    specs = load({f"{PLANNING}/epics.md": EPICS})
    found = criteria(specs)
    assert list(found) == ["epics:1.1.1", "epics:1.1.2", "epics:1.2.1"]
    assert found["epics:1.1.1"].result.endswith("the title\nthe due date")
    assert "1.2" in found["epics:1.2.1"].aliases
    assert [(g.id, g.members) for g in specs.features[0].groups] == [("1.1", ("1.1.1", "1.1.2"))]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("### Story 1.2: Renew a loan", "### Renewing"),
        ("loan\n    **Acceptance Criteria:**", "loan"),
        ("## Epic 1: Loans", "## Epic 1: Review of loans"),
        ("## Epic 1: Loans", "## Release 1.0"),
    ],
)
def test_no_story_is_lost_to_its_heading(load, old, new):
    assert old in EPICS
    assert len(due(load({f"{PLANNING}/epics.md": EPICS.replace(old, new)}))) == 3


def test_a_story_file_replaces_its_story_and_the_backlog_waits(load):
    files = {f"{PLANNING}/epics.md": EPICS, f"{BUILDING}/1-1-borrow-a-book.md": STORY}
    own = ["1-1-borrow-a-book:1.1.1", "1-1-borrow-a-book:1.1.3"]
    assert due(load(files)) == [*own, "epics:1.2.1"]
    assert len(due(load(files, paths=(f"{PLANNING}/epics.md",)))) == 3
    assert len(due(load(files | {f"{BUILDING}/1-1-borrow-a-book.md": "# Story 1.1: Borrow"}))) == 3
    files[f"{BUILDING}/sprint-status.yaml"] = "development_status:\n  1-2-renew-a-loan: backlog\n"
    assert due(load(files)) == own


def test_the_error_column_of_a_matrix_is_part_of_the_result(load):
    matrix = """
        ## I/O & Edge-Case Matrix
        | Scenario | Input / State | Expected Output / Behavior | Error Handling |
        |---|---|---|---|
        | On time | due today | a fine of 0 | N/A |
        | Unknown | no such loan | nothing changes | raises `NoLoan` |
        """
    found = criteria(load({f"{BUILDING}/spec-fines.md": matrix})).values()
    assert [each.result for each in found] == ["a fine of 0", "nothing changes\nraises `NoLoan`"]


def test_gsd_gates_the_milestones_that_are_scheduled(load):
    specs = load({".planning/REQUIREMENTS.md": REQUIREMENTS})
    assert due(specs) == ["planning:LOAN-01", "planning:2.1", "planning:HOLD-01"]
    assert list(criteria(specs))[3:] == ["planning:FINE-01", "planning:CLUB-01"]


def test_an_id_whose_prefix_ends_in_a_digit_is_no_range_in_the_traceability_table(load):
    text = """
        ## v1 Requirements
        - [ ] **FLOOR2-04**: The second floor has a map
        - [ ] **FLOOR2-11**: The second floor has a lift

        ## Traceability
        | Requirement | Phase | Status |
        |---|---|---|
        | FLOOR2-04 | Phase 1 | Pending |
        | FLOOR2-11 | Phase 1 | Deferred |
        """
    specs = load({".planning/REQUIREMENTS.md": text})
    assert due(specs) == ["planning:FLOOR2-04"]
    assert not specs.findings


def test_gsd_reads_a_milestone_that_is_a_plain_list(load):
    text = """
        ## v1 Requirements
        - These come from the readers' survey

        ### Loans
        - [ ] **LOAN-01**: A reader can borrow a book

        ## v2 Requirements
        - A reader can lend a book to another
        """
    found = criteria(load({".planning/REQUIREMENTS.md": text})).values()
    assert [(each.text, each.deferred) for each in found] == [
        ("A reader can borrow a book", False),
        ("A reader can lend a book to another", True),
    ]


def test_a_backlog_task_keeps_its_numbers_and_waits_until_it_is_begun(load):
    path = "backlog/tasks/task-7 - Lost books.md"
    specs = load({path: TASK})
    assert due(specs) == ["task_7:#1", "task_7:#3"]
    assert criteria(specs)["task_7:#1"].text == "A lost book costs 20"
    waiting = TASK.replace("In Progress", "To Do")
    assert due(load({path: waiting})) == []
    assert len(due(load({path: waiting.replace("[ ] #3", "[x] #3")}))) == 2


def test_optional_formats_gate_alone_and_are_offered_beside_other_specs(load):
    names = ["planning", "epics", "task_7"]
    assert [each.name for each in load(OPTIONAL).features] == names
    assert [each.place.file for each in load(OPTIONAL).findings] == list(OPTIONAL)[-1:]
    beside = load(OPTIONAL | SPEC)
    assert [each.name for each in (*beside.features, *beside.others)] == ["loans"]
    (notice,) = beside.findings
    paths = (".specs/features", "backlog", "_bmad-output", ".planning")
    assert str(list(paths)).replace("'", '"') in notice.fix
    assert {each.name for each in load(OPTIONAL | SPEC, paths=paths).features} == {*names, "loans"}


def test_a_folder_in_a_usual_place_without_a_spec_is_named(load):
    files = {".kiro/specs/holds/design.md": "# Holds", "openspec/changes/x/proposal.md": "# Why"}
    files["openspec/changes/archive/old/proposal.md"] = "# Why"
    places = [each.place.file for each in load(files | SPEC).findings]
    assert places == [".kiro/specs/holds", "openspec/changes/x"]


def test_tags_on_examples_name_guard_and_defer(read):
    found = read(
        """
        Feature: Fines
          Scenario Outline: Late
            When a book is <days> days late
            Then the fine is <fine>

            @FINE-01 @security
            Examples:
              | days | fine |
              | 1    | 2    |

            @deferred
            Examples:
              | days | fine |
              | 99   | 50   |
        """,
        "fines.feature",
    )["FINE-01"]
    assert (found.security, found.deferred) == (True, False)
    assert found.examples == ((("days", "1"), ("fine", "2")),)


@pytest.mark.parametrize(
    "text",
    [
        "1. **when** a book is lost **then** the desk **shall** charge **20**",
        '- **LOAN-01**: **Given** a loan, **When** it ends, **Then** **the `due_on` is "never"**',
        "**Scenario: Lost**\n**Given** a loan\n**Then** the fee is 20\n**And** __init__ runs",
    ],
)
def test_bold_reads_the_same_with_underscores(read, text):
    spec = f"**Acceptance Criteria:**\n\n{text}\n"
    assert read(spec.replace("**", "__")) == read(spec)


@pytest.mark.parametrize(
    ("remark", "count"),
    [
        ("No edge cases apply. One would read:\n```gherkin\nScenario: x\nWhen a\nThen b\n```", 0),
        ("- There are no known edge cases, such as:\n  ```\n  WHEN a THEN b\n  ```", 0),
        ("- N/A - the page only reads", 0),
        ("None identified.\n```\nlend(None)\n```\n- A lost card is refused", 1),
        ("- None - the title is left blank", 1),
        ("- No copies left: the desk responds 409", 1),
        ("- No edge case may crash the desk", 1),
    ],
)
def test_a_remark_that_there_are_no_edge_cases_is_no_criterion(load, remark, count):
    ((path, text),) = SPEC.items()
    specs = load({path: f"{text}\n## Edge Cases\n\n{remark}\n"})
    assert (len(criteria(specs)) - 1, specs.findings) == (count, ())
