"""What the recorder hands to the judgement: facts with the values that names held at run time."""

from dataclasses import replace
from textwrap import dedent, indent

import pytest
from recorded_checks import PLUGIN, saved_checks

from harness import Project

HEADING = """
    import dataclasses, datetime, decimal, http, pathlib, unittest, uuid
    from unittest import mock
    import bikes, pytest

    TEN_MINUTES = 220
    case = unittest.TestCase()

    def same(got, wanted):
        assert got == wanted

    @dataclasses.dataclass
    class Tag:
        plate: str
        note: str = dataclasses.field(compare=False)

    def echo(value):
        return bikes.ranked([value])[0]
"""
ZEROS = "00000000-0000-0000-0000-000000000000"
FACTS = {
    "assert TEN_MINUTES == bikes.fare(10)": [("equals", "fare", 220)],
    "same(bikes.fare(10), TEN_MINUTES)": [("equals", "fare", 220)],
    "assert bikes.fare(10) == 220, 404": [("equals", "fare", 220)],
    "assert echo(404) == http.HTTPStatus.NOT_FOUND": [("equals", "echo", 404)],
    "assert echo(1.5) == decimal.Decimal('1.50')": [("equals", "echo", 1.5)],
    "t = datetime.timedelta(minutes=2); assert echo(t) == t": [("equals", "echo", 120)],
    "d = datetime.date(2030, 1, 2); assert echo(d) == d": [("equals", "echo", "2030-01-02")],
    "p = pathlib.Path('a', 'b'); assert echo(p) == p": [("equals", "echo", "a/b")],
    "u = uuid.UUID(int=0); assert echo(u) == u": [("equals", "echo", ZEROS)],
    "assert echo(b'ok') == b'ok'": [("equals", "echo", "ok")],
    "assert bikes.speed(5, 20) == pytest.approx(15, abs=0.5)": [("equals", "speed", (15, 0.5))],
    "assert abs(bikes.speed(5, 20) - 15) < 0.5": [("equals", "speed", (15, 0.5))],
    "case.assertAlmostEqual(bikes.speed(5, 20), 15, delta=0.5)": [("equals", "speed", (15, 0.5))],
    "assert bikes.trip('ines', 3) == bikes.Trip('ines', mock.ANY)": [
        ("equals", "trip", {"rider": "ines", "minutes": "any"})
    ],
    "assert echo(Tag('B', 'x')) == Tag('B', 'y')": [("equals", "echo", {"plate": "B"})],
    "t = bikes.trip('ines', 3); assert (t.rider, t.minutes) == ('ines', 3)": [
        ("equals", "trip.rider", "ines"),
        ("equals", "trip.minutes", 3),
    ],
    "m = bikes.city_map(); assert 'docks' in m and m.get('docks') > 3": [
        ("has-key", "city_map", "docks"),
        ("above", "city_map.docks", 3),
    ],
    "assert 300 > bikes.fare(10)": [("below", "fare", 300)],
    "assert not bikes.fare(10) != 220": [("equals", "fare", 220)],
    "assert bikes.fare(10) == 220 or bikes.fare(10) == 221": [
        ("one-of", "fare", {"0": 220, "1": 221})
    ],
    "text = bikes.receipt('a', 1); assert 'cents' in text or 'euros' in text": [],
    "assert bikes.receipt('a', 1).lower().startswith('a:')": [("starts", "receipt", "a:")],
    "case.assertNotIn('euros', bikes.receipt('a', 1))": [("lacks", "receipt", "euros")],
    "if bikes.fare(10) != 220: pytest.fail('wrong')": [("equals", "fare", 220)],
    "with pytest.raises(bikes.DockFull, match='no room'): bikes.Dock(room=0).park('B')": [
        ("raises", "", "DockFull Refused Exception BaseException object"),
        ("matches", "", "no room"),
    ],
    "for k, v in {'docks': 4}.items(): assert bikes.city_map()[k] == v": [
        ("equals", "city_map.docks", 4)
    ],
    "assert {'docks': 4}.items() <= bikes.city_map().items()": [
        ("contains", "city_map", {"docks": 4})
    ],
    "m = mock.Mock(); bikes.bill(m, 'i', 10); m.debit.assert_called_once_with('i', cents=220)": [
        ("equals", "Mock.debit", {"0": "i", "cents": 220}),
        ("call-count", "Mock.debit", 1),
    ],
}
STORY = """
    def test_story():
        dock = bikes.Dock("B-001")
        with pytest.raises(bikes.Refused) as caught:
            assert dock.hire("ines")["rider"] == "ines"
            dock.hire("omar")
        text = str(caught.value)
        same(text, "no bike left")
        before = bikes.fare(1)
        assert bikes.fare(2) - 12 == before

    def test_layouts():
        assert len(bikes.trip('ines', 3).rider) == 4
        trip = bikes.trip( "ines",3 )
        size = len(trip . rider)
        assert size == 4

    def test_silenced():
        assert bikes.fare(1) is not None  # specgate: ignore[not-none-only] priced elsewhere

    def test_silenced_at_its_heading():  # specgate: ignore[type-only, no-assertion] a warm-up
        bikes.fare(1)

    def test_no_reason():
        assert bikes.fare(1) is not None  # specgate: ignore[not-none-only]

    def test_other_rule():
        assert bikes.fare(1) is not None  # specgate: ignore[type-only] priced elsewhere

    @pytest.mark.parametrize("minutes", [1, 2])
    def test_rows(minutes):
        assert bikes.fare(minutes)

    @pytest.mark.xfail
    def test_unexpected_pass():
        assert bikes.fare(10) == 220
"""


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    tests = (f"def test_{n}():\n{indent(code, '    ')}\n" for n, code in enumerate(FACTS))
    project = Project(tmp_path_factory.mktemp("facts") / "project").copy_fixture("shallow")
    project.write(
        {
            **PLUGIN,
            "conftest.py": "",
            "test_facts.py": "\n".join((dedent(HEADING), *tests, dedent(STORY))),
            ".specs/features/hire/spec.md": "## Acceptance Criteria\n\n"
            "1. WHEN a bike is hired THEN the system SHALL return 220\n",
        }
    )
    run = project.pytest(
        "test_facts.py", "--spec-coverage", "--spec-sensor=off", plugins=["saving"]
    )
    assert " failed, " not in run.output.partition("specgate ")[0], run.output
    found = saved_checks(project)
    return {test.partition("::test_")[2]: each for test, each in found.items()}


