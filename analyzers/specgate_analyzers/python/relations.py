"""What an assertion can say of a value, whichever way it is written."""

from typing import Literal

Relation = Literal[
    "equals",  # ==, is, approx, a snapshot; a mock's arguments, as a mapping by keyword or position
    "differs",  # !=, is not
    "contains",  # the expected value is in the subject: a substring or an element
    "lacks",  # not in
    "has-key",  # a key or attribute is present, whatever it holds
    "starts",
    "ends",
    "matches",  # a regular expression is found, as with `raises(match=...)`
    "one-of",  # the subject is in the expected sequence
    "at-least",
    "at-most",
    "above",
    "below",
    "truthy",
    "falsy",
    "type",  # isinstance; expected is a class, or a sequence of them
    "raises",  # or warns; expected is a class, or a sequence of them
    "called",
    "call-count",  # expected is the exact count
]
