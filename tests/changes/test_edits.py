"""Each edit of edits.txt gives the finding that it names, and no other."""

import re
from pathlib import Path

import pytest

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