def plain(value):
    if value.kind == "class":
        return " ".join(value.types)
    if value.tolerance:
        return value.scalar, value.tolerance
    if value.scalar is not None:
        return value.scalar
    return {key: plain(part) for key, part in value.items} or value.kind


@pytest.mark.parametrize(("number", "code"), list(enumerate(FACTS)))
def test_facts(checks, number, code):
    (check,) = checks[str(number)].checks
    assert [(f.relation, ".".join(f.path), plain(f.expected)) for f in check.facts] == FACTS[code]


def test_an_expected_error_holds_after_the_checks_in_its_block(checks):
    assert [check.place.text for check in checks["story"].checks] == [
        'assert dock.hire("ines")["rider"] == "ines"',
        "pytest.raises(bikes.Refused)",
        "assert got == wanted",
        "assert bikes.fare(2) - 12 == before",
    ]


def test_a_check_in_a_helper_leads_back_to_the_test(checks):
    check = checks["story"].checks[2]
    (fact,) = check.facts
    assert [place.text for place in check.via] == ['same(text, "no bike left")']
    assert (fact.subject, fact.aliases) == ("str(caught.value)", ("got", "text"))


def test_facts_say_where_their_sides_come_from(checks):
    facts = [check.facts[0] for check in checks["story"].checks]
    assert [fact.of_error for fact in facts] == [False, True, True, False]
    assert [fact.computed for fact in facts] == [False, False, False, True]


def test_a_call_whose_error_is_expected_is_no_action(checks):
    actions = [action.place.text for action in checks["story"].actions]
    assert actions == ['bikes.Dock("B-001")', "bikes.fare(1)", "bikes.fare(2)"]


def test_a_check_knows_the_actions_that_ran_before_it(checks):
    story = checks["story"]
    assert [sum(map(check.follows, story.actions)) for check in story.checks] == [1, 1, 1, 3]


def test_the_structure_of_a_subject_ignores_its_layout(checks):
    first, second = (check.facts[0] for check in checks["layouts"].checks)
    assert first == replace(second, aliases=())
    assert (first.origin, first.callee) == ("bikes.trip('ines', 3)", "trip")
    assert (first.outermost, first.functions) == ("len", {"len", "trip"})
    assert "rider" in first.fields


def test_a_silenced_check_stays_weak(checks):
    assert checks["silenced"].findings == checks["silenced_at_its_heading"].findings == ()
    assert [check.strength for check in checks["silenced"].checks] == ["weak"]


def test_silence_needs_the_rule_and_a_reason(checks):
    assert "a reason" in checks["no_reason"].findings[0].fix
    assert [each.rule for each in checks["other_rule"].findings] == ["not-none-only"]


def test_rows_share_one_finding(checks):
    assert checks["rows[1]"].findings == checks["rows[2]"].findings
    assert [each.test for each in checks["rows[1]"].findings] == ["test_facts.py::test_rows"]


def test_an_unexpected_pass_has_no_checks(checks):
    assert "unexpected_pass" not in checks
