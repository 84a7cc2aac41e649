import pytest
from hypothesis import given
from hypothesis import strategies as st

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.specs.ids import find_mentions, key_of


def mentioned(text):
    return [mention.id for mention in find_mentions(text) if not mention.id[0].isdigit()]


@pytest.mark.parametrize(
    "spellings",
    [
        ("AC-01", "ac_1", "AC1", "AC 1"),
        ("2.1", "US2-AC1", "us2_as1", "US-2-AC-01"),
        ("R:no_fare", "r:NO-FARE"),
    ],
)
def test_spellings_of_one_id_are_equal(spellings):
    assert len(set(map(key_of, spellings))) == 1


def test_different_ids_stay_apart():
    names = ["FR-006", "FR-006a", "FR-60", "1.1", "1.10", "11", "AC-1.1", "AC-11", "E1"]
    assert len(set(map(key_of, names))) == len(names)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("AC-01..03", ["AC-01", "AC-02", "AC-03"]),
        ("AC-08 through AC-10.", ["AC-08", "AC-09", "AC-10"]),
        ("AC1–AC3", ["AC1", "AC2", "AC3"]),
        ("AC-01-AC-03", ["AC-01", "AC-02", "AC-03"]),
        ("AC 1-3", ["AC 1", "AC 2", "AC 3"]),
        ("AC-1.1 to AC-1.2", ["AC-1.1", "AC-1.2"]),
        ("FR-001/002, 004", ["FR-001", "FR-002", "FR-004"]),
        ("AC-1 to 5 riders", ["AC-1"]),
        ("AC-1, 2 cars", ["AC-1"]),
        ("AC-1 - AC-4 is wrong, AC-7 - 9 cars", ["AC-1", "AC-2", "AC-3", "AC-4", "AC-7"]),
        ("FR-006a's rule (US2-AC1)", ["FR-006a", "US2-AC1"]),
        ("AC-06-1 and PDF-1.4", ["AC-06-1", "PDF-1.4"]),
        ("covers: M1, R:NO_FARE", ["M1", "R:NO_FARE"]),
        ("an E2E run", []),
        ("DECK2-05 and DECK2-01..02", ["DECK2-05", "DECK2-01", "DECK2-02"]),
        ("AC2-4", ["AC2", "AC3", "AC4"]),
    ],
)
def test_mentions_spell_out_ranges_and_lists(text, ids):
    assert mentioned(text) == ids


def test_a_range_past_the_limit_is_refused():
    assert len(mentioned("AC-1..1000")) == 1000
    with pytest.raises(InputError, match=r"t\.py:7: the range AC-1\.\.1001 holds more than 1,000"):
        list(find_mentions("AC-1..1001", "t.py", 7))


@given(st.from_regex(r"[A-Z]{2,6}", fullmatch=True), st.integers(1, 900), st.integers(1, 50))
def test_a_range_holds_every_id_between_its_ends(prefix, low, more):
    keys = [key_of(name) for name in mentioned(f"see {prefix}-{low:03}..{low + more:03} here")]
    assert keys == [(prefix.lower(), number) for number in range(low, low + more + 1)]
