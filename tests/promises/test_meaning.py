"""The kinds of a criterion's promises, and what its trigger names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from specgate_analyzers.language.stems import content_stems
from specgate_analyzers.promises.meaning import read_meaning
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.specs.model import Criterion


def meaning(result, trigger="a bike is returned"):
    text = f"WHEN {trigger} THEN {result}"
    criterion = Criterion("rides", "1", "acceptance", "spec.md", 1, text, trigger, result)
    return read_meaning(criterion, read_outcome(criterion))


@pytest.mark.parametrize(
    ("result", "kinds"),
    [
        ("the system SHALL save the ride", "store write"),
        ("the ride is removed", "write"),
        ("the system SHALL NOT store the ride", "denial forbidden-write"),
        ("no ride is created", "denial forbidden-write"),
        ("the system SHALL return the rides recorded for it", "answer"),
        ("the system SHALL list only the open docks", "answer selection"),
        ("the system SHALL never show a broken bike", "denial selection"),
        ("the bell rings only once", ""),
        ("the system SHALL mark all bikes as free", "every write"),
        ("the system SHALL show all fields", "answer"),
        ("the system SHALL order them by date", "order"),
        ("the system SHALL cancel the order", ""),
        ("the newest ride comes first", "order"),
        ("both runs give an equal route set", ""),
        ("o sistema DEVE salvar a viagem com a sua duração", "store write"),
    ],
)
def test_kinds(result, kinds):
    (promise,) = meaning(result).promises
    assert promise.kinds == set(kinds.split())


@pytest.mark.parametrize(
    ("trigger", "result", "owners"),
    [
        ("a warden of another town opens a dock", "it SHALL respond 404", "town"),
        ("rides are listed", "it SHALL return their own rides", "owner"),
        ("a bike is moved to another dock", "it SHALL save the dock", ""),
        ("a key comes with a different body", "it SHALL respond 409", ""),
    ],
)
def test_owners(trigger, result, owners):
    assert meaning(result, trigger).owners == content_stems(owners)


@pytest.mark.parametrize(
    ("result", "refuses"),
    [
        ("the ride is rejected", True),
        ("the rider is denied entry", True),
        ("the payment failed", True),
        ("the rider gets an error and the failed ride is kept", True),
        ("the system SHALL list the declined cards", False),
        ("the dock opens and failed unlock count is cleared", False),
    ],
)
def test_a_refusal_is_told_from_a_thing_that_was_once_refused(result, refuses):
    assert meaning(result).refuses == refuses


def test_alternatives_and_listed_fields():
    read = meaning(
        "it SHALL return its colour, frame size and dock", "a name, tag or town is given"
    )
    (choice,) = read.choices
    assert choice.options == tuple(map(content_stems, ("name", "tag", "town")))
    assert set(read.promises[0].listed) == set(map(content_stems, ("colour", "frame size", "dock")))


def test_a_trigger_tells_what_it_gives_from_what_it_leaves_out():
    trigger = meaning("it SHALL list them", "rides are sought by town, without a `rider`").trigger
    assert trigger.singles_out(content_stems("town"))
    assert not trigger.singles_out(content_stems("rides"))
    assert not trigger.affirms(content_stems("rider"))


WORDS = "not or and , all only another own 's 3 `x` ( by first order than between save the ."


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12))
def test_any_words_are_read(words):
    text = " ".join(words)
    read = meaning(text, text)
    assert all(
        choice.wording in f"{text}; {text}" for choice in read.choices if ";" not in choice.wording
    )
    assert all(limit.number == 3 for limit in read.trigger.limits)
