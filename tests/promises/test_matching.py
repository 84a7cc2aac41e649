"""Asserted values against the spec's, in one real run.

A row gives the result in the spec, what `act()` does, the test's body and the status.
"""

# ruff: noqa: E501  (one row a line)

from textwrap import indent

import pytest

from harness import Project

CODE = """
import enum
from collections import namedtuple
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

Reply = namedtuple("Reply", "status_code body")
Run = namedtuple("Run", "returncode stdout")
TOO_HEAVY = "E17"

def route(name):
    return '/' + name

class Phase(enum.Enum):
    OPEN = 1
    SHUT = 2

class ParcelError(Exception): ...
class Lost(ParcelError): ...
class Stolen(Lost): ...

@dataclass
class Label:
    street: str
    zone: int

class Shelf:
    def __init__(self):
        self.parcels = ["kettle"]
        self._weight = 4

    def put(self, parcel):
        raise Lost(parcel)

    def post(self, parcel):
        return Reply(409, {"error": "full"})

    def offer(self, parcel):
        return False

    def count(self):
        return len(self.parcels)

    def first(self):
        return Label(self.parcels[0], 1)

    def find(self, parcel):
        return Reply(200 if parcel in self.parcels else 404, {})
"""
IMPORTS = """
import json
from datetime import date, timedelta
from decimal import Decimal
from http import HTTPStatus
from unittest.mock import ANY, Mock

import pytest

import depot
from depot import TOO_HEAVY, Label, Lost, ParcelError, Phase, Shelf, Stolen
"""
REFUSED = "with pytest.raises(Lost):\n    shelf.put('lamp')\n"
KEPT = "raise `Lost` and leave the shelf unchanged"
SPARED = "leave the original list unchanged"
WARNED = "warn the clerk and leave the shelf unchanged"
FULL = "respond 409 and store nothing"
LISTED = "return its street, zone and driver number"
STOP = "return {'street': 'Elm', 'zones': 2, 'driver_id': 7}"
PAGED = 'call `page(to="van", tries=2)`'

