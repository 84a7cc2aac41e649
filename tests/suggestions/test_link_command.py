import json
import os
import subprocess
import sys

import pytest

TESTS = "tests/test_garage.py"
LONG_STAY = f"{TESTS}::test_long_stay_fee"


def choose(project, *pairs, **extra):
    criteria = [
        {"criterion": f"parking:{key}", "candidates": [{"accept": True, "test": test}], **extra}
        for key, test in pairs
    ]
    project.write({"links.json": json.dumps({"schema": 1, "criteria": criteria})})


def test_off_a_terminal_it_prints_and_changes_nothing(parking):
    before = parking.read(TESTS)
    run = parking.command("link", stdin="1\n1\n1\n")
    assert run.exit == 0
    assert f"1 {LONG_STAY}\n      line 12: assert garage.fee(hours=4) == 12\n" in run.output
    assert "asserts `NoSpaceError`; words: full" in run.output
    assert "ring every bell\n  No test reads like it." in run.output
    assert "PARK-03" not in run.output
    assert parking.read(TESTS) == before


def test_an_unreviewed_file_applies_nothing(parking, command):
    before = parking.read(TESTS)
    parking.write({"links.json": command("link", "--json")[1]})
    assert command("link", "--apply", "links.json") == (
        0,
        'No file was changed: no candidate has "accept": true.\n',
    )
    assert parking.read(TESTS) == before


def test_a_reviewed_file_gives_links_that_the_gate_accepts(parking, command):
    document = json.loads(command("link", "--json")[1])
    for entry in document["criteria"][:2]:
        entry["candidates"][0]["accept"] = True
    parking.write({"links.json": json.dumps(document)})
    assert "Linked 2 criteria." in command("link", "--apply", "links.json")[1]
    once = parking.read(TESTS)
    assert "has its marker already" in command("link", "--apply", "links.json")[1]
    assert parking.read(TESTS) == once
    assert parking.gate("--spec-coverage", "--spec-sensor=off").statuses == {
        "PARK-01": "covered",
        "PARK-02": "covered",
        "PARK-03": "covered",
        "PARK-04": "uncovered",
    }


def test_an_id_that_another_spec_could_share_gets_its_feature(parking, command):
    spec = ".specs/features/parking/spec.md"
    parking.replace(spec, "PARK-01: ", "").replace(spec, "PARK-02", "AC-02")
    choose(parking, ("1.1", LONG_STAY), ("AC-02", LONG_STAY))
    command("link", "--apply", "links.json")
    markers = '@pytest.mark.spec("parking:1.1")\n@pytest.mark.spec("parking:AC-02")\n'
    assert f"{markers}def test_long_stay_fee" in parking.read(TESTS)


@pytest.mark.parametrize(
    ("pair", "extra", "message"),
    [
        (("PARK-20", LONG_STAY), {}, "names no criterion. Did you mean"),
        (("PARK-02", f"{LONG_STAY}s"), {}, f"names no test function. Did you mean '{LONG_STAY}'?"),
        (("PARK-02", "../test_outside.py::test_it"), {}, "names no test function"),
        (("PARK-02", "tests/gone.py::test_it"), {}, "names no test function"),
        (("PARK-02", "a\0.py::test_it"), {}, "names no test function"),
        (("PARK-02", LONG_STAY), {"text": "WHEN it was otherwise"}, "now reads otherwise"),
    ],
)
def test_one_bad_choice_refuses_them_all(parking, command, pair, extra, message):
    parking.write({"../test_outside.py": "def test_it(): ...\n"})
    before = parking.read(TESTS)
    choose(parking, ("PARK-01", LONG_STAY), pair, **extra)
    status, output = command("link", "--apply", "links.json")
    assert status == 4
    assert message in output
    assert parking.read(TESTS) == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{\n"schema": }', "links.json:2: is not JSON"),
        (b"\xff\x00\xfe", "is not JSON"),
        (b"[]", "is not the output of `link --json`"),
        (b'{"schema": 2, "criteria": []}', "(schema 1)"),
        (b'{"schema": 1, "criteria": [7]}', "entry 1 needs"),
        (
            b'{"schema": 1, "criteria": [{"criterion": "x", '
            b'"candidates": [{"test": "t", "accept": "false"}]}]}',
            '"accept": true or false',
        ),
    ],
)
def test_a_malformed_file_is_named(parking, command, content, message):
    (parking.root / "links.json").write_bytes(content)
    status, output = command("link", "--apply", "links.json")
    assert status == 4
    assert message in output


def test_it_refuses_where_markers_are_no_links(parking, command):
    parking.write({"pyproject.toml": '[tool.pytest-specgate]\nlinks = ["name"]\n'})
    status, output = command("link")
    assert status == 4
    assert 'leaves out "marker"' in output


def on_a_terminal(project, keys):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "pytest_specgate", "link"],
        cwd=project.root,
        env=project.environment({"NO_COLOR": "1"}),
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    os.write(ours, f"{keys}\x04".encode())  # so that one question too many cannot hang the test
    shown = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while more := terminal.read(4096):
                shown += more
        except OSError:  # Linux's way to say that the other end has closed
            pass
    return process.wait(), shown.decode()


def test_on_a_terminal_only_what_is_picked_is_marked(parking):
    before = parking.read(TESTS)
    status, shown = on_a_terminal(parking, "yes\nv\n\n1\n")
    assert status == 0
    assert "Not understood" in shown
    assert "assert garage.fee(hours=4) > 0" in shown
    assert "Linked 1 of 3 criteria." in shown
    test = "    def test_full_garage"
    assert parking.read(TESTS) == before.replace(test, f'    @pytest.mark.spec("PARK-02")\n{test}')


@pytest.mark.parametrize("leave", ["q\n", "\x04"])
def test_leaving_early_keeps_what_was_accepted(parking, leave):
    status, _ = on_a_terminal(parking, f"1, 2\n{leave}")
    assert status == 0
    assert parking.read(TESTS).count('"PARK-01"') == 2
    assert "PARK-02" not in parking.read(TESTS)
