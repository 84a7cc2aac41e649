"""What the cache takes for a change to a Python file."""

import ast
import inspect
import random
import textwrap

import pytest

from pytest_specgate.sensor.cache.outlines import compare

MODULE = """
import math

RATE = 3

class Oven(Base):
    def heat(self, degrees):
        return degrees * RATE

def bake(minutes, fan=False):
    return math.ceil(minutes)

def test_bake():
    assert bake(1) == 1
"""


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("RATE = 3", "RATE = (\n    3  # a minute\n)", set()),
        ("degrees * RATE", "degrees + RATE", {"def:m.py::heat"}),
        ("bake(1) == 1", "bake(1) == True", {"def:m.py::test_bake"}),
        ("def bake", "def _warm(x):\n    pass\ndef bake", {"def:m.py::_warm"}),
        ("def bake", "def test_more():\n    pass\ndef bake", {"def:m.py::test_more"}),
        ("RATE = 3", "RATE = 3.0", {"top:m.py"}),
        ("RATE = 3", "RATE = 3  # pragma: no mutate", {"top:m.py"}),
        ("fan=False", "fan=True", {"top:m.py", "def:m.py::bake"}),
        ("return math", "yield math", {"top:m.py", "def:m.py::bake"}),
        ("def bake", "def warm():\n    pass\ndef bake", {"top:m.py", "def:m.py::warm"}),
        ("    def heat", "    def _hook(s): ...\n    def heat", {"top:m.py", "def:m.py::_hook"}),
        ("RATE = 3", "RATE = = 3", {"top:m.py"}),
    ],
)
def test_an_edit_outdates_the_parts_that_it_can_change(old, new, changed):
    edit = compare("m.py", MODULE, MODULE.replace(old, new), holds_tests=True)
    assert {record for record in edit.changed if record.startswith(("top:", "def:"))} == changed


@pytest.mark.parametrize("seed", range(3))
def test_comments_change_nothing_and_each_statement_is_found_again(seed):
    chance, old = random.Random(seed), ast.unparse(ast.parse(inspect.getsource(textwrap)))
    before = [node for node in ast.walk(ast.parse(old)) if isinstance(node, ast.stmt)]
    lines = old.splitlines()
    for line in sorted(chance.sample(sorted({n.lineno for n in before}), 30), reverse=True):
        lines.insert(line - 1, chance.choice(["", "# a remark"]))
    new = "\n".join(lines)
    after = [node for node in ast.walk(ast.parse(new)) if isinstance(node, ast.stmt)]
    edit = compare("m.py", old, new, holds_tests=False)
    assert not edit.changed
    assert all(edit.moved[a.lineno] == {b.lineno} for a, b in zip(before, after, strict=True))
