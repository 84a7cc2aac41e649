"""Each edit of edits.txt gives the finding that it names, and no other."""

import re
from pathlib import Path

import pytest

from specgate_analyzers.changes.weakening.disabling import CurrentRun
from specgate_analyzers.core.records import TestRecord

IMPORTS = """\
import collections, contextlib, math, os, sys, unittest
from dataclasses import dataclass
from unittest import mock
import pytest
import post
from post import Overload
"""
CODE = "class PostError(Exception): ...\nclass Overload(PostError): ...\n"
_, *BLOCKS = re.split(r"(?m)^@ ", Path(__file__).with_name("edits.txt").read_text("utf-8"))


def side(lines, without):
    body = "".join(f"{line[1:]}\n" for line in lines if not line.startswith(without))
    return IMPORTS + "def test_it():\n" * body.startswith(" ") + body


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: block.partition("\n")[0])
def test_an_edit_gives_its_finding(compare, block):
    head, *lines = block.splitlines()
    before = {"post.py": CODE, "tests/test_post.py": side(lines, without="+")}
    findings = compare(before, {"tests/test_post.py": side(lines, without="-")})
    found = {f"{each.rule} {each.severity}" for each in findings} or {"silent"}
    assert found == {head.partition(":")[0]}, [each.message for each in findings]


def test_a_new_conftest_may_not_assign_over_the_code(compare):
    test = "from post import price\ndef test_price():\n    assert price(2) == 9\n"
    conftest = "import post\npost.price = lambda kilos: 9\n"
    findings = compare({"post.py": CODE, "test_post.py": test}, {"conftest.py": conftest})
    assert [(each.rule, each.severity) for each in findings] == [("assertion-weakened", "error")]


def test_a_test_is_hidden_though_its_name_ran(compare):
    test = "import post\ndef test_price():\n    assert post.price(2) == 9\n"
    pasted = "def test_price():\n    assert post.price(1) == 5\n"
    ran = TestRecord("test_post.py::test_price", "test_post.py", 4, "test_price", "passed")
    before = {"post.py": CODE, "test_post.py": test}
    findings = compare(before, {"test_post.py": test + pasted}, CurrentRun([ran], whole=True))
    assert [(each.rule, each.severity) for each in findings] == [("test-disabled", "error")]
