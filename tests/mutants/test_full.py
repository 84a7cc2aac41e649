"""The full tier's mutants: where they are, that they compile, and their IDs."""

import sys
import types

import pytest

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.mutants import mutmut_adapter, operators
from specgate_analyzers.mutants.choice import files_in_scope, full_mutants
from specgate_analyzers.mutants.model import Survey
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

AWKWARD = '''\
import re
from dataclasses import dataclass

PATTERN = re.compile(r"a\\d" "b", flags=re.I | re.M)

@dataclass(frozen=True)
class Größe:
    breite: int = 3 * 2  # ü

    @property
    def wide(self): return(self.breite)>-1and"é"in"café"

def outer(items, step=1, *rest, **named):
    total = (seen := 0)
    def inner():
        nonlocal total, seen
        total += 0x10.real
        return[x**-2 for x in items if not(x)or x is not None and step]
    for item in items:
        try:
            if (size := len(item)) > 2: continue
        except KeyError:
            break
    print(f"{total + 1:>{step + 1}} {'a' if step else 'b'} {named['x']!r}" f"""
        {max(step,
             2)}""", *rest, end="")
    return lambda: (yield), sum(x for x in items), \\
        1e999, 2j, b"raw"

def route(message):
    match message:
        case {"a": -1, "b": 1 + 2j} | [True, None] if message:
            return 1
        case "x":
            return 2
        case _:
            return 3

async def pull(source):
    async with source as each:
        await each.close()
    del source.cache[1:-1]

for name in ("a", "b"):
    if name == "a":
        break
'''


def mutate(tmp_path, text, changed=None, **settings):
    (tmp_path / "code.py").write_bytes(text.encode())
    lines = None if changed is None else {"code.py": frozenset(changed)}
    return full_mutants(SourceTree(tmp_path), "code.py", Settings(**settings), lines)


def outcomes(tmp_path, text, **settings):
    return [each.apply(text) for each in mutate(tmp_path, text, **settings)]


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_mutant_compiles_differs_and_keeps_line_ends(tmp_path, newline):
    text = AWKWARD.replace("\n", newline)
    mutants = mutate(tmp_path, text)
    changed = [each.apply(text) for each in mutants]
    assert len({each.id for each in mutants}) == len({text, *changed}) - 1 == len(mutants) > 100
    for each in changed:
        compile(each, "code.py", "exec")
        assert not {"\r", "\n"}.intersection(each.replace(newline, ""))


@pytest.mark.parametrize(
    ("code", "wrong"),
    [
        ("if a: b = c", "if False: b = c"),
        ("x = a  <  b", "x = a  <=  b"),
        ("x = a < b < c", "x = a < b <= c"),
        ("x = a or b or c", "x = a and b or c"),
        ("x = not a", "x = a"),
        ("x = [a for a in b if c]", "x = [a for a in b if True]"),
        ("def f(a=2): pass", "def f(a=3): pass"),
        ("@cap(9)\ndef f(): pass", "@cap(10)\ndef f(): pass"),
        ("class C:\n  on: bool = True", "class C:\n  on: bool = False"),
        ("x = f'a{b}'", "x = f'XXa{b}XX'"),
        ("def f(): return a", "def f(): return None"),
        ("if a: raise E", "if a: pass"),
        ("a.save()  # now", "pass  # now"),
        ("a.b = c", "pass"),
        ("def f(a):\n  a = a.strip()", "def f(a):\n  pass"),
    ],
)
def test_our_operators(tmp_path, code, wrong):
    assert wrong in outcomes(tmp_path, code, operators="specgate")


@pytest.mark.parametrize(
    "code",
    [
        '"""Pays 3."""',
        "def f(a: Literal[1]) -> Literal['x']:\n  'Doc.'",
        "log = logging.getLogger('x')\nlog.info('a %d', b + 1)",
        "def f(self):\n  if self.loud > 1:\n    self._logger.debug('a')",
        "a = 1  # pragma: no mutate",
        "a = f(\n  1,\n)  # pragma: no cover, no mutate",
        "def f():  # pragma: no mutate block\n  return 1",
        "# pragma: no mutate start\na = 1\nb = 2\n# pragma: no mutate end",
        "__all__ = ['a']\nT = TypeVar('T')\nMode = Literal['r', 'w']",
        "if TYPE_CHECKING:\n  a = 1",
    ],
)
def test_what_gets_no_mutant(tmp_path, code):
    assert outcomes(tmp_path, code) == []


@pytest.mark.parametrize(
    "code", ["a = '# pragma: no mutate'", "a = math.log(2)", "parser.error('a')", "catalog.info(1)"]
)
def test_lookalikes_get_mutants(tmp_path, code):
    assert outcomes(tmp_path, code, operators="specgate")


def test_ids_outlive_moves_and_line_ends(tmp_path):
    code = "def f(a):\n    a += 1\n    a += 1\n    return g(a,\n      2)\n"
    moved = "import os\n\n\n" + code.replace("(a):", "(a):\n    # Twice.").replace("\n", "\r\n")
    assert [m.id for m in mutate(tmp_path, code)] == [m.id for m in mutate(tmp_path, moved)]


