"""Each format against its gold file. UPDATE_GOLD=1 writes them anew: read the diff."""

import os
import re
from pathlib import Path

import pytest
from sample_result import sample

from specgate_analyzers.core.findings import Finding

GOLD = Path(__file__).with_name("gold")
FORMATS = (
    "terminal.txt",
    "validation.md",
    "report.json",
    "report.html",
    "report.sarif",
    "annotations.txt",
    "summary.md",
    "report.comment",
)


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_matches_its_gold_file(published, monkeypatch, name):
    # The recipe of a fingerprint has tests of its own.
    monkeypatch.setattr(Finding, "fingerprint", "0123456789abcdef")
    text = published(sample())[name]
    text = re.sub(r"(?s)<(style|script)>.*?</\1>", r"<\1></\1>", text)
    if os.environ.get("UPDATE_GOLD"):
        (GOLD / name).write_text(text, "utf-8")
    assert text == (GOLD / name).read_text("utf-8")
