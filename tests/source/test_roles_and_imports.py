"""Which file an import means, and what each file is to the tests."""

import pytest

from harness import Project
from specgate_analyzers.python.provenance import take_checksums
from specgate_analyzers.python.sources import SourceTree

CHECK = "def same(got, wanted):\n    assert got == wanted\n"
ROLES = {
    "test_top.py": ("test", "def test_a(): ..."),
    "conftest.py": ("support", "pytest_plugins = ['quays']"),
    "tests/data.py": ("support", "FEE = 12"),
    "ferry/tests/data.py": ("support", "FEE = 12"),
    "ferry/tests.py": ("support", "def test_a():\n    assert 1"),
    "quays.py": ("helper", "import pytest\n@pytest.fixture\ndef quay(): ..."),
    "anything.py": ("helper", f"{CHECK}def build():\n    return 1"),
    "by_hand.py": ("helper", "def same(a, b):\n    if a != b:\n        raise AssertionError(a)"),
    "ferry/passed_on.py": ("helper", CHECK),
    "ferry/__init__.py": ("project", "from .passed_on import same"),
    "ferry/app.py": (
        "project",
        "from . import (\n  guards,\n  ab_test,\n)\nimport ferry.test.marks",
    ),
    "ferry/guards.py": ("project", CHECK),
    "ferry/ab_test.py": ("project", "def pick(): ..."),
    "ferry/test/marks.py": ("project", "PASS_MARK = 50"),
    "helpers.py": ("project", "def fee(kind):\n    assert kind\n    return 12"),
    "testing.py": ("project", "def pay(till):\n    till.sum += 1\n    assert till.sum > 0"),
    "ping.py": ("project", "def test_connection():\n    return True"),
    "broken.py": ("project", "def same(:\n    assert 1"),
}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    files = {file: text for file, (_, text) in ROLES.items()}
    files |= dict.fromkeys(("ferry/json.py", "src/toll/__init__.py", "src/toll/road.py"), "")
    files |= dict.fromkeys(("north/maps.py", "south/maps.py"), "")
    return SourceTree(Project(tmp_path_factory.mktemp("roles")).write(files).root)


@pytest.mark.parametrize("file", ROLES)
def test_a_role_follows_from_content_and_imports(tree, file):
    assert tree.role(file) == ROLES[file][0]


@pytest.mark.parametrize(
    ("dotted", "importer", "file"),
    [
        ("toll.road", "test_top.py", "src/toll/road.py"),
        ("toll", "test_top.py", "src/toll/__init__.py"),
        ("road", "test_top.py", None),
        ("json", "test_top.py", None),
        (".json", "ferry/app.py", "ferry/json.py"),
        ("..", "ferry/test/marks.py", "ferry/__init__.py"),
        ("maps", "south/test_south.py", "south/maps.py"),
    ],
)
def test_an_import_means_the_nearest_file_that_it_can_reach(tree, dotted, importer, file):
    assert tree.imports.resolve(dotted, importer) == file


def test_checksums_sort_files_by_their_paths_alone(project):
    project.write({"app.py": "import ab_test", "ab_test.py": "SHARE = 1"})
    before = take_checksums(SourceTree(project.root), ())
    after = take_checksums(SourceTree(project.write({"ab_test.py": "SHARE = 2"}).root), ())
    assert (before.code == after.code, before.tests == after.tests) == (True, False)


def test_a_span_counts_characters(project):
    tree = SourceTree(project.write({"menu.py": 'dish = "crème" + "brûlée"\r\n'}).root)
    source = tree.source("menu.py")
    assert source.code(source.nodes[-1]) == '"brûlée"'
