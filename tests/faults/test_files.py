"""faults.toml and answers: what is read, what is refused, and what is written."""

import json
import random

import pytest
from library import FAULTS, FLAT_FINE, NO_NAME, NOT_RECORDED, SPEC, fault

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.faults.answers import entries_in
from specgate_analyzers.faults.model import Fault, TextEdit
from specgate_analyzers.faults.parsing import parse_faults
from specgate_analyzers.faults.placing import Placer, prepare_faults
from specgate_analyzers.faults.vetting import Vetting
from specgate_analyzers.faults.writing import format_faults, with_faults
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.loading import load_specs

GOOD = "format = 1\n" + FLAT_FINE


def placer_of(project):
    tree = SourceTree(project.root)
    return Placer(tree, load_specs(tree, Settings()).features)


BAD = {
    "damaged": (GOOD.replace('"flat-fine"', "flat"), ":4: is not TOML"),
    "a conflict": (GOOD + "<<<<<<< ours\n", ":9: holds a merge conflict"),
    "no format": (FLAT_FINE, ":1: must start with `format = 1`"),
    "a newer format": ("# new\nformat = 2\nnovel = 1", ":2: has format 2, from a newer release"),
    "an unknown key": (GOOD.replace("why", "wy"), ":7: unknown key 'wy'. Did you mean 'why'?"),
    "one of an edit": (GOOD.replace("new =", "neu ="), ":8: unknown key 'neu'"),
    "an unknown table": (GOOD + "[[faults]]", ":9: unknown key 'faults'"),
    "a missing key": (GOOD.replace("breaks", "# breaks"), ":3: this entry lacks `breaks`"),
    "an unknown criterion": (GOOD.replace("-02", "-09"), ":5: the spec has no criterion 'LOAN-09'"),
    "a name twice": (GOOD + FLAT_FINE, ":11: the name 'flat-fine' is taken, on line 3"),
    "a test": (GOOD.replace("desk.py", "tests/test_desk.py"), ":3: tests/test_desk.py belongs to"),
    "a way out": (GOOD.replace("desk.py", "../desk.py"), ":3: ../desk.py is outside the project"),
}


@pytest.mark.parametrize("text, says", BAD.values(), ids=BAD)
def test_a_bad_file_is_named_with_its_line(library, text, says):
    (library.root / FAULTS).write_text(text)
    placer = placer_of(library)
    with pytest.raises(InputError) as raised:
        prepare_faults(placer, placer.features)
    assert str(raised.value).startswith(FAULTS + says)


def test_a_file_under_the_wrong_name_is_not_passed_over(library):
    placer = placer_of(library.write({"specs/loans/spec.faults.toml": GOOD}))
    with pytest.raises(InputError, match=r"is not read: .* belong in faults\.toml"):
        prepare_faults(placer, placer.features)


def edit(file, old, new, breaks="20 cents a day", criterion="LOAN-02"):
    return fault("f", criterion, breaks, (file, old, new))


REFUSED = {
    "absent": (edit("desk.py", "DAILY_FINE * hours", "0"), "the nearest is `return DAILY_FINE * d"),
    "not unique": (edit("desk.py", "DAILY_FINE", "0"), "2 times in desk.py, on lines 3, 20"),
    "a comment": (edit("desk.py", "# fines", "pass"), "holds only a comment"),
    "no code": (edit("desk.py", "* days", "* * days"), "does not compile"),
    "no change": (edit("desk.py", "* days", "*days"), "changes nothing"),
    "a duplicate": (edit("desk.py", " * days", ""), "the fault flat-fine makes the same change"),
    "a test": (edit("tests/test_desk.py", "== 20", "== 2"), "belongs to the tests"),
    "the spec": (edit(SPEC, "20", "30"), "belongs to the spec"),
    "settings": (edit("pyproject.toml", "pythonpath", "x"), "holds settings"),
    "outside": (edit("/etc/hosts", "a", "b"), "is outside the project"),
    "other words": (edit("desk.py", "= 20", "= 2", "record the loan"), "they stand in LOAN-01"),
    "no such criterion": (edit("desk.py", "= 20", "= 2", criterion="LOAN-7"), "no spec has"),
    "an undefined name": (edit("desk.py", "* days", "* math.ceil(days)"), "uses `math`, which is"),
    "no such module": (edit("desk.py", "from pathlib", "from paths"), "no module `paths`"),
    "not TOML": (edit("desk.py", "= 20", "= 2").replace('"f"', "f"), "it is not TOML"),
}


