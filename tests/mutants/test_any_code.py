"""Whatever the code and the criterion, every derived fault is valid Python."""

import shutil
from importlib.util import find_spec

import pytest

from harness import FIXTURES
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Evidence, Judgement
from specgate_analyzers.links.model import Link
from specgate_analyzers.mutants.choice import light_mutants
from specgate_analyzers.mutants.model import Survey
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion

TEST = "test_code.py::test_it"
CRITERIA = [
    ("an event has more than 1 argument", "it SHALL raise `ValueError` and SHALL NOT store it"),
    ("the queue is empty or the time is late", "it SHALL return only the events of that time"),
    ("it is run with a `priority`", "it SHALL save all events and sort them by time"),
    ("a gardener of another society asks", "it SHALL raise `NoSuchPlot` and roll back the lease"),
    ("a plot is shown", "it SHALL return its time, priority and action, at most 250 of each"),
    ("a line is read from a file", "it SHALL update the state and remove every token"),
]


def judgement(number, trigger, result):
    text = f"WHEN {trigger} THEN {result}"
    criterion = Criterion(
        "any", str(number), "acceptance", "spec.md", 1, text, trigger, result, critical=not number
    )
    place = Place("test_code.py", 1)
    links = (Link(TEST, criterion.key, "marker", place),)
    return Judgement(criterion, read_outcome(criterion), "covered", links, (Evidence(TEST, place),))


def faults_in(root, file):
    shutil.copy(file, root / "code.py")
    tree = SourceTree(root)
    text = tree.text("code.py")
    survey = Survey({TEST: {"code.py": frozenset(range(text.count("\n") + 1))}})
    judgements = [judgement(number, *each) for number, each in enumerate(CRITERIA)]
    mutants = light_mutants(tree, Settings(), judgements, {}, survey, None)
    return text, {each.id: each for each in mutants}.values()


@pytest.mark.parametrize(
    "file",
    [find_spec("sched").origin, FIXTURES / "async-service/allotments.py"],
    ids=["sched", "plots"],
)
def test_every_fault_compiles_and_differs(tmp_path, file):
    text, mutants = faults_in(tmp_path, file)
    assert len(mutants) > len(CRITERIA)
    for mutant in mutants:
        assert mutant.apply(text) != text
        compile(mutant.apply(text), "code.py", "exec")
