"""One criterion is one criterion, however its author laid it out."""

import pytest

HEAD = "# Ferry\n\n## Acceptance criteria\n\n"
TRIGGER, RESULT = "a car boards", "it pays 12"

ONE_CRITERION = {
    "bullet": "* WHEN a car boards THEN it pays 12",
    "checkbox": "- [x] When a car boards, then it pays 12",
    "wrapped": "1. **When** a car\n   boards **Then** it\n   pays 12",
    "wrapped without indent": "1. WHEN a car boards THEN it\npays 12",
    "indented by a tab": "\t1.\tWHEN a car boards THEN it pays 12",
    "typed bullet": "• WHEN a car boards THEN it pays 12",
    "quoted": "> - WHEN a car boards THEN it pays 12",
    "paragraph": "WHEN a car boards THEN it pays 12",
    "lines": "**When** a car boards  \n**Then** it pays 12",
    "sibling bullets": "- **WHEN** a car boards\n- **THEN** it pays 12",
    "nested steps": "1. Cars pay\n   - When a car boards\n   - Then it pays 12",
    "nested then": "1. WHEN a car boards\n   - THEN it pays 12",
    "nested too little": "1. WHEN a car boards THEN:\n  - it pays 12",
    "list after then": "**When** a car boards\n\n**Then:**\n\n- it pays 12",
    "scenario heading": "### Scenario: Cars pay\n- When a car boards\n- Then it pays 12",
    "scenario label": "**Scenario 1: Cars pay**\nWhen a car boards\nThen it pays 12",
    "scenario bullet": "- Scenario: Cars pay\n  - When a car boards\n  - Then it pays 12",
    "titled by an ID": "### AC-1: Cars pay\n\n**When** a car boards\n**Then** it pays 12",
    "ID on a line": "AC-1: Cars pay\nWhen a car boards\nThen it pays 12",
    "bold title": "**Cars pay**\n\n- When a car boards\n- Then it pays 12",
    "fence": "```gherkin\nScenario: Cars pay\n  When a car\n    boards\n  Then it pays 12\n```",
    "bare fence": "```\nAC-1: WHEN a car boards THEN it pays 12\n```",
    "table of steps": "| # | When | Then |\n|-|-|-|\n| 1 | a car boards | it pays 12 |",
    "table of sentences": "| Who | Wish |\n|-|-|\n| crew | When a car boards, then it pays 12 |",
    "markup": "- WHEN a [car](cars.md) *boards* THEN <u>it pays</u> **12** <!-- euros -->",
    "security mark": "- [security] **AC-1** WHEN a car boards THEN it pays 12",
    "words struck out": "- WHEN a car boards THEN it pays ~~10~~ 12",
    "remarks": "1. WHEN a car boards THEN it pays 12\n   - Note: since 2019\n   _Refs: FR-3_",
}


@pytest.mark.parametrize("body", ONE_CRITERION.values(), ids=ONE_CRITERION)
def test_a_layout_gives_one_criterion_with_its_clauses(read, body):
    (criterion,) = read(HEAD + body).values()
    assert (criterion.trigger, criterion.result) == (TRIGGER, RESULT)
    assert (criterion.kind, criterion.deferred) == ("acceptance", False)


@pytest.mark.parametrize(
    "line",
    [
        "a) {}",
        "b. {}",
        "(1) {}",
        "1.{}",
        "-{}",
        "– {}",
        "<li>{}</li>",
        "<tr><td>{}</td></tr>",
        "{}",
    ],
)
def test_lines_that_markdown_would_join_stay_apart(read, line):
    sentences = [f"IF a {what} boards THEN it SHALL pay" for what in ("car", "bus")]
    found = read(HEAD + "\n".join(map(line.format, sentences)))
    assert [each.text for each in found.values()] == sentences