@pytest.mark.parametrize("answer, says", REFUSED.values(), ids=REFUSED)
def test_a_refusal_gives_its_reason_and_costs_no_other_fault(library, answer, says):
    vetting = Vetting(placer_of(library.write({FAULTS: GOOD})))
    (refusal,) = vetting.vet(entries_in(answer + NO_NAME), "answer")
    assert says in refusal.reason
    assert [each.name for each in vetting.accepted] == ["no-name"]


def test_a_taken_name_is_varied_and_a_stale_one_is_replaced(library):
    stale = NOT_RECORDED.replace("self.loans[title]", "self.lent[title]")
    vetting = Vetting(placer_of(library.write({FAULTS: GOOD + stale})))
    another = FLAT_FINE.replace('new = "DAILY_FINE"', 'new = "days"')
    assert vetting.vet(entries_in(another + NOT_RECORDED), "answer") == []
    assert [each.name for each in vetting.accepted] == ["flat-fine-2", "not-recorded"]


def test_an_edit_that_only_its_indent_makes_unique_is_widened(library):
    library.write({"late.py": "def f(a):\n    log(a)\n    if a:\n        log(a)\n"})
    vetting = Vetting(placer_of(library))
    vetting.vet(entries_in(edit("late.py", "        log(a)", "        pass")), "answer")
    (widened,) = vetting.accepted[0].edits
    assert (widened.old, widened.new) == ("    if a:\n        log(a)", "    if a:\n        pass")


TABLE = {
    "name": "no-name",
    "criterion": "LOAN-01",
    "breaks": "the reader's name",
    "why": "the code is wrong",
    "edits": [{"file": "slip.txt", "old": " to {reader}", "new": ""}],
}


@pytest.mark.parametrize(
    "answer",
    [
        NO_NAME,
        f"Here you are:\n\n```toml\nformat = 1{NO_NAME}```\n\nIt's [sure] to work.",
        f"{NO_NAME}\nThat is all.".replace("\n", "\r\n"),
        f'I {{"think so}}:\n```json\n{json.dumps({"faults": [TABLE]}, indent=1)}\n```',
        json.dumps([TABLE]),
        json.dumps({"type": "result", "result": f"```toml{NO_NAME}```"}),
    ],
)
def test_an_answer_is_found_among_prose_and_fences(answer):
    assert [entry.table for entry in entries_in(answer)] == [TABLE]


def test_any_text_is_written_and_read_back_whole():
    chance = random.Random(11)
    pieces = ["'", "'" * 3, '"', '"' * 3, "\\", "\n", " ", "\t", "#", "é", "\x7f", "```", "x", "]]"]
    for _ in range(200):
        old, new = ("x" + "".join(chance.choices(pieces, k=8)) for _ in range(2))
        written = Fault("n", "C-1", "b", "w", (TextEdit("a.py", old, new),), Place("f", 1))
        assert parse_faults(with_faults("", "f", [written]), "f").faults[0].edits == written.edits
        (entry,) = entries_in(f"```\n{format_faults([written])}```")
        assert entry.table["edits"] == [{"file": "a.py", "old": old, "new": new}]


def test_adding_and_replacing_keep_every_comment():
    ruling = '\n[[harmless]]  # by the team\ncriterion = "LOAN-01"\nmutant = "0a"\nreason = "r"\n'
    before = f"# top\nformat = 1\n{NO_NAME}\n# about the fine{FLAT_FINE}{ruling}"
    new = parse_faults("format = 1" + NO_NAME.replace(" to ", "") + NOT_RECORDED, "f").faults
    after = with_faults(before, "f", new)
    assert after.startswith(f"# top\nformat = 1\n\n# about the fine{FLAT_FINE}{ruling}")
    assert [f.edits[0].old for f in parse_faults(after, "f").faults[1:]] == [
        "{reader}",
        "self.loans[title] = reader",
    ]