COVERED = [
    ("return the due date 2031-02-03", "return '2031-02-03'", "assert act() == '2031-02-03'"),
    (WARNED, "return Run(0, 'is full')", "r = act(shelf)\nassert 'full' in r.stdout\nassert shelf.count() == 1"),
    (SPARED, "return sorted(spy)", "stops = [3, 1]\nact(stops)\nassert stops == [3, 1]"),
    (SPARED, "return spy.count()", "act(shelf)\nassert shelf.count() == 1"),
    ("respond 410", "return Reply(410, {})", "assert act().status_code == HTTPStatus.GONE"),
    ("respond 400 or 422", "return Reply(400, {})", "assert act().status_code in (400, 422)"),
    ("respond with status 204", "return Reply(204, {})", "assert act().status_code == 204"),
    ("accept the parcel", "return Reply(200, {})", "assert act().status_code == 200"),
    ("exit with code 0", "return Run(0, '')", "assert act().returncode == 0"),
    ("exit with a non-zero code", "return Run(3, '')", "assert act().returncode != 0"),
    ("raise `Lost`", "raise Stolen", "with pytest.raises(Stolen):\n    act()"),
    ("raise `Lost`", "raise Lost", "with pytest.raises(ParcelError) as e:\n    act()\nassert e.type is Lost"),
    ('raise `Lost` saying "no scan (yet)"', "raise Lost('no scan (yet)')", "with pytest.raises(Lost, match=r'^no scan \\(yet\\)$'):\n    act()"),
    ('raise `Lost` saying "no scan"', "raise Lost('no scan')", "with pytest.raises(Lost) as e:\n    act()\nassert str(e.value) == 'no scan'"),
    ('raise `Lost` saying "no scan"', "raise Lost('no scan')", "with pytest.raises(Lost) as e:\n    act()\nassert e.value.args == ('no scan',)"),
    ("finish without error", "pass", "act()"),
    ('print "Hello, <name>!"', "return 'Hello, Ada!'", "assert act() == 'Hello, Ada!'"),
    ('print "Parcel sent"', "print('Parcel sent')", "act()\nassert capsys.readouterr().out == 'Parcel sent\\n'"),
    ('show "Parcel Sent"', "return 'Parcel Sent'", "assert 'parcel sent' in act().lower()"),
    ('set the phase to "open"', "return Phase.OPEN", "assert act() is Phase.OPEN"),
    ("return the code `TOO_HEAVY`", "return 'E' + '17'", "assert act() == TOO_HEAVY"),
    ("charge €4.50", "return 450", "assert act() == 450"),
    ("set the wait to 2 hours", "return timedelta(minutes=120)", "assert act() == timedelta(hours=2)"),
    ("report a weight of 12 kilos", "return 'Weight: 12 kg'", "assert act() == 'Weight: 12 kg'"),
    ("return 2 routes", "return ['north', 'ring']", "assert act() == ['north', 'ring']"),
    ("return at most 3 routes", "return [1, 2, 3]", "assert len(act()) <= 3"),
    ("apply a 10% discount", "return 90", "assert act() == 90"),
    ("add 5 points", "return {'points': 15}", "assert act()['points'] == 15"),
    ("lock the door for 15 minutes", "return date(2030, 1, 1)", "assert act() == date(2030, 1, 1)"),
    ("return True", "return True", "assert act()"),
    ("return an empty list", "return []", "assert not act()"),
    ("return an empty list", "return []", "assert len(act()) == 0"),
    ("return a non-empty code", "return 'x7'", "assert act()"),
    ("return `[3, 1]`", "return [3, 1]", "assert act() == [3, 1]"),
    ("return a `Label`", "return Label('Elm', 2)", "assert isinstance(act(), Label)"),
    ('NOT include "pin"', "return {'name': 'Ada'}", "assert act() == {'name': 'Ada'}"),
    ("omit the `pin` field", "return {'name': 'Ada'}", "assert 'pin' not in act()"),
    ('return `{"error": "..."}`', "return {'error': 'full'}", "assert act()['error'] == 'full'"),
    ('respond 404 with `{"error": "..."}`', "return Reply(404, {'error': 'x'})", "r = act()\nassert r.status_code == 404\nassert 'error' in r.body"),
    ('return `{"zone": 2}`', "return '{\"zone\": 2}'", "assert json.loads(act()) == {'zone': 2}"),
    ("return the fields `street` and `zone`", "return Label('Elm', 2)", "label = act()\nassert (label.street, label.zone) == ('Elm', 2)"),
    ("publish the fields `street` and `zone`", "spy('Elm', 2)", "act(spy)\nspy.assert_called_once_with('Elm', 2)"),
    ("call the courier exactly once", "spy()", "act(spy)\nspy.assert_called_once()"),
    ("retry twice", "spy(), spy(), spy()", "act(spy)\nassert spy.call_count == 3"),
    ("NOT call the courier", "pass", "act(spy)\nspy.assert_not_called()"),
    (KEPT, "", REFUSED + "assert shelf.count() == 1"),
    (KEPT, "", "before = list(shelf.parcels)\n" + REFUSED + "assert shelf.parcels == before"),
    (KEPT, "", REFUSED + "assert 'lamp' not in shelf.parcels"),
    (FULL, "", "label = shelf.first()\nassert shelf.post(label.zone).status_code == 409\nassert label.street == 'kettle'"),
    (KEPT, "", "n = shelf.count()\n" + REFUSED + "n = shelf.count()\nassert n == 1"),
    (KEPT, "", REFUSED + "n = shelf.count()\nassert n == 1"),
    (FULL, "return Shelf()", "own = act()\nassert own.post('lamp').status_code == 409\nassert own.parcels == ['kettle']"),
    (KEPT, "return Shelf()", "own = act()\nwith pytest.raises(Lost):\n    own.put('lamp')\nassert own.parcels == ['kettle']"),
    (FULL, "", "r = shelf.post('lamp')\nassert shelf.count() == 1\nassert r.status_code == 409"),
    (FULL, "", "assert shelf.post('lamp').status_code == 409\nassert shelf.find('lamp').status_code == 404"),
    ("return False and change nothing", "", "assert shelf.offer('lamp') is False\nassert shelf.parcels == ['kettle']"),
    ('make the code start with "x"', "return 'x17'", "assert act() == 'x17'"),
    ("return rows with the fields `id` and `zone`", "return [{'id': 1, 'zone': 2}]", "assert [(r['id'], r['zone']) for r in act()] == [(1, 2)]"),
    ("set the wait to 2 weeks", "return {'days': 14}", "assert act()['days'] == 14"),
    ('move it to the "Returns" bay', "return 7", "assert act() == 7"),
    ('start the code with "PX"', "return 'PX0042'", "assert act() == 'PX0042'"),
    ('not start with "tmp"', "return 'a'", "assert not act().startswith('tmp')"),
    ("return it without the `pin` field", "return {'name': 'Ada'}", "assert act().get('pin') is None"),
    ("return it without the `pin` field", "return {'name': 'Ada'}", "assert set(act()) == {'name'}"),
    ("redirect to `/login`", "return {'Location': '/login?next=/'}", "assert act()['Location'].startswith('/login')"),
    ('return `Decimal("1.10")`', "return Decimal('1.10')", "assert act() == Decimal('1.10')"),
    ('return `Decimal("1.10")`', "return Decimal('1.10')", "assert str(act()) == '1.10'"),
    ('return `b"pong"`', "return b'pong'", "assert act() == b'pong'"),
    ('not contain "pin"', "return 'a'", "assert act().find('pin') == -1"),
    ("return `HTTPStatus.GONE`", "return Reply(410, {})", "assert act().status_code == 410"),
    ("return no matches", "return []", "assert act() == []"),
    ("send a single notice", "spy()", "act(spy)\nspy.assert_called_once()"),
    ("give up after 2 attempts", "spy(), spy()", "act(spy)\nassert spy.call_count == 2"),
    ("turn away 0 and negative weights", "raise Lost", "with pytest.raises(Lost):\n    act(0)"),
    ('scrub "Dr" off the label', "return 'Ada'", "assert act('Dr Ada') == 'Ada'"),
    ("show a notice saying the van is empty", "return 'No parcels'", "assert act() == 'No parcels'"),
    (r'start the barcode with `b"\x02"`', "return b'\\x02ab'", "assert act()[0] == 2"),
    (r'return `b"\x02\xfe"`', "return b'\\x02\\xfe'", "assert act() == b'\\x02\\xfe'"),
    (LISTED, STOP, "r = act()\nassert (r['street'], r['zones'], r['driver_id']) == ('Elm', 2, 7)"),
    (LISTED, "return {'street': 'Elm', 'zone': 2, 'by': 7}", "assert act() == {'street': 'Elm', 'zone': 2, 'by': 7}"),
    (LISTED, "return 'Elm, 2, Ada'", "assert act() == 'Elm, 2, Ada'"),
    (PAGED, "spy.page(to='van', tries=2)", "act(spy)\nspy.page.assert_called_once_with(to='van', tries=2)"),
    (PAGED, "spy.page('van', 2)", "act(spy)\nspy.page.assert_called_once_with('van', 2)"),
    (PAGED, "return ['van']", "assert act() == ['van']"),
    ("set the hold to 3 days", "return date(2030, 1, 4)", "assert act() == date(2030, 1, 1) + timedelta(days=3)"),
    ('count only the parcels with status "late"', "return 3", "assert act() == 3"),
]  # fmt: skip

