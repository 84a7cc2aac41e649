"""Tokens, words, stems and numbers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specgate_analyzers.language.stems import content_stems, name_stems, stem
from specgate_analyzers.language.tokens import language_of, tokenize
from specgate_analyzers.language.vocabulary import language_named
from specgate_analyzers.language.words import name_parts, split_words, words_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("entries", "entry"),
        ("statuses", "status"),
        ("addresses", "address"),
        ("lateFees", "late_fee"),
        ("Retry-After", "retryAfter"),
        ("HTTPStatus", "http_status"),
    ],
)
def test_two_spellings_of_a_name_meet(one, other):
    assert name_stems(one) == name_stems(other)


def test_stop_words_count_in_names_and_not_in_prose():
    assert name_stems("valid_from") != name_stems("valid_to")
    assert content_stems("the fee of a loan") == content_stems("test_loanFees")


def test_each_language_has_its_own_endings():
    assert stem("reservações", "portuguese") == stem("reservação", "portuguese")


def test_the_three_ways_to_cut():
    assert words_of("Guest's café, P1") == ["guests", "cafe", "p1"]
    assert name_parts("TestAC01_ok") == ["Test", "AC01", "ok"]
    assert split_words("lateFee2 of 2.5") == ["late", "Fee", "2", "of", "2.5"]


@pytest.mark.parametrize(
    ("text", "language", "numbers"),
    [
        ("twelve seats", "english", [(12,)]),
        ("twenty-five, or twenty five", "english", [(25,), (25,)]),
        ("two hundred and 1.5 million", "english", [(200,), (1_500_000,)]),
        ("one two", "english", [(1,), (2,)]),
        ("`7` in 30s", "english", [(7,), (30,)]),
        ("a two-step form", "english", []),
        ("doze ou 1.500", "portuguese", [(12,), (1500, 1.5)]),
        ("zwölf Plätze", "german", [(12,)]),
    ],
)
def test_numbers(text, language, numbers):
    tokens = tokenize(text, language_named(language))
    assert [token.numbers for token in tokens if token.numbers] == numbers


def test_quotations_do_not_decide_the_language():
    assert language_of('o sistema deve exibir "the end of the list"').name == "portuguese"
    assert language_of("служба должна работать") is None


PIECES = [*"\"'`(){}[].,\n", "at", "least", "l'eau", "30s", "twenty", "two", "1,000", "é", "完成"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([" ", ""]))
def test_tokens_stand_in_order_where_they_say(pieces, joint):
    text = joint.join(pieces)
    end = 0
    for token in tokenize(text, language_named("english")):
        assert end <= token.start < token.end
        assert "".join(token.text.split()) in "".join(text[token.start : token.end].split())
        end = token.end