@pytest.mark.parametrize(
    "text",
    [
        "##Acceptance criteria\n- Cars pay",
        "\n\n---\nrules:\n  - WHEN a bus boards THEN it SHALL pay\n---\n" + HEAD + "- Cars pay",
        HEAD + "1. Cars pay\n~~2. Buses pay~~",
        HEAD + "1. Cars pay\n2. TBD",
        HEAD + "1. Cars pay\n\nWrite more like this:\n\n```\nWHEN a bus boards THEN it pays\n```",
    ],
)
def test_only_the_real_criterion_gates(read, text):
    assert [c.text for c in read(text).values() if c.gates and not c.deferred] == ["Cars pay"]


@pytest.mark.parametrize("label", ["", "**Acceptence Critera**:"])
def test_a_story_keeps_its_list_without_the_usual_label(read, label):
    first = "### P1: Cars\n**Acceptance Criteria**:\n1. Cars pay\n"
    found = read(f"{first}### P2: Buses\n{label}\n1. Buses pay", ".specs/features/ferry/spec.md")
    assert found["2.1"].text == "Buses pay"


@pytest.mark.parametrize(
    ("item", "name"),
    [
        ("**FARE-01**: Cars pay", "FARE-01"),
        ("**FARE-01:** Cars pay", "FARE-01"),
        ("[FARE-01] Cars pay", "FARE-01"),
        ("(AC-01) Cars pay", "AC-01"),
        ("`AC-01` Cars pay", "AC-01"),
        ("AC1 — Cars pay", "AC1"),
        ("AC 1.2. Cars pay", "AC 1.2"),
        ("✅ FARE-006a Cars pay", "FARE-006a"),
        ("Cars pay *(AC2)*", "AC2"),
        ("Cars pay [FARE-01]", "FARE-01"),
        ("Cars pay — FARE-01", "FARE-01"),
        ('<a id="fare-01"></a>FARE-01: Cars pay', "FARE-01"),
    ],
)
def test_an_id_stands_before_or_after_the_text(read, item, name):
    assert {key: each.text for key, each in read(f"{HEAD}- {item}").items()} == {name: "Cars pay"}


@pytest.mark.parametrize(
    "item",
    [
        "UTF-8 names are kept",
        "S3 holds the tickets",
        "HTTP 404 is the answer",
        "1.5 tonnes is the limit",
        "A bad ticket → `E402`",
        'The card shows "**** 1234" and `__x__`',
        'The sign says "<b>Stop</b>"',
        "Tickets are hashed (SHA-256)",
    ],
)
def test_what_only_looks_like_an_id_or_markup_stays_in_the_text(read, item):
    assert {key: each.text for key, each in read(f"{HEAD}- {item}").items()} == {"1.1": item}


def test_nested_bullets_are_parts_of_their_criterion(read):
    (criterion,) = read(
        HEAD + "- WHEN it docks THEN it SHALL log:\n  - Status: done\n  - the pier"
    ).values()
    assert criterion.result == "it SHALL log:\nStatus: done\nthe pier"


def test_a_bold_bullet_only_heads_the_criteria_below_it(read):
    criteria = read(HEAD + "- **Fares**\n  - Cars pay\n  - Bikes are free")
    assert [each.text for each in criteria.values()] == ["Cars pay", "Bikes are free"]


def test_a_rule_and_its_lettered_parts_are_each_a_criterion(read):
    criteria = read(
        "## Requirements\n- FR-2: It MUST sell\n  - FR-2a: by card\n  - FR-2b: for cash"
    )
    assert list(criteria) == ["FR-2", "FR-2a", "FR-2b"]


def test_an_outline_in_a_fence_keeps_its_examples(read):
    text = """
        ```gherkin
        Scenario Outline: Fares
          When a <thing> boards
          Then it pays <fare>
          Examples:
            | thing | fare |
            | car   | 12   |
        Scenario: Dogs are free
          Then a dog pays 0
        ```
    """
    criteria = read(text)
    assert list(criteria) == ["fares", "dogs-are-free"]
    assert criteria["fares"].examples == ((("thing", "car"), ("fare", "12")),)
    assert criteria["fares"].result == "it pays <fare>"