UNMATCHED = [
    ("return the due date 2031-02-03", "return '2031-02-04'", "assert act() == '2031-02-04'"),
    (WARNED, "return Run(0, 'is full')", "r = act(shelf)\nassert 'full' in r.stdout"),
    (WARNED, "return Run(0, 'is full')", "act(shelf)\nr = act(shelf)\nassert 'full' in r.stdout"),
    (SPARED, "return sorted(spy)", "assert act([3, 1]) == [1, 3]"),
    (SPARED, "return sorted(spy)", "stops = [3, 1]\nroute = act(stops)\nassert route == [1, 3]"),
    ("respond 410", "return Reply(410, {})", "assert act().status_code in (404, 410)"),
    ("respond 502", "return Reply(500, {'upstream': 502})", "r = act()\nassert r.status_code == 500\nassert r.body == {'upstream': 502}"),
    ("respond 201", "return Reply(200, {})", "assert act().status_code == 200"),
    ("exit with code 2", "return Run(1, ['a', 'b'])", "r = act()\nassert r.returncode == 1\nassert len(r.stdout) == 2"),
    ("raise `Lost`", "raise Lost", "with pytest.raises((Lost, KeyError)):\n    act()"),
    ('raise `Lost` saying "no scan today"', "raise Lost('no label today')", "with pytest.raises(Lost, match='today'):\n    act()"),
    ('mark it "active"', "return 'inactive'", "assert act() == 'inactive'"),
    ('mark it "paid"', "return 'partly paid'", "assert act() == 'partly paid'"),
    ('title it "Untitled"', "return 'untitled'", "assert act() == 'untitled'"),
    ('set the phase to "open"', "return Phase.SHUT", "assert act() is Phase.SHUT"),
    ('show "Parcel sent"', "return 'Oops'", "text = act()\nassert text == 'Oops'\nassert 'Parcel sent' not in text"),
    ("quote a fee of 250", "return {'fee': 300, 'limit': 250}", "assert act() == {'fee': 300, 'limit': 250}"),
    ("quote a fee of 250", "return 290", "assert act() == pytest.approx(290, abs=50)"),
    ("report 1 parcel", "return True", "assert act() is True"),
    ("report a weight of 12", "return 'Weight: 120 kg'", "assert act() == 'Weight: 120 kg'"),
    ("report a late count of 0", "return Run(0, 'late: 4')", "r = act()\nassert r.returncode == 0\nassert r.stdout == 'late: 4'"),
    ("return at most 3 routes", "return [1, 2, 3, 4]", "assert len(act()) == 4"),
    ("lock the door for 15 minutes", "return timedelta(minutes=5)", "assert act() == timedelta(minutes=5)"),
    ("apply a 10% discount", "return {'rate': 0.2}", "assert act()['rate'] == 0.2"),
    ("set the wait to 30 minutes", "return {'seconds': 30}", "assert act()['seconds'] == 30"),
    ('make the code start with "LN-"', "return 'X-LN-1'", "assert act() == 'X-LN-1'"),
    ('mark it "paid"', "return 'unpaid'", "assert 'paid' in act()"),
    ("return the fields `id` and `zone`", "return {'id': 1, 'zone': 2}", "r = act()\nassert r == {'id': r['id'], 'zone': 2}"),
    ("send exactly one email", "spy(), spy()", "act(spy)\nassert spy.call_count == 2"),
    ("exit with code 2 and save nothing", "return 2, 'bad file'", "code, err = act()\nassert code == 2\nassert 'bad' in err or 'wrong' in err"),
    ("return True", "return 1", "assert act() == 1"),
    ("return False", "return []", "assert not act()"),
    ("return None", "return 0", "assert not act()"),
    ("return an empty list", "return None", "assert act() is None"),
    ("return an empty list", "return ''", "assert act() == ''"),
    ("return `[3, 1]`", "return [1, 3]", "assert act() == [1, 3]"),
    ('NOT include "pin"', "return {'name': 'Ada', 'pin': 1}", "assert act()['name'] == 'Ada'"),
    ('NOT include "pin"', "return {'name': 'Ada', 'pin': 1}", "assert act() == {'name': 'Ada', 'pin': 1}"),
    ("return it without the `pin` field", "return {'name': 'Ada', 'pin': 1}", "assert act()['name'] == 'Ada'\nassert set(act()) == {'name', 'pin'}"),
    ("return it without the `pin` field", "return {'name': 'Ada'}", "assert act()['name'] == 'Ada'\nassert set(act()) >= {'name'}"),
    ("redirect to `/login`", "return Reply(302, '/home')", "assert act().status_code == 302"),
    ("redirect to `/signin`", "return '/signin'", "assert act() == depot.route('signin')"),
    ('return `Decimal("1.10")`', "return Decimal('1.20')", "assert act() == Decimal('1.20')"),
    ('return `{"error": "full"}`', "return {'reason': 'full'}", "assert act() == {'reason': 'full'}"),
    ('return `{"low": 1, "high": 9}`', "return {'low': 9, 'high': 1}", "assert act() == {'low': 9, 'high': 1}"),
    ('return `{"fee": 0}`', "return {'fee': 3, 'days': 0}", "assert act()['days'] == 0"),
    ("return the fields `street` and `zone`", "return Label('Elm', 2)", "label = act()\nassert label.street == 'Elm'\nassert label.zone is not None"),
    ("publish the fields `street` and `zone`", "spy('Elm', 2)", "act(spy)\nspy.assert_called_once_with('Elm', ANY)"),
    ("call the courier 3 times", "spy(), spy()", "act(spy)\nassert spy.call_count == 2"),
    (KEPT, "", REFUSED),
    (KEPT, "", "n = shelf.count()\n" + REFUSED + "assert n == 1"),
    (FULL, "", "n = shelf.count()\nassert shelf.post('lamp').status_code == 409\nassert n == 1"),
    (KEPT, "", "assert shelf.count() == 1\n" + REFUSED),
    (KEPT, "", "with pytest.raises(Lost) as e:\n    shelf.put('lamp')\nassert str(e.value) == 'lamp'"),
    (FULL, "", "r = shelf.post('lamp')\nassert r.status_code == 409\nassert r.body == {'error': 'full'}"),
    (FULL, "", "assert shelf.count() == 1\nassert shelf.post('lamp').status_code == 409"),
    (FULL, "", "assert shelf.post('lamp').status_code == 409\nassert shelf.post('vase').status_code == 409"),
    ("refuse it and store nothing", "", REFUSED),
    ("refuse it and store nothing", "", "assert shelf.offer('lamp') is False"),
    ("return False and change nothing", "", "assert shelf.offer('lamp') is False"),
    ("exit with code 2 and save nothing", "print('bad'); return 2", "assert act() == 2\nassert 'bad' in capsys.readouterr().out"),
    (r'start the barcode with `b"\x02"`', "return b'\\x03ab'", "assert act()[0] == 3"),
    (r'start the barcode with `b"\x02"`', "return b'a\\x02'", "assert act()[1] == 2"),
    (LISTED, STOP, "r = act()\nassert r['street'] == 'Elm'\nassert r['driver_id'] == 7"),
    (PAGED, "spy.page(to='van', tries=2)", "act(spy)\nspy.page.assert_called_once_with(to='van', tries=ANY)"),
    (PAGED, "spy.page(to='van', tries=3)", "act(spy)\nspy.page.assert_called_once_with(to='van', tries=3)"),
    ("respond 403", "return Reply(401, {'id': 403})", "assert act().body['id'] == 403"),
    ("raise `Stolen`", "raise ValueError('Stolen')", "with pytest.raises(ValueError, match='Stolen'):\n    act()"),
    ("return 2 routes", "return [1, 2, 3]", "assert act() == [1, 2, 3]"),
    ('show "paid"', "return 'not paid'", "assert act() == 'not paid'"),
    ('hide the "Undo" button', "return '<p>Undo'", "assert 'Undo' in act()"),
    ("charge 8.40", "return 7", "assert act() == pytest.approx(8.4, abs=3)"),
    ("raise `Lost` and take no payment", "", "with pytest.raises(Lost):\n    shelf.put('lamp')"),
    ("raise `Lost` and keep the kettle", "", "with pytest.raises(Lost):\n    shelf.put('lamp')"),
    (KEPT, "", "before = shelf.parcels\nwith pytest.raises(Lost):\n    shelf.put('lamp')\nassert shelf.parcels == before"),
]  # fmt: skip

