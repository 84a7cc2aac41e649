"""The static collector against `pytest --collect-only`."""

import pytest

from harness import Project
from pytest_specgate.pytest_settings import read_collection
from specgate_analyzers.core.records import NodeId, function_id
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.suite.cases import Suite
from specgate_analyzers.suite.collector import Collector
from specgate_analyzers.suite.modules import Modules

EDGE_CASES = {
    "conftest.py": 'collect_ignore = ["tests/test_ignored.py"]\ncollect_ignore_glob = ["*_old.py"]',
    "harbour/__init__.py": "",
    "harbour/cases.py": "from unittest import TestCase\nclass HarbourBase(TestCase): ...",
    "tests/bases.py": """
        class Shared:
            def test_shared(self): ...
        class TestImported:
            def test_here(self): ...
        def test_imported(): ...
    """,
    "tests/starred.py": "def test_starred(): ...\ndef _test_private(): ...",
    "tests/test_off.py": "__test__ = False\ndef test_a(): ...",
    "tests/test_ignored.py": "def test_a(): ...",
    "tests/test_too_old.py": "def test_a(): ...",
    "tests/.drafts/test_draft.py": "def test_a(): ...",
    "tests/ferry_test.py": "def test_a(): ...",
    "tests/test_shapes.py": """
        import abc, dataclasses, typing, unittest
        import pytest
        import bases
        from bases import Shared as Common, TestImported, test_imported as test_renamed
        from harbour.cases import HarbourBase
        from starred import *

        def test_plain(): ...
        def test_plain(): ...
        def testify(): ...
        def helper():
            def test_inner(): ...
        test_alias = helper
        test_value = 3
        def make():
            def made(): ...
            return made
        test_made = make()
        def test_deleted(): ...
        del test_deleted
        def flagged(): ...
        flagged.__test__ = True
        def test_unflagged(): ...
        test_unflagged.__test__ = False
        @pytest.fixture
        def test_data(): ...
        @pytest.mark.parametrize("text", ["a::b", "[c]"])
        def test_rows(text): ...
        if True:
            def test_under_if(): ...
        if False:
            def test_never(): ...
        if __name__ == "__main__":
            def test_never_either(): ...
        try:
            def test_under_try(): ...
        finally:
            pass

        class Helper:
            def test_inherited(self): ...
            def test_withdrawn(self): ...
        class TestChild(Helper, Common):
            test_withdrawn = None
            @staticmethod
            def test_static(): ...
            @classmethod
            def test_of_class(cls): ...
            @property
            def test_property(self): ...
            class TestNested:
                def test_deep(self): ...
        class TestDotted(bases.Shared): ...
        TestAlias = Helper
        class Box(typing.Generic[typing.AnyStr]):
            def test_generic(self): ...
        class TestBox(Box[str]): ...
        class Left(Helper): ...
        class Right(Helper):
            test_inherited = None
        class TestDiamond(Left, Right): ...
        class TestBuilt:
            def __init__(self): ...
            def test_never(self): ...
        class TestBuiltToo(TestBuilt): ...
        @dataclasses.dataclass
        class TestRecord:
            def test_never(self): ...
        class TestOff:
            __test__ = False
            def test_on_in_child(self): ...
        class Again(TestOff):
            __test__ = True
        class TestOffLater:
            def test_never(self): ...
        TestOffLater.__test__ = False
        class TestAbstract(abc.ABC):
            __test__ = False  # pytest 8.0 would collect it
            @abc.abstractmethod
            def build(self): ...
            def test_built(self): ...
        class TestConcrete(TestAbstract):
            __test__ = True
            def build(self): ...
        class TestNotReallyAbstract:
            @abc.abstractmethod
            def test_anyway(self): ...
        class Fares(unittest.TestCase):
            def __init__(self, name): super().__init__(name)
            def test_case(self): ...
        class Berths(HarbourBase):
            def test_berth(self): ...
        class Single(unittest.TestCase):
            def runTest(self): ...
        class PlainTestCase: ...
        class Lookalike(PlainTestCase):
            def test_never(self): ...
    """,
}
TESTS = """
    import pytest
    def test_car(): ...
    def check_van(): ...
    @pytest.mark.slow
    class TestBike:
        def test_fare(self): ...
"""
FILES = dict.fromkeys(("test_top.py", "deck/test_deck.py", "deck/low/test_low.py"), TESTS)
FILES |= {"deck/tests.py": TESTS, "quick.txt": "--ignore=deck/low\n-m\nnot slow"}


def collected_by_pytest(project):
    run = project.pytest("--collect-only", "-q", "-W", "ignore")
    assert run.exit == 0, run.output
    return sorted({function_id(line) for line in run.output.splitlines() if "::" in line})


def test_it_finds_what_pytest_collects_among_edge_cases(project):
    project.write({**EDGE_CASES, "pytest.ini": "[pytest]"})
    found = sorted(test.id for test in Collector(SourceTree(project.root)).tests())
    assert found == collected_by_pytest(project)
    assert len(found) > 25


@pytest.mark.parametrize(
    "settings",
    [
        {"tox.ini": "[pytest]\ntestpaths = d* test_top.py\nnorecursedirs = low"},
        {"pytest.ini": "", "setup.cfg": "[tool:pytest]\npython_files = tests.py"},
        {"tox.ini": "[pytest]\naddopts = -o python_functions=check -k 'deck and not (LOW or a/b)'"},
        {"tox.ini": "[pytest]\ntestpaths = deck\naddopts = deck/tests.py test_top.py::TestBike"},
        {"tox.ini": "[pytest]\naddopts = -m slow -m 'not slow' --deselect test_top.py::test_c"},
        pytest.param(
            {"pyproject.toml": '[tool.pytest.ini_options]\naddopts = ["@quick.txt"]'},
            marks=pytest.mark.skipif(pytest.version_tuple < (8, 2), reason="@file came with 8.2"),
        ),
    ],
    ids=["testpaths", "empty-ini", "keyword", "paths", "last-wins", "file-of-arguments"],
)
def test_it_leaves_out_what_the_settings_leave_out(project: Project, settings):
    project.write(FILES | settings)
    tree = SourceTree(project.root, read_collection(project.root))
    suite = Suite(Modules(tree))
    cases = [case for file in tree.python_files for case in suite.cases(file)]
    assert sorted(case.id for case in cases if not case.hidden) == collected_by_pytest(project)


def test_the_value_of_an_unknown_option_is_no_path(project):
    project.write({**FILES, "tox.ini": "[pytest]\naddopts = test_top.py --absent-plugin deck"})
    assert read_collection(project.root).addopts.paths == ("test_top.py",)


def test_a_node_id_keeps_brackets_in_its_path_and_colons_in_its_row():
    test = NodeId.parse("a[1]/test_b.py::TestC::test_d[e::f[g]]")
    assert test == ("a[1]/test_b.py", ("TestC", "test_d"), "[e::f[g]]")
    assert (test.name, test.parent) == ("test_d", "a[1]/test_b.py::TestC")
