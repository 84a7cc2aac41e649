"""What makes a link, and what only looks like one."""

import pytest

from specgate_analyzers.core.errors import InputError

LAST_TRIP = "the-captains-last-trip"


def linked(linking):
    return [link.criterion.partition(":")[2] for link in linking.links]


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("test_fer_01_cars", ["FER-01"]),
        ("test_cars_FER1_and_fer02", ["FER-01", "FER-02"]),
        ("test_us2_ac1_hoots", ["FER-03"]),
        ("test_req_1_2", ["FER-02"]),
        ("test_ac_1_2", ["FER-02"]),
        ("test_e1_fog", ["E1"]),
        ("test_fr_003a", ["FR-003a"]),
        ("test_fr_003_a_hull_floats", ["FR-003"]),
        ("test_the_captains_last_trip", [LAST_TRIP]),
        ("test_the_captain_s_last_trip", [LAST_TRIP]),
        ("test_the_captains_last_trip_is_late", []),
        ("test_transfer_01", []),
        ("test_e1e_flow", []),
        ("test_version_1_2", []),
        ("test_minimo_e_1", []),
        ("test_us1_boarding", []),
    ],
)
def test_a_name_links_by_whole_words(link, name, ids):
    assert linked(link({"test_f.py": f"def {name}(): ..."})) == ids


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("FER-01: cars", ["FER-01"]),
        ("Covers fer-01..03.", ["FER-01", "FER-02", "FER-03"]),
        ("**Validates: Requirements 1.1, 2.1**", ["FER-01", "FER-03"]),
        ("Requirements 1.1 (cars) and 1.2", ["FER-01", "FER-02"]),
        ("Requirements 1.1-1.2", ["FER-01", "FER-02"]),
        ("Requirements:\n    - 1.2: bikes take 1.1 s\n    - 2.1: horn", ["FER-02", "FER-03"]),
        ("ferry:1.2", ["FER-02"]),
        ("US2, AC1", ["FER-03"]),
        ("User Story 1, Acceptance Scenarios 1 and 2", ["FER-01", "FER-02"]),
        ("Scenario: The captain's last trip (at night)", [LAST_TRIP]),
        ("The captain's last trip.", [LAST_TRIP]),
        ("FER-01 only. FER-02 is not covered here.", ["FER-01"]),
        ("TODO: FER-02", []),
        ("Unlike FER-01 and FER-02, this is FER-03", ["FER-03"]),
        ("FER-01. See also FER-02.", ["FER-01"]),
        ("Takes 1.1 seconds since release 2.1", []),
        ("FER-01 took 1.2 seconds", ["FER-01"]),
        ("e1 and E101 in PDF-1.2", []),
        ("FER-011, XFER-01 and FER-01.5", []),
        ("AC1", []),
    ],
)
def test_a_docstring_links_by_ids_and_titles(link, text, ids):
    linking = link({"test_f.py": f'def test_a():\n    """{text}\n    """'})
    assert (linked(linking), linking.findings) == (ids, ())


def test_a_link_points_at_the_line_that_makes_it(link):
    (found,) = link({"test_f.py": 'def test_a():\n    """Cars.\n\n    See FER-01.\n    """'}).links
    assert (found.source, found.place.line, found.place.text) == ("docstring", 4, "See FER-01.")


def test_a_comment_belongs_to_the_test_that_it_is_in_or_above(link):
    source = """
        def test_a():
            text = "# FER-01"  # noqa: E1
            # FER-02 comes last
        # ---- FER-03 ----

        @slow
        def test_b(): ...

        # FR-003
        # def test_old(): ...
        def test_c(): ...

        # E1
        class TestFog:
            def test_d(self): ...
            # FR-003a
            def test_e(self): ...
    """
    pairs = [(each.test[-1], each.criterion[6:]) for each in link({"test_f.py": source}).links]
    assert sorted(pairs) == [
        ("a", "FER-02"),
        ("b", "FER-03"),
        ("d", "E1"),
        ("e", "E1"),
        ("e", "FR-003a"),
    ]


@pytest.mark.parametrize(
    "source",
    [
        '@pytest.mark.spec("ferry:fer_01", owner="crew")\ndef test_a(): ...',
        '@mark.spec(["US1-AS1"])\ndef test_a(): ...',
        'proves = pytest.mark.spec\nCARS = "1.1"\n@proves(CARS)\ndef test_a(): ...',
        'pytestmark = [pytest.mark.slow, pytest.mark.spec("1.1")]\ndef test_a(): ...',
        '@pytest.mark.spec("1.1")\nclass Base: ...\nclass TestA(Base):\n  def test_a(self): ...',
        'ROWS = [pytest.param(1, marks=pytest.mark.spec("1.1"))]\n'
        '@parametrize("n", ROWS)\ndef test_a(n): ...',
    ],
)
def test_markers_are_read_from_the_source(link, source):
    links = link({"test_f.py": source}).links
    assert [(each.criterion, each.source) for each in links] == [("ferry:FER-01", "marker")]