def test_all_is_both_catalogues_without_duplicates(tmp_path):
    ours, theirs, both = (
        outcomes(tmp_path, "x = f(a > 1, 'b')", operators=name)
        for name in ("specgate", "mutmut", "all")
    )
    assert "x = f(a > 1, 'B')" in set(theirs) - set(ours)
    assert "x = f(a >= 1, 'b')" in set(theirs) & set(ours)
    assert sorted(both) == sorted({*ours, *theirs})


def test_with_a_base_only_changed_code_is_mutated(tmp_path):
    code = "a = 1\nb = [\n  2,\n  3,\n]\n"
    assert outcomes(tmp_path, code, changed=[4], operators="specgate") == [code.replace("3", "4")]
    assert outcomes(tmp_path, code, changed=[]) == []


def test_a_mutant_knows_its_statement(tmp_path):
    code = "@cap(1)\ndef f(\n  a=2,\n):\n  return g(\n    3)\n"
    numbers = [m for m in mutate(tmp_path, code) if m.operator == "number"]
    assert [(m.line, m.statement) for m in numbers] == [(1, (1, 4)), (3, (1, 4)), (6, (5, 6))]


@pytest.mark.parametrize(("operator", "links"), [(" or ", 40), (" + ", 300)])
def test_each_link_of_a_long_chain_gets_its_mutant(tmp_path, operator, links):
    code = "x = " + operator.join(["(a)"] * (links + 1))
    changed = outcomes(tmp_path, code, operators="specgate")
    assert [each.count(operator) for each in changed] == [links - 1] * links


@pytest.mark.skipif(sys.version_info < (3, 14), reason="needs t-strings")
@pytest.mark.parametrize("code", ["x = g(f'a{b + 1}')", "x = g(f'a' f'{h(2)}', 3)"])
def test_a_t_string_gets_the_mutants_of_an_f_string(tmp_path, code):
    as_template = [each.replace("f'", "t'") for each in outcomes(tmp_path, code)]
    assert sorted(outcomes(tmp_path, code.replace("f'", "t'"))) == sorted(as_template)


def test_an_error_of_libcst_names_the_line(tmp_path, mutmut_table):
    def operator_broken(node):
        raise mutmut_adapter.cst.CSTLogicError

    mutmut_table.mutation_operators = [(mutmut_adapter.cst.Integer, operator_broken)]
    with pytest.raises(UnreadableSource, match=r"code\.py:2: libcst cannot read `5`"):
        mutate(tmp_path, "\nf(5)")


def test_an_operator_is_one_new_file(tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "zero.py").write_text(
        "import ast\nfrom specgate_analyzers.mutants.mutable_file import Edit\n"
        "ADVICE = {'zero': 'count'}\n"
        "def edits(source, node):\n"
        "    return [Edit(node, 'zero', '0')] if isinstance(node, ast.Constant) else []\n"
    )
    monkeypatch.setattr(operators, "__path__", [*operators.__path__, str(tmp_path / "more")])
    monkeypatch.setattr(operators, "modules_in", operators.modules_in.__wrapped__)
    assert operators.advice_for("zero") == "count"
    assert "a = 0" in outcomes(tmp_path, "a = 5", operators="specgate")


def test_a_file_that_does_not_parse_is_named(tmp_path):
    with pytest.raises(UnreadableSource, match=r"code\.py:2"):
        mutate(tmp_path, "a = 1\ndef (")


@pytest.fixture
def mutmut_table(monkeypatch):
    module = types.ModuleType("mutators")
    monkeypatch.setitem(sys.modules, "mutmut.mutation.mutators", module)
    mutmut_adapter._catalogue.cache_clear()
    yield module
    mutmut_adapter._catalogue.cache_clear()


def test_the_older_shape_of_mutmuts_table_is_read(tmp_path, mutmut_table):
    def operator_zero(node):
        yield node.with_changes(value="0")

    mutmut_table.mutation_operators = [(mutmut_adapter.cst.Integer, operator_zero)]
    assert outcomes(tmp_path, "a = 5", operators="mutmut") == ["a = 0"]


def test_an_unknown_mutmut_is_refused_with_a_way_out(tmp_path, mutmut_table):
    mutmut_table.mutation_operators = {"number": print}
    with pytest.raises(InputError, match="--spec-operators=specgate"):
        mutate(tmp_path, "a = 5")


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        ({}, ("src/a.py", "src/gen/b.py")),
        ({"source": ("./src/",)}, ("src/a.py", "src/gen/b.py", "src/idle.py")),
        ({"source": ("src2.py",)}, ("src2.py",)),
        ({"exclude": ("src/gen",)}, ("src/a.py",)),
        ({"source": (".",), "exclude": ("**/b.py", "*idle*")}, ("src/a.py", "src2.py")),
    ],
)
def test_files_in_scope(project, settings, files):
    names = ("src/a.py", "src/gen/b.py", "src/idle.py", "src2.py", "tests/helper.py")
    tree = SourceTree(project.write(dict.fromkeys(names, "")).root)
    ran = {"src/a.py": frozenset({1}), "tests/helper.py": frozenset({1})}
    survey = Survey({"test": ran}, {"src/gen/b.py": frozenset({1})})
    assert files_in_scope(tree, Settings(**settings), survey) == files


def test_a_source_without_code_is_refused(project):
    tree = SourceTree(project.write({"shop/a.py": ""}).root)
    with pytest.raises(InputError, match="Did you mean 'shop'"):
        files_in_scope(tree, Settings(source=("shpo",)), Survey())
