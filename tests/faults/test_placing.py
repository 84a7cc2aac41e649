"""A written fault follows its code, or says what changed."""

import ast
import random
import subprocess
import sys
from textwrap import dedent

import pytest

from specgate_analyzers.core.places import Place
from specgate_analyzers.faults.model import Fault, TextEdit
from specgate_analyzers.faults.placing import Placer
from specgate_analyzers.faults.quoting import promises_quoted
from specgate_analyzers.mutants.patches import patch_for, spliced
from specgate_analyzers.promises.model import Promise
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion, Feature

CRITERION = Criterion("shop", "S-1", "acceptance", "spec.md", 1, "it SHALL save the order")
FEATURE = Feature("shop", "spec.md", "plain", (CRITERION,))


def place(root, files, *edits, breaks="save the order"):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    tree = SourceTree(root)
    fault = Fault("f", "shop:S-1", breaks, "why", tuple(TextEdit(*e) for e in edits), Place("f", 1))
    placed = Placer(tree, [FEATURE]).place(fault)
    return placed, placed.mutant and spliced(tree, placed.mutant.splices)


def meaning(code):
    return ast.dump(ast.parse(code))


FOLLOWED = {
    "other quotes": ('x = f("a", b)', "f('a', b)", "f('c', b)", "x = f('c', b)"),
    "half a string": ('x = ("is ready", 2)', "ready', 2", "ready', 3", "x = ('is ready', 3)"),
    "wrapped call": ("f(\n    a,\n    b,\n)\ng()", "f(a, b)", "pass", "pass\ng()"),
    "joined call": ("f(a, b=2)", "    b=2,\n", "", "f(a)"),
    "added parentheses": ("x = (\n    a\n    and b\n)", "x = a and b", "x = a", "x = a"),
    "part of them": ("x = (\n    a\n    and b\n    or c\n)", "x = a and b", "x = b", "x = b or c"),
    "dropped parentheses": ("if a > 1:\n    f()", "if (a > 1):", "if (a > 2):", "if a > 2: f()"),
    "a parenthesis before": (
        "f(\n    a\n)\nx = (\n    b > 0\n)",
        "x = b > 0",
        "x = c > 0",
        "f(a)\nx = c > 0",
    ),
    "told by its comment": (
        "f('a')\n" + "g()\n" * 9 + "# late\nf('a')",
        '# late\nf("a")',
        "pass",
        "f('a')\n" + "g()\n" * 9 + "pass",
    ),
    "a new comment": ("a()  # first\n# then\nb()", "a()\nb()", "b()\na()", "b()\na()"),
    "a lost comment": ("x = 1", "x = 1  # one", "x = 2  # one", "x = 2"),
    "a comment that quotes it": ("# x = 1 is right\nx = 1", "x = 1", "x = 2", "x = 2"),
    "a longer number beside it": ("a = 40\nb = 4", "= 4", "= 5", "a = 40\nb = 5"),
    "other line ends": ("a()\r\nb()\r\n", "a()\nb()", "b()\nc()", "b()\nc()"),
    "a deeper indent": (
        "class A:\n    def f(s):\n        if s:\n            return 1\n        return 2",
        "    if s:\n        return 1",
        "    if s:\n        s.x = 0\n        return 1",
        "class A:\n  def f(s):\n    if s:\n      s.x = 0\n      return 1\n    return 2",
    ),
    "an unknown indent": (
        "class A:\n    def f(s):\n        s.save()\n        return s",
        "s.save()",
        "if s.big:\n        s.save()",
        "class A:\n  def f(s):\n    if s.big:\n      s.save()\n    return s",
    ),
}


@pytest.mark.parametrize("code, old, new, expected", FOLLOWED.values(), ids=FOLLOWED)
def test_a_fault_follows_reformatted_code(tmp_path, code, old, new, expected):
    placed, texts = place(tmp_path, {"shop.py": code}, ("shop.py", old, new))
    assert placed.stale == ""
    assert meaning(texts["shop.py"]) == meaning(expected)


STALE = {
    "another number": ("if n > 40: f()", "n > 4", "n > 5", "the nearest is `if n > 40: f()`"),
    "a longer name": ("x = total_net", "x = total", "x = None", "is not in shop.py"),
    "a new argument": ("db.save(now=1)", "db.save()", "None", "the nearest is `db.save(now=1)`"),
    "commented out": ("# db.save()\nf()", "db.save()", "pass", "is not in shop.py"),
    "now twice": ("save()\nsave()", "save()", "pass", "2 times in shop.py, on lines 1, 2"),
    "no compiling": ("x = 1", "x = 1", "x = = 2", "does not compile"),
    "no change": ("x = f(1)", "f(1)", "f( 1 )  # one", "changes nothing"),
}