@pytest.mark.parametrize(
    "rest",
    [
        "<!--\n- Bikes pay 3\n-->",
        "```python\n- Bikes pay 3\n```",
        "**Notes:**\n- Bikes came later",
        "**Independent Test**: board a bike",
        "### Out of scope\n- WHEN a train boards THEN it SHALL pay",
        "## Tasks\n- [ ] Paint the pier",
        "## Summary\n| ID | Criterion |\n|-|-|\n| AC-1 | Cars |",
        "### Overview of all\n| ID | Criterion |\n|-|-|\n| AC-1 | Cars |",
        "## Tests\n**Edge cases:**\n- mock the clock",
        "## Acceptance tests\n- `test_cars_pay` — the usual fare",
        "## Background\nWhen the bridge closed, then the ferry came.",
    ],
)
def test_other_text_holds_no_criteria(read, rest):
    assert list(read(f"{HEAD}- AC-1: Cars pay\n\n{rest}")) == ["AC-1"]


def test_a_part_of_the_product_that_is_named_like_an_aside_is_still_read(read):
    criteria = read(HEAD + "- Cars pay\n### Notes\n- WHEN a note is left THEN it SHALL be kept")
    assert [each.kind for each in criteria.values()] == ["acceptance", "acceptance"]


@pytest.mark.parametrize(
    ("item", "deferred"),
    [
        ("~~Cars pay 12~~", True),
        ("**AC-1**: ~~Cars pay 12~~ (moved to the toll project)", True),
        ("~~**AC-1** WHEN a car boards THEN it SHALL pay~~", True),
        ("Cars pay 12 *(deferred)*", True),
        ("[DEFERRED] Cars pay 12", True),
        ("Cars pay 12 — deferred to v2", True),
        ("Carros pagam 12 (adiado)", True),
        ("Cars pay 12\n  - Status: Deferred", True),
        ("The fare is deferred", False),
        ('The state is "[deferred]"', False),
        ("Fares are batched (deferred until docking)", False),
        ("A ticket is deleted (removed)", False),
        ("Deferred fares are listed", False),
        ("No trains board (out of scope — the bridge has them)", False),
        ("~~Trucks~~ Cars must pay 12 at the gate", False),
    ],
)
def test_only_a_mark_defers_a_criterion(read, item, deferred):
    (criterion,) = read(f"{HEAD}- {item}").values()
    assert criterion.deferred is deferred


def test_a_deferred_story_defers_its_criteria(read):
    story = "### {}\n**Acceptance Criteria**:\n1. Cars pay\n"
    criteria = read(story.format("P1: Fares") + story.format("P3: Tolls (deferred)"))
    assert [each.deferred for each in criteria.values()] == [False, True]


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("- What if it sinks? It returns 503", "It returns 503"),
        ("- **What if it sinks?**\n  - It returns 503", "It returns 503"),
        ("**What if it sinks?**\n\nIt returns 503", "It returns 503"),
        ("### What if it sinks?\n- It returns 503", "It returns 503"),
        ("- Q: What if it sinks?\n  A: It returns 503", "It returns 503"),
        ("| Case | Expected |\n|-|-|\n| It sinks | 503 |", "503"),
        ("- **Over 20 cars**: It returns 503", "It returns 503"),
        ("- What if it sinks?", ""),
    ],
)
def test_the_result_of_an_edge_case_is_its_answer(read, body, result):
    (edge,) = read(f"## Edge Cases\n\n{body}").values()
    assert (edge.kind, edge.result, edge.open_question) == ("edge", result, not result)
    assert "E1" in (edge.id, *edge.aliases)


def test_plain_lines_under_a_label_do_not_gate_where_the_criteria_have_checkboxes(read):
    criteria = read(HEAD + "- [ ] Cars pay\n- [ ] Bikes pay\n\n**Rehearsal:**\n1. Drive on")
    assert [each.gates for each in criteria.values()] == [True, True, False]
