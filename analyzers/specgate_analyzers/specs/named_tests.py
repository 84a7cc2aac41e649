"""Tests that a spec names."""

import re

_TEST = re.compile(
    r"(?<![\w./-])(?:[\w./-]{1,200}\.py(?:::\w{1,200}){1,4}"
    r"|(?:Test\w{1,200}(?:::|\.))?teste?_\w{1,200}(?<!_)(?![\w/*]|\.py))"
)
_CUE = re.compile(r"(?i)\b(?:tests?|(?:tested|verified|proved|proven|covered) (?:by|in)|see):? `?$")


def tests_named_in(text: str) -> list[str]:
    """`test_x`, `TestY::test_x` and node IDs; a file alone is no test."""
    return _TEST.findall(text) if "test_" in text or "teste_" in text or "::" in text else []


def cited_tests(sentence: str) -> list[str]:
    """Inside a criterion, `test_mode` may be a flag: it names a test only after a cue."""
    if not tests_named_in(sentence):
        return []
    return [
        found[0]
        for found in _TEST.finditer(sentence)
        if "::" in found[0] or _CUE.search(sentence[max(0, found.start() - 20) : found.start()])
    ]
