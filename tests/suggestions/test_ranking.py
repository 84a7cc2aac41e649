import pytest

from specgate_analyzers.core.settings import Settings
from specgate_analyzers.links.linker import link_tests
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.loading import load_specs
from specgate_analyzers.suggestions.ranking import suggest

SPEC = "specs/post/spec.md"
# Nothing in their names tells these two apart, and the wrong one comes first.
TWO_TESTS = """
    import post

    def test_alpha():
        assert post.send("x") == 1

    def test_omega():
        {}
    """


def best(project, criterion, body, files=None, more=""):
    spec = f"# Post\n\n## Acceptance Criteria\n\n1. {criterion}\n{more}"
    project.write({SPEC: spec, "test_post.py": TWO_TESTS.format(body), **(files or {})})
    tree = SourceTree(project.root)
    specs = load_specs(tree, Settings())
    links = link_tests(tree, specs, (), Settings()).links
    first = suggest(tree, specs, links)[0].candidates[0]
    return first.test.rpartition("::")[2], "; ".join(first.reasons)


@pytest.mark.parametrize(
    ("criterion", "body", "code", "reason"),
    [
        (
            "WHEN we send THEN the system SHALL respond with status 413",
            "assert post.send('x') == HTTPStatus.REQUEST_ENTITY_TOO_LARGE",
            "",
            "asserts status 413",
        ),
        (
            'WHEN we send THEN the system SHALL answer "too heavy"',
            "assert post.send('x') == post.REFUSAL",
            "REFUSAL = 'too heavy'",
            'asserts "too heavy"',
        ),
        (
            "WHEN parcels are weighed THEN the system SHALL round up",
            "assert post.weighParcel(1.2) == 2",
            "",
            "words: parcels, weighed",
        ),
        (
            "WHEN 소포를 취소하면 THEN the system SHALL 환불한다",
            "assert post.send('x') == 2  # 소포 취소",
            "",
            "words: 소포를, 취소하면",
        ),
        (
            "WHEN a parcel is insured THEN the system SHALL add the premium",
            "assert post.quote(5) == 2",
            "def quote(n):\n    'Adds the premium of an insured parcel.'",
            "reaches `quote` in post.py",
        ),
        (
            "WHEN a parcel is traced THEN the system SHALL show its route",
            "assert client.get(f'/p/{7}?v=1').ok",
            "@app.get('/p/{id}')\ndef trace_parcel(id): ...",
            "reaches `trace_parcel`",
        ),
        (
            "WHEN o usuário cancela uma encomenda THEN the system SHALL devolver o valor",
            "assert post.main(['undo']) == 0",
            "commands.add_parser('undo', help='Cancelar uma encomenda')",
            "reaches `undo`",
        ),
    ],
)
def test_what_a_test_asserts_says_and_reaches_counts(project, criterion, body, code, reason):
    test, reasons = best(project, criterion, body, {"post.py": code})
    assert test == "test_omega"
    assert reason in reasons


FEE = "WHEN a driver stays one hour THEN the system SHALL charge a fee of 4"
GARAGE = "LONG = 4\nclass Money: ...\ndef fee(hours): ...\ndef check_fee(cents): ..."


def test_an_input_does_not_outrank_an_asserted_value(project):
    tests = """
        import garage

        def test_alpha():
            assert garage.fee(hours=4) == 12

        def test_omega():
            assert garage.fee(hours=1) == 4
        """
    test, reasons = best(project, FEE, "", {"garage.py": GARAGE, "test_post.py": tests})
    assert (test, reasons.partition(";")[0]) == ("test_omega", "asserts 4")


@pytest.mark.parametrize(
    ("check", "is_asserted"),
    [
        ("assert garage.fee(hours=4) == 12", False),
        ("assert 12 == round(garage.fee(garage.LONG))", False),
        ("self.assertEqual(garage.fee(4), 12)", False),
        ("assert client.post(json={'hours': 4}).json()['fee'] == 12", False),
        ("assert garage.fee(4) == 4", True),
        ("assert garage.fee(1) == garage.LONG", True),
        ("assert garage.fee(1) == pytest.approx(4)", True),
        ("assert garage.fee(1) == garage.Money(4)", True),
        ("assert all(garage.fee(hour) == 4 for hour in hours)", True),
        ("self.assertEqual(garage.fee(1), 4)", True),
        ("till.fee.assert_called_with(4)", True),
        ("garage.check_fee(4)", True),
    ],
)
def test_what_is_fed_to_the_code_is_not_asserted(project, check, is_asserted):
    files = {"garage.py": GARAGE, "test_post.py": f"def test_fee():\n    {check}\n"}
    assert ("asserts 4" in best(project, FEE, "", files)[1]) == is_asserted


SENDING = "WHEN we send a post THEN the system SHALL stamp the envelope"


@pytest.mark.parametrize("name", ["validation.md", "validation.previous.md"])
@pytest.mark.parametrize(
    "report",
    [
        "| POST-01 | `test_post.py:7` | fine |",
        "| POST-01 | test_post.py::test_omega |",
        "- POST-01: see `test_post.py:1` and `:6-7`",
        "### POST-01\nProven by test_omega.",
        "- [x] sending stamps the envelope: ./test_post.py#L7",
    ],
)
def test_a_citation_in_a_report_comes_first(project, name, report):
    files = {f"specs/post/{name}": report}
    test, reasons = best(project, f"POST-01: {SENDING}", "assert 1", files)
    assert test == "test_omega"
    assert reasons.startswith(f"cited at specs/post/{name}:")


@pytest.mark.parametrize(
    "report",
    ["| POST-02 | test_post.py:7 |", "<!-- pytest-specgate report -->\n| POST-01 | test_omega |"],
)
def test_other_citations_do_not_count(project, report):
    files = {"specs/post/validation.md": report}
    more = "2. POST-02: WHEN it rains THEN the system SHALL wait"
    assert best(project, f"POST-01: {SENDING}", "assert 1", files, more)[0] == "test_alpha"


@pytest.mark.parametrize(
    ("criterion", "reason"),
    [(f"{SENDING} (FR-004)", "as the criterion does"), (SENDING, "which reads like the criterion")],
)
def test_a_cited_requirement_points_to_its_criterion(project, criterion, reason):
    more = "\n## Requirements\n\n- **FR-004**: The system MUST stamp each envelope\n"
    test, reasons = best(project, criterion, "assert post.send('x') == 1  # FR-004", more=more)
    assert test == "test_omega"
    assert f"cites FR-004, {reason}" in reasons


def test_an_id_that_two_features_share_narrows_the_choice(project):
    other = "## Acceptance Criteria\n\n1. AC-07: WHEN it rains THEN the system SHALL wait\n"
    tests = TWO_TESTS.format("assert post.send('x') == 1  # AC-07")
    files = {"specs/rain/spec.md": other, "test_post.py": "", "test_all.py": tests}
    test, reasons = best(project, f"AC-07: {SENDING}", "", files)
    assert test == "test_omega"
    assert "names AC-07" in reasons


def test_files_that_cannot_be_parsed_are_passed_over(project):
    files = {"post.py": "def (", "test_broken.py": "def test_send(:"}
    assert best(project, SENDING, "assert 1", files)[0] == "test_alpha"
