import pytest

from specgate_analyzers.specs.clauses import split_clauses

FORMS = [
    ("WHEN it is full THEN the ferry SHALL leave", "it is full", "the ferry SHALL leave"),
    ("when it is full then the ferry shall leave", "it is full", "the ferry shall leave"),
    ("WHEN it is full, THE Ferry SHALL leave", "it is full", "THE Ferry SHALL leave"),
    ("WHILE the deck is wet the ferry SHALL wait", "the deck is wet", "the ferry SHALL wait"),
    ("IF fog, rain or ice THEN it SHALL wait", "fog, rain or ice", "it SHALL wait"),
    ("WHERE cars are carried, THE Ferry SHALL weigh", "cars are carried", "THE Ferry SHALL weigh"),
    ("THE Ferry SHALL carry 40 cars", "", "THE Ferry SHALL carry 40 cars"),
    ("THE Ferry SHALL wait WHEN 3 cars queue", "3 cars queue", "THE Ferry SHALL wait"),
    ("Given a car, When it boards, Then it pays 12", "a car\nit boards", "it pays 12"),
    (
        "Given a car When it boards Then it pays When it leaves Then 0 is due",
        "a car\nit boards\nit leaves",
        "it pays\n0 is due",
    ),
    (
        "When it docks, the crew must moor and then rest",
        "it docks",
        "the crew must moor and then rest",
    ),
    ("WHEN it docks the crew SHALL moor, THEN rest", "it docks", "the crew SHALL moor, THEN rest"),
    ('WHEN a sign says "THEN go" THEN it SHALL go', 'a sign says "THEN go"', "it SHALL go"),
    ("Fares: When a child boards, then it pays 0", "a child boards", "it pays 0"),
    ("When the tide is out, the pier closes", "the tide is out", "the pier closes"),
    ("no ticket -> status 402", "no ticket", "status 402"),
    ("What if it sinks? Everyone gets a vest.", "What if it sinks?", "Everyone gets a vest."),
    ("What if it sinks? → 503", "What if it sinks?", "503"),
    ("What if it sinks? (It returns 503.)", "What if it sinks?", "It returns 503."),
    ("WHEN /trips?day=1 is read THEN it SHALL list 4", "/trips?day=1 is read", "it SHALL list 4"),
    ("A ticket holds for a day", "", "A ticket holds for a day"),
    ("A seat is held", "", "A seat is held"),
    ("QUANDO lotar ENTÃO o barco DEVE partir", "lotar", "o barco DEVE partir"),
    ("Dado um carro, quando embarca, então paga 12", "um carro, quando embarca", "paga 12"),
    ("CUANDO se llena, el barco DEBE salir", "se llena", "el barco DEBE salir"),
    ("Étant donné un car, Quand il monte, Alors il paie", "un car\nil monte", "il paie"),
    ("WENN es voll ist, DANN MUSS es ablegen", "es voll ist", "MUSS es ablegen"),
    ("Wenn es voll ist, muss die Fähre ablegen", "es voll ist", "muss die Fähre ablegen"),
    ("WHEN 船满时 THEN 系统 SHALL 出发", "船满时", "系统 SHALL 出发"),
    ("WHEN it docks\nTHEN it moors\nAND it pays 3", "it docks", "it moors\nit pays 3"),
    ("Input: an empty deck\nExpected: 0 cars", "an empty deck", "0 cars"),
]


@pytest.mark.parametrize(("text", "trigger", "result"), FORMS)
def test_a_criterion_splits_into_trigger_and_result(text, trigger, result):
    clauses = split_clauses(text)
    assert (clauses.trigger, clauses.result, clauses.unanswered) == (trigger, result, False)


@pytest.mark.parametrize(
    "text",
    [
        "What if it sinks?",
        "What then? And who pays?",
        "What if it must wait? TBD",
        "船满了怎么办？",
    ],
)
def test_a_question_without_an_answer_has_no_result(text):
    clauses = split_clauses(text)
    assert (clauses.result, clauses.unanswered) == ("", True)
