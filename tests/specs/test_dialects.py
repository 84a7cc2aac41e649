import pytest


def summary(feature):
    return [(each.id, each.kind, each.line) for each in feature.criteria]


DOT_SPECS = """
    # Ferry
    ## Goals
    - [ ] Shorter queues
    ## User Stories
    ### P1: Board ⭐ MVP
    **Acceptance Criteria**:
    1. **FER-01** WHEN a car boards THEN it SHALL pay 12
    2. WHEN a bike boards THEN it SHALL pay 0
    **Independent Test**: board twice
    ### P0: Stay afloat
    **Acceptance Criteria**:
    1. WHEN the deck is full THEN it SHALL close
    ## Edge Cases
    - WHEN nobody boards THEN it SHALL wait
"""
SPEC_KIT = """
    # Feature Specification: Ferry
    ### User Story 1 - Board (Priority: P1)
    **Acceptance Scenarios**:
    1. **Given** a car, **When** it boards, **Then** it pays 12
    ### User Story 3 - Leave (Priority: P2)
    **Acceptance Scenarios**:
    1. **Given** a pier, **When** it leaves, **Then** a horn sounds
    ### Edge Cases
    - What happens in fog?
    ## Requirements *(mandatory)*
    ### Functional Requirements
    - **FR-001**: System MUST sell tickets
    ## Success Criteria
    - **SC-001**: Queues halve
"""
KIRO = """
    # Requirements Document
    ## Glossary
    - **Deck**: where cars SHALL stand
    ## Requirements
    ### Requirement 2
    **User Story:** As a driver, I want to board
    #### Acceptance Criteria
    1. THE Ferry SHALL carry 40 cars
    3. WHILE it sails, THE Ferry SHALL keep its gate shut
"""
OPENSPEC = """
    ## Requirements
    ### Requirement: Fares
    The ferry SHALL charge by size.
    #### Scenario: A driver's fare
    - **WHEN** a car boards
    - **THEN** it pays 12
    ### Requirement: Lights at night
    The ferry SHALL show a white light.
    ## REMOVED Requirements
    ### Requirement: Horses
    #### Scenario: A horse
    - **THEN** it pays 5
"""
RUNE = """
    ## User Stories
    US-1 [P1]: As a driver, I want to board
      Independent Test: board once
      AC-1.1: GIVEN a car WHEN it boards THEN it pays 12 (→ FR-1)
    ## Functional Requirements
    FR-1  When a car boards, the ferry shall charge it.
    FR-2  The ferry shall float.
"""
ADD_TASK = """
    ## 1 · SPECIFY
    Framings weighed:
    - a bridge
    Must:
      - charge each car
    Reject:
      - a car without a ticket -> "no_ticket"
    After:
      - the till is fuller
    ## 2 · SCENARIOS
    ```gherkin
    Scenario: a car pays (M1)
      When a car boards
      Then it pays 12
    ```
    ## 6 · VERIFY
    - [x] Given time, when asked, then reviewed
"""
ADD_FLAT = """
    ---
    title: ferry
    ---
    ## RULES
    <must>
    - M1 each car pays 12
    </must>
    <reject>
    - R:NO_TICKET a car has no ticket -> "no_ticket"
    </reject>
    ## ASSUMPTIONS
    - A1 the river has water
    ## EDGES
    - E1 an empty deck -> 0 is taken
"""
PLAN = """
    | ID | Item | Status |
    |----|------|--------|
    | P1-001 | Cars pay 12 | Done |
    | P1-002 | Bikes are free | Deferred |
"""
FEATURE = """
    @FER-9
    Funcionalidade: Balsa
      Contexto:
        Dado um cais
      Regra: Tarifas
        @FER-01 @P0
        Esquema do Cenário: Tarifa
          Quando um <tipo> embarca
          Então paga <valor>
          E recebe um bilhete
          Exemplos:
            | tipo  | valor |
            | carro | 12    |
"""
A, E, R = "acceptance", "edge", "requirement"
DIALECTS = {
    "specs": (
        ".specs/features/ferry/spec.md",
        DOT_SPECS,
        [("FER-01", A, 7), ("1.2", A, 8), ("2.1", A, 12), ("E1", E, 14)],
    ),
    "spec-kit": (
        "specs/ferry/spec.md",
        SPEC_KIT,
        [("1.1", A, 4), ("3.1", A, 7), ("E1", E, 9), ("FR-001", R, 12)],
    ),
    "kiro": (".kiro/specs/ferry/requirements.md", KIRO, [("2.1", A, 8), ("2.3", A, 9)]),
    "openspec": (
        "openspec/specs/ferry/spec.md",
        OPENSPEC,
        [("a-drivers-fare", A, 4), ("lights-at-night", R, 7)],
    ),
    "rune": (
        ".rune/features/ferry/requirements.md",
        RUNE,
        [("AC-1.1", A, 4), ("FR-1", R, 6), ("FR-2", R, 7)],
    ),
    "add": (
        ".add/tasks/ferry/TASK.md",
        ADD_TASK,
        [("M1", R, 5), ("R:no_ticket", R, 7), ("a-car-pays", A, 12)],
    ),
    "add flat": (
        ".add/tasks/ferry.md",
        ADD_FLAT,
        [("M1", R, 6), ("R:NO_TICKET", R, 9), ("E1", E, 14)],
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_dialect_is_found_in_its_usual_place(load, dialect):
    path, text, expected = DIALECTS[dialect]
    (feature,) = load({path: text}).features
    assert (feature.name, feature.dialect) == ("ferry", dialect.split()[0])
    assert summary(feature) == expected


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_dialect_is_told_by_its_content_anywhere(load, dialect):
    _, text, expected = DIALECTS[dialect]
    (feature,) = load({"docs/ferry.md": text}, paths=("docs",)).features
    assert (feature.dialect, summary(feature)) == (dialect.split()[0], expected)
    assert feature.report_path == "docs/ferry.validation.md"


def test_requirements_gate_only_without_acceptance_criteria(read):
    assert not read(SPEC_KIT)["FR-001"].gates
    assert read(ADD_FLAT)["M1"].gates


def test_a_reject_rule_has_its_code_and_a_scenario_cites_its_rule(read):
    criteria = read(ADD_TASK)
    assert criteria["R:no_ticket"].error_code == "no_ticket"
    assert criteria["a-car-pays"].requirements == ("M1",)
    assert read(RUNE)["AC-1.1"].result == "it pays 12"


def test_a_plan_claims_what_is_done(load):
    (feature,) = load({"PLAN.md": PLAN}, paths=("PLAN.md",)).features
    assert [(each.id, each.gates, each.deferred) for each in feature.criteria] == [
        ("P1-001", True, False),
        ("P1-002", True, True),
    ]
    assert [(claim.kind, claim.done) for claim in feature.claims] == [
        ("item", True),
        ("item", False),
    ]


def test_gherkin_is_read_in_its_own_language_with_background_rule_and_examples(read):
    (criterion,) = read(FEATURE, "features/balsa.feature").values()
    assert (criterion.id, criterion.aliases, criterion.critical) == ("FER-01", ("tarifa",), True)
    assert criterion.trigger == "um cais\num <tipo> embarca"
    assert criterion.result == "paga <valor>\nrecebe um bilhete"
    assert criterion.examples == ((("tipo", "carro"), ("valor", "12")),)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            ".kiro/specs/f/requirements.md",
            "## Vaatimukset\n### Vaatimus 1\n#### Ehdot\n1. Auto maksaa\n"
            "### Vaatimus 2\n#### Ehdot\n1. Pyörä ei\n",
        ),
        (
            ".specs/features/f/spec.md",
            "## Tarinat\n### P1: Maksu\n**Ehdot**:\n1. Auto maksaa\n"
            "### P2: Pyörät\n**Ehdot**:\n1. Pyörä ei\n",
        ),
        (
            "specs/f/spec.md",
            "### Tarina 1 - Maksu\n1. Auto maksaa\n### Tarina 2 - Pyörät\n1. Pyörä ei\n",
        ),
    ],
)
def test_an_unknown_language_is_read_by_its_structure(read, path, text):
    criteria = read(text + "### Rajatapaukset\n- Entä sumussa?\n", path)
    assert {key: each.text for key, each in criteria.items()} == {
        "1.1": "Auto maksaa",
        "2.1": "Pyörä ei",
        "E1": "Entä sumussa?",
    }


@pytest.mark.parametrize(
    ("criteria", "edges"),
    [
        ("Critérios de Aceitação", "Casos de Borda"),
        ("Criterios de aceptación", "Casos límite"),
        ("Critères d'acceptation", "Cas limites"),
        ("Akzeptanzkriterien", "Randfälle"),
        ("3. ✅ ACCEPTANCE CRITERIA (draft)", "4. Error and Edge Cases"),
    ],
)
def test_headings_are_known_in_several_languages(read, criteria, edges):
    assert list(read(f"## {criteria}\n- Auto\n## {edges}\n- Nebel")) == ["1.1", "E1"]