@pytest.mark.parametrize("code, old, new, says", STALE.values(), ids=STALE)
def test_a_stale_fault_says_what_changed(tmp_path, code, old, new, says):
    placed, _ = place(tmp_path, {"shop.py": code}, ("shop.py", old, new))
    assert placed.mutant is None
    assert says in placed.stale


def test_a_fault_is_stale_once_its_words_have_left_the_criterion(tmp_path):
    placed, _ = place(tmp_path, {"a.py": "x = 1"}, ("a.py", "1", "2"), breaks="mail the order")
    assert placed.stale == 'the words "mail the order" are not in S-1'


SAVE = "def save(db):\n    db.commit(1)\n"
EDIT = ("shop.py", "db.commit(1)", "pass")


@pytest.mark.parametrize(
    "left",
    [{}, {"shop.py": "LIMIT = 3\n"}, {"shop.py": "from store import save\ndb.commit(2)\n"}],
    ids=["renamed", "moved", "moved, beside a look-alike"],
)
def test_a_fault_follows_its_code_to_another_file(tmp_path, left):
    placed, texts = place(tmp_path, {**left, "store.py": SAVE, "tests/test_a.py": SAVE}, EDIT)
    assert (placed.moved, texts) == (True, {"store.py": "def save(db):\n    pass\n"})


@pytest.mark.parametrize(
    "files",
    [{"shop.py": SAVE.replace("1", "2"), "store.py": SAVE}, {"one.py": SAVE, "two.py": SAVE}],
    ids=["changed in place", "two candidates"],
)
def test_a_fault_is_not_moved_to_a_look_alike(tmp_path, files):
    assert place(tmp_path, files, EDIT)[0].mutant is None


def test_several_edits_make_one_patch_that_git_applies(tmp_path):
    files = {"shop.py": "a = 1\n" + "pass\n" * 9 + "b = 2", "page.html": "<p>{{ total }}</p>\r\n"}
    edits = [("shop.py", "b = 2", "b = 3"), ("page.html", "{{total}}", ""), ("shop.py", "1", "0")]
    placed, texts = place(tmp_path, files, *edits)
    patch = patch_for(SourceTree(tmp_path), placed.mutant)
    subprocess.run(["git", "apply"], cwd=tmp_path, input=patch.encode(), check=True)
    assert {name: (tmp_path / name).read_bytes().decode() for name in files} == texts
    assert texts["page.html"] == "<p></p>\r\n"


PROGRAM = dedent("""\
    def settle(basket, customer, vouchers = ()):
      total = sum(item.price*item.count for item in basket if item.kind != 'gift')
      if customer.is_member and total > 5000 and not (customer.blocked or customer.owes):
        total = total - discount_for(customer, total, rounding='down', reason="loyal")
      for voucher in sorted(vouchers, key=lambda each: (each.expires, each.cents))[:3]:
        total = max(0, total - voucher.cents)  # never below nothing
      customer.ledger.append({'total': total, 'items': len(basket), 'state': 'open'})
      return ('settled', total) if total >= 100 else ('waived', None)
    """)


@pytest.mark.parametrize("width", [30, 55, 120])
def test_any_edit_means_the_same_after_a_formatter(tmp_path, width):
    command = [sys.executable, "-m", "ruff", "format", "--isolated", f"--line-length={width}", "-"]
    formatted = subprocess.run(command, input=PROGRAM, text=True, capture_output=True).stdout
    lines, chance = PROGRAM.splitlines(), random.Random(width)
    nodes = [n for n in ast.walk(ast.parse(PROGRAM)) if isinstance(n, ast.expr)]
    nodes = [n for n in nodes if not isinstance(getattr(n, "ctx", None), ast.Store)]
    for node in chance.sample([n for n in nodes if not isinstance(n, ast.GeneratorExp)], 40):
        old = lines[node.lineno - 1]
        new = old[: node.col_offset] + "other" + old[node.end_col_offset :]
        placed, texts = place(tmp_path, {"shop.py": formatted}, ("shop.py", old, new))
        assert placed.stale == "", new
        assert meaning(texts["shop.py"]) == meaning(PROGRAM.replace(old, new))


@pytest.mark.parametrize(
    "breaks, quoted",
    [
        ("Save the order", (0,)),
        ("the order", (0,)),
        ("mail the order to the buyer.", (1,)),
        ("WHEN paid THEN it SHALL save the order and mail the order to the buyer", (0, 1)),
        ("it SHALL save the order and mail", (0,)),
        ("WHEN paid", ()),
    ],
)
def test_which_promises_a_fault_quotes(breaks, quoted):
    promises = [Promise("it SHALL save the order"), Promise("mail the order to the buyer")]
    assert promises_quoted(promises, breaks) == quoted
