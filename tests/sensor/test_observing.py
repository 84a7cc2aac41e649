"""What the tests of a criterion receive under a fault that they miss."""

import json

import pytest

from harness import Project

# Each line that ends in `#= TEXT` is replaced by TEXT in one fault, aimed at the criterion whose
# test bears the function's name.
CODE = """
import json, logging, random, sqlite3, tempfile, time, uuid
from datetime import datetime, timedelta

LOANS = {}

class Card:
    def __init__(self, holder):
        self.holder = holder

    @property
    def fines(self):
        raise SystemExit("observing ran a property")

    def __repr__(self):
        raise SystemExit("observing ran a repr")

def field(title):
    author = "Woolf"  #= author = "?"
    return {"title": title, "author": author, "id": str(uuid.uuid4())}

def unnamed(titles):
    first = titles[0]  #= first = None
    return len(titles), first

def attribute(card):
    card.holder = "Ines"  #= card.holder = "Li"
    return 1

def inline(shelf):
    shelf.append("Orlando")  #= pass
    return 1

def module_state():
    LOANS["Orlando"] = 3  #= LOANS["Orlando"] = 4
    return 1

def printed():
    print(uuid.uuid4(), "is due")  #= print(uuid.uuid4(), "is late")
    return 1

def logged():
    logging.getLogger("library").warning("%s is due", "Emma")  #= pass
    return 1

def mocked(mailer):
    mailer.send("Ines", days=3)  #= mailer.send("Ines", days=4)
    return 1

def faked(send):
    send("Ines")  #= pass
    return 1

def saved(folder):
    (folder / "loans.json").write_text(json.dumps({"Emma": 3}))  #= pass
    return 1

def committed(db):
    db.execute("insert into loans values (?)", ("Emma",))
    db.commit()  #= pass
    return 1

def fetched():
    db = sqlite3.connect(":memory:")
    db.row_factory = sqlite3.Row
    days = 3  #= days = 4
    return db.execute("select ? as days", [days]).fetchone()

def rolled_back():
    db = sqlite3.connect(":memory:")
    db.execute("create table loans (title)")
    db.execute("insert into loans values ('Emma')")  #= db.execute("insert into loans values (1)")
    db.rollback()
    return 1

def noisy(days):
    late = days > 14  #= late = days > 15
    with tempfile.NamedTemporaryFile("w") as file:
        print(object(), time.time(), file.name)
    return {"late": late, "at": datetime.now(), uuid.uuid4(): random.randrange(2)}

def deadline():
    days = 14  #= days = 15
    return {"due": datetime.now() + timedelta(days)}

def constant(books):
    return books > MOST_BOOKS
MOST_BOOKS = 5  #= MOST_BOOKS = 6

def unreached(days):
    if days > 14:
        return 2  #= return 3
    return 1

def too_large():
    last = 1  #= last = 2
    return [0] * 5000 + [last]

async def awaited():
    import asyncio
    await asyncio.sleep(0)
    return {"days": 3}  #= return {"days": 4}

def raised():
    raise ValueError("Emma is out")  #= raise ValueError("it is out")
"""
TESTS = """
import asyncio, sqlite3
from unittest.mock import Mock
import pytest
import library

EARLY = sqlite3.connect(":memory:")
EARLY.execute("create table loans (title)")

def test_field():
    reply = library.field("Orlando")
    assert reply["title"] == "Orlando"
def test_unnamed():
    assert library.unnamed(["Emma"])[0] == 1
def test_attribute():
    card = library.Card("nobody")
    assert library.attribute(card) == 1
def test_inline():
    assert library.inline([]) == 1
def test_module_state():
    assert library.module_state() == 1
def test_printed():
    assert library.printed() == 1
def test_logged():
    assert library.logged() == 1
def test_mocked():
    post = Mock()
    assert library.mocked(post) == 1
def test_faked():
    def deliver(name): pass
    assert library.faked(deliver) == 1
def test_saved(tmp_path):
    assert library.saved(tmp_path) == 1
def test_committed():
    assert library.committed(EARLY) == 1
def test_fetched():
    row = library.fetched()
    assert len(row) == 1
def test_rolled_back():
    assert library.rolled_back() == 1
def test_noisy():
    reply = library.noisy(30)
    assert reply["late"] is True
def test_deadline():
    loan = library.deadline()
    assert len(loan) == 1
def test_constant():
    assert library.constant(9) is True
def test_unreached():
    assert library.unreached(2) == 1
def test_too_large():
    assert library.too_large()[0] == 0
def test_awaited():
    async def ask():
        loan = await library.awaited()
        return len(loan)
    assert asyncio.run(ask()) == 1
def test_raised():
    with pytest.raises(ValueError, match="is out"):
        library.raised()
"""
# Chooses the faults in place of the light tier, and writes down what was observed.
PLUGIN = """
import dataclasses, json, os, re
from pathlib import Path
from pytest_specgate.sensor import stage
from pytest_specgate.sensor import planning
from specgate_analyzers.mutants.model import Aim, Mutant

def faults(*_, **__):
    text = Path("library.py").read_text()
    for found in re.finditer(r"(?m)^ *(.*?)  #= (.*)", text):
        name = re.findall(r"def (\\w+)", text[: found.start()])[-1]
        line = text.count("\\n", 0, found.end()) + 1
        aim = Aim(f"library:{CRITERIA[name]}", "outcome", observe=True)
        place = *found.span(1), found[2], (line, line)
        yield Mutant(name, "library.py", line, "test", name, *place, (aim,), "linked")

def sense(*arguments, real=stage.Sensor.sense, **named):
    sensing = real(*arguments, **named)
    seen = {r.mutant.id: [*map(dataclasses.asdict, r.observations)] for r in sensing.results}
    Path(os.environ["OBSERVED"]).write_text(json.dumps(seen))
    return dataclasses.replace(sensing, results=())

CRITERIA = json.loads(Path("criteria.json").read_text())
planning.light_mutants = lambda *_, **__: tuple(faults())
stage.Sensor.sense = sense
"""