def test_a_marker_that_names_nothing_is_an_error_with_the_nearest_id(link):
    linking = link({"test_f.py": '@pytest.mark.spec("FER-01..02", "FERY-03")\ndef test_a(): ...'})
    (finding,) = linking.findings
    assert linked(linking) == ["FER-01", "FER-02"]
    assert (finding.rule, finding.severity) == ("unknown-criterion", "error")
    assert "Did you mean 'FER-03'?" in finding.message


@pytest.mark.parametrize(
    ("source", "grouped"),
    [
        ('def test_a(): "GRP-01"', {"FER-01": True, "FER-02": True}),
        ('def test_a(): "GRP-01, above all FER-02"', {"FER-01": True, "FER-02": False}),
        ('"FER-01 and E1"\ndef test_a(): ...', {"E1": True, "FER-01": True}),
        ('class TestA:\n "FER-01, E1"\n def test_e1(s): ...', {"E1": False, "FER-01": True}),
        ('class TestA:\n "FER-01, E1"\n def test_a(s): ...', {"E1": False, "FER-01": False}),
        ('"FER-03"\ndef test_a(): ...', {"FER-03": False}),
    ],
)
def test_a_group_of_several_links_by_values_only(link, source, grouped):
    assert {
        each.criterion[6:]: each.via_group for each in link({"test_f.py": source}).links
    } == grouped


def test_a_long_list_on_a_class_is_a_group(link):
    source = 'class TestA:\n "FER-01..03, E1, FR-003, FR-003a"\n def test_a(s): ...'
    assert [each.via_group for each in link({"test_f.py": source}).links] == [True] * 6


def test_the_setting_limits_the_sources(link):
    files = {"test_f.py": '@pytest.mark.spec("E1")\ndef test_fer_01(): "FER-02"'}
    assert linked(link(files, links=("marker", "docstring"))) == ["E1", "FER-02"]


def test_a_test_without_a_link_is_named_only_in_a_linked_file(link):
    linking = link(
        {"test_f.py": "def test_e1(): ...\ndef test_b(): ...", "test_g.py": "def test_c(): ..."}
    )
    assert [(each.rule, each.test) for each in linking.findings] == [
        ("unlinked-test", "test_f.py::test_b")
    ]


TOLL = {
    "specs/007-toll-road/spec.md": "## Requirements\n- FR-003: It MUST bill\n- FR-004: It counts"
}


@pytest.mark.parametrize(
    ("path", "source", "keys"),
    [
        ("test_ferry.py", "def test_fr_003(): ...", ["ferry:FR-003"]),
        ("tests/toll_road/test_f.py", "def test_fr_003(): ...", ["007-toll-road:FR-003"]),
        (
            "test_ferry.py",
            '"For specs/007-toll-road."\ndef test_fr_003(): ...',
            ["007-toll-road:FR-003"],
        ),
        (
            "test_ferry.py",
            'def test_a(): "007 FR-004, FR-003"',
            ["007-toll-road:FR-003", "007-toll-road:FR-004"],
        ),
        ("test_f.py", 'def test_a(): "Feature: ferry, FR-003"', ["ferry:FR-003"]),
        ("test_ferry.py", "def test_fr_004(): ...", ["007-toll-road:FR-004"]),
        ("test_toll_road.py", "def test_e1(): ...", []),
    ],
)
def test_a_shared_id_goes_to_the_feature_that_is_named(link, path, source, keys):
    linking = link({**TOLL, path: source})
    assert ([each.criterion for each in linking.links], linking.findings) == (keys, ())


def test_shared_ids_without_a_feature_link_nothing_and_warn_once(link):
    source = '@pytest.mark.spec("FR-003")\ndef test_a(): ...\ndef test_fr_003(): ...'
    linking = link({**TOLL, "test_f.py": source})
    assert (linking.links, [each.rule for each in linking.findings]) == ((), ["ambiguous-link"])


NAMING = """
## Acceptance criteria
- AC-1: Cars pay (test: `test_cars`)
- AC-2: Bikes are free while `test_mode` is on
- AC-3: Dogs are free
- AC-4: Cats are free
## Tests
| Test | Covers |
|-|-|
| `tests/test_b.py::TestPets::test_free` | AC-3 |
| `test_free` | AC-4 |
"""


def test_a_spec_may_name_its_tests(link):
    linking = link(
        {
            "specs/pets/spec.md": NAMING,
            "tests/test_a.py": "def test_cars(): ...\ndef test_mode(): ...\ndef test_free(): ...",
            "tests/test_b.py": "class TestPets:\n  def test_free(self): ...",
        }
    )
    assert [(each.criterion, each.test) for each in linking.links] == [
        ("pets:AC-1", "tests/test_a.py::test_cars"),
        ("pets:AC-3", "tests/test_b.py::TestPets::test_free"),
    ]
    assert [each.criterion for each in linking.findings if each.rule == "named-test-missing"] == [
        "AC-4"
    ]


def test_too_wide_a_range_is_refused_only_if_it_is_one_of_criteria(link):
    assert linked(link({"test_f.py": 'def test_a(): "Seats SEAT-0001..9999, for E1"'})) == ["E1"]
    for source in ('def test_a(): "FER-1..9999"', '@mark.spec("FER-1..9999")\ndef test_a(): ...'):
        with pytest.raises(InputError, match=r"test_f\.py:1: the range FER-1\.\.9999"):
            link({"test_f.py": source})