SHALLOW = [
    ('respond 201, show "Booked" and send no mail', "return Reply(201, {})", "assert act().status_code == 201"),
    ("store the parcel and respond 201", "return Reply(201, {})", "assert act().status_code == 201"),
    ("list the parcels", "return Run(0, '')", "assert act().returncode == 0"),
    ("list the parcels and exit 0", "return 0", "assert act() == 0"),
    ("store the parcel without raising", "pass", "act()"),
    ("tell the courier the address", "spy()", "act(spy)\nspy.assert_called_once()"),
    ("return a `Label` with the street in capitals", "return Label('Elm', 2)", "assert isinstance(act(), Label)"),
    ("send one email with the address", "spy()", "act(spy)\nspy.assert_called_once()"),
    ('return `{"error": "..."}` and free the shelf', "return {'error': 1}", "assert 'error' in act()"),
    ("not raise", "", "with pytest.raises(Lost):\n    shelf.put('lamp')"),
]  # fmt: skip

ROWS = [
    (*row, status)
    for status, rows in {"covered": COVERED, "unmatched": UNMATCHED, "shallow": SHALLOW}.items()
    for row in rows
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    spec, code, tests = (
        ["# Depot\n\n### P1: Parcels\n\n**Acceptance Criteria**:\n"],
        [CODE],
        [IMPORTS],
    )
    for number, (result, action, body, _) in enumerate(ROWS, 1):
        spec.append(f"{number}. WHEN a parcel comes THEN the depot SHALL {result}")
        code.append(f"def act{number}(spy=None):\n    {action or 'pass'}\n")
        body = "shelf = Shelf()\n" * ("shelf" in body) + "spy = Mock()\n" * ("spy" in body) + body
        body = indent(body.replace("act(", f"depot.act{number}("), "    ")
        tests.append(f"@pytest.mark.spec('1.{number}')\ndef test_{number}(capsys):\n{body}\n")
    files = {".specs/features/depot/spec.md": spec, "depot.py": code, "test_depot.py": tests}
    project = Project(tmp_path_factory.mktemp("matching") / "depot")
    project.write({name: "\n".join(parts) for name, parts in files.items()})
    return project.gate("--spec-coverage", "--spec-sensor=off")


@pytest.mark.parametrize("number", range(1, len(ROWS) + 1))
def test_status(run, number):
    said = [finding["message"] for finding in run.findings(criterion=f"1.{number}")]
    assert run.statuses[f"1.{number}"] == ROWS[number - 1][-1], (ROWS[number - 1], said)


def test_a_check_that_the_spec_asks_for_is_no_finding(run):
    right = {f"test_depot.py::test_{number}" for number in range(1, len(COVERED) + 1)}
    assert [each for each in run.findings(category="shallow") if each["test"] in right] == []


@pytest.mark.parametrize(
    ("rule", "severity", "message"),
    [
        ("outcome-mismatch", "error", "the spec says status 201, the test asserts 200"),
        ("outcome-mismatch", "error", 'the spec says "active", the test asserts "inactive"'),
        (
            "outcome-unasserted",
            "error",
            'the spec says "/signin", but the test takes its expected value from the project\'s code',
        ),
        ("outcome-mismatch", "error", "the spec says 250, the test asserts 300"),
        ("outcome-unasserted", "error", "the spec says fee = 0, and no test asserts it"),
        (
            "outcome-unasserted",
            "error",
            'the spec says "store nothing", and no test reads that state after the action',
        ),
        (
            "outcome-unasserted",
            "warning",
            "the spec names the field `driver number`, and no test asserts its value",
        ),
    ],
)
def test_a_finding_gives_the_values(run, rule, severity, message):
    assert message in [each["message"] for each in run.findings(rule, severity=severity)]


def test_only_an_object_from_before_the_action_is_warned_of(run):
    (finding,) = (each for each in run.findings() if "before the action" in each["message"])
    body = ROWS[int(finding["criterion"].partition(".")[2]) - 1][2]
    assert (finding["severity"], body.partition("\n")[0]) == ("warning", "label = shelf.first()")


def test_a_shallow_criterion_names_all_that_is_missing(run):
    fixes = [each["fix"] for each in run.findings("criterion-shallow")]
    assert 'assert "Booked", "send no mail" as well' in fixes
