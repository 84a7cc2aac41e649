"""Limits as people write them in a trigger."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from specgate_analyzers.language.vocabulary import language_named
from specgate_analyzers.promises.limits import read_limits

ABOVE, FROM, BELOW, UP_TO = (1, False), (1, True), (-1, False), (-1, True)


@pytest.mark.parametrize(
    ("trigger", "limits"),
    [
        ("a cart holds more than 1,000 items", [(1000, *ABOVE)]),
        ("the total exceeds the limit of $49.50", [(49.5, *ABOVE)]),
        ("a file is over 10MB", [(10, *ABOVE)]),
        ("`count > 7`", [(7, *ABOVE)]),
        ("there are more open seats than twelve", [(12, *ABOVE)]),
        ("the age is greater than or equal to 18", [(18, *FROM)]),
        ("a guest stays 7 nights or more", [(7, *FROM)]),
        ("the score reaches 100", [(100, *FROM)]),
        ("it is not under 3", [(3, *FROM)]),
        ("a name is shorter than `3` letters", [(3, *BELOW)]),
        ("it is below -5 degrees", [(-5, *BELOW)]),
        ("no more than six dine", [(6, *UP_TO)]),
        ("the amount is zero or negative", [(0, *UP_TO)]),
        ("it comes back within 14 days", [(14, *UP_TO)]),
        ("the mark is between 1 and 6", [(1, *FROM), (6, *UP_TO)]),
        ("the mark is outside 1 to 6", [(1, *BELOW), (6, *ABOVE)]),
        ("the mark is not between 1 and 6", [(1, *BELOW), (6, *ABOVE)]),
        ("it has exactly 8 digits", [(8, 0, True)]),
        ("the pin is wrong three times", [(3, 0, True)]),
        ("it fails more than 3 times", [(3, *ABOVE)]),
        ("3 guests order 2 pizzas", []),
        ("more than twenty-five come", [(25, *ABOVE)]),
        ("more than two hundred come", [(200, *ABOVE)]),
        ("the version is above 1.2.3", []),
        ("the state goes open -> 2", []),
        ("a thunder 5 is stopped", []),
    ],
)
def test_limits(trigger, limits):
    assert [
        (x.number, x.direction, x.inclusive)
        for x in read_limits(trigger, language_named("english"))
    ] == limits


@given(
    st.lists(
        st.sampled_from(
            ["more", "than", "or", "not", "1_000", "2.5", "six", "`", "between", "and", "<", "٣"]
        )
    )
)
def test_any_words_give_limits_that_stand_in_them(words):
    trigger = " ".join(words)
    assert all(
        limit.number in (1000, 2.5, 6, 3)
        for limit in read_limits(trigger, language_named("english"))
    )