def observe(project, *arguments):
    path = project.root.parent / "observed.json"
    env = {"OBSERVED": str(path), "PYTHONPATH": str(project.root.parent)}
    run = project.gate("--spec-coverage", *arguments, plugins=["chosen_faults"], env=env)
    assert run.report and not run.report["blockers"], run.output
    return json.loads(path.read_text())


def library(folder, code, tests):
    names = [
        line[9 : line.index("(")] for line in tests.splitlines() if line.startswith("def test")
    ]
    criteria = {name: f"LIB-{number:02}" for number, name in enumerate(names, 1)}
    spec = "# Library\n\n## Acceptance Criteria\n\n"
    for name, criterion in criteria.items():
        tests = tests.replace(
            f"def test_{name}(", f"@pytest.mark.spec({criterion!r})\ndef test_{name}("
        )
        spec += f"- **{criterion}** WHEN a member asks THEN the system SHALL answer\n"
    Project(folder).write({"chosen_faults.py": PLUGIN})
    files = {
        ".specs/features/library/spec.md": spec,
        "criteria.json": json.dumps(criteria),
        "library.py": code,
        "test_library.py": tests,
    }
    return Project(folder / "project").write(files)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return library(tmp_path_factory.mktemp("observing"), CODE, TESTS)


@pytest.fixture(scope="module")
def observed(project):
    return observe(project, "--spec-workers=2")


def changes(observations):
    (observation,) = observations
    assert observation["reached"]
    return [(d["channel"], d["name"], d["clean"], d["faulty"]) for d in observation["differences"]]


INSERT = "insert into loans values ('Emma')"


@pytest.mark.parametrize(
    ("fault", "expected"),
    {
        "field": ("result", 'reply["author"]', '"Woolf"', '"?"'),
        "unnamed": ("result", "library.unnamed(['Emma'])[1]", '"Emma"', "None"),
        "attribute": ("result", "card.holder", '"Ines"', '"Li"'),
        "inline": ("result", "shelf", '["Orlando"]', "[]"),
        "module_state": ("result", 'library.LOANS["Orlando"]', "3", "4"),
        "awaited": ("result", 'loan["days"]', "3", "4"),
        "raised": ("result", "excinfo.value.args[0]", '"Emma is out"', '"it is out"'),
        "deadline": ("result", 'loan["due"]', "<varies>", "a later time"),
        "fetched": ("result", 'row["days"]', "3", "4"),
        "printed": ("output", "stdout", "<varies> is due\\n", "<varies> is late\\n"),
        "logged": ("output", "log", 'WARNING "%s is due" ["Emma"]', "nothing"),
        "mocked": ("mock", "post.send", 'call("Ines", days=3)', 'call("Ines", days=4)'),
        "faked": ("mock", "deliver", 'call(name="Ines")', "nothing"),
        "saved": ("file", "<tmp>/loans.json", '{"Emma": 3}', "nothing"),
        "committed": ("rows", "loans", f"{INSERT}; COMMIT", INSERT),
    }.items(),
)
def test_a_change_that_reaches_the_test_is_named_once(observed, fault, expected):
    assert changes(observed[fault]) == [expected]


def test_noise_is_no_difference_and_the_inputs_are_given(observed):
    assert changes(observed["noisy"]) == []
    assert observed["noisy"][0]["inputs"] == "days = 30"


def test_the_inputs_of_a_constant_are_those_of_the_code_that_uses_it(observed):
    assert observed["constant"][0]["inputs"] == "books = 9, MOST_BOOKS = 5"


def test_a_write_that_is_rolled_back_is_no_difference(observed):
    assert changes(observed["rolled_back"]) == []


def test_code_that_the_tests_never_run_is_not_reached(observed):
    assert [each["reached"] for each in observed["unreached"]] == [False]


def test_a_value_too_large_to_compare_gives_no_observation(observed):
    assert observed["too_large"] == []


def test_the_cache_keeps_observations(project, observed):
    assert observe(project, "--spec-workers=2") == observed
