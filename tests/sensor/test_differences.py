"""Noise in a text is no difference, and does not hide one beside it."""

import random
import uuid

from pytest_specgate.sensor.campaign.differences import differences
from pytest_specgate.sensor.receipts import Receipt, Received, Slot


def receipt(text):
    return Receipt({Slot("rows", "loans"): Received("scalar", "", text)})


def statements(rng, state):
    """Two statements with a title of random length, an ID and a time in them."""
    title = " ".join(f"w{rng.getrandbits(40):x}" for _ in range(rng.randint(1, 4)))
    key = uuid.UUID(int=rng.getrandbits(128))
    return f'INSERT INTO loans ["{title}", {key}]\nUPDATE loans [{state}, 14, days, {rng.random()}]'


def compare(rng, clean, faulty):
    sides = ([receipt(statements(rng, state)) for _ in range(2)] for state in (clean, faulty))
    return differences("test_loan", *sides)


def test_noise_of_any_length_is_no_difference():
    rng = random.Random(1)
    assert [found for _ in range(500) if (found := compare(rng, "due", "due"))] == []


def test_a_change_beside_noise_is_found():
    rng = random.Random(2)
    for faulty in ("late", "due, late, lost, gone") * 250:
        (found,) = compare(rng, "due", faulty)
        assert "late" in found.faulty and "late" not in found.clean


def test_a_commit_right_after_noise_is_found():
    def update(ending):
        return [receipt(f"UPDATE loans WHERE id = '{uuid.uuid4()}'{ending}") for _ in range(2)]

    (found,) = differences("test_loan", update("; COMMIT"), update(""))
    assert found.clean == f"{found.faulty}; COMMIT"


def test_a_duration_that_agrees_by_chance_is_noise_like_the_others_under_its_key():
    def log(first, second, fee):
        lines = (f'{{"elapsed_ms": {each}, "fee": {fee}}}' for each in (first, second))
        return receipt("\n".join(lines))

    clean = [log(4.2, 0.1, 2.5), log(3.9, 0.1, 2.5)]
    assert differences("test_loan", clean, [log(4.0, 0.2, 2.5), log(4.4, 0.2, 2.5)]) == []
    (found,) = differences("test_loan", clean, [log(4.0, 0.2, 3.5), log(4.4, 0.2, 3.5)])
    assert '"fee": 3.5' in found.faulty
