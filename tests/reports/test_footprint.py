"""What some tests rest on. Too much costs a merge conflict, and too little a false "up to date"."""

import pytest

from specgate_analyzers.python.footprint import Footprints
from specgate_analyzers.python.sources import SourceTree

PROJECT = {
    "shop/__init__.py": "",
    "shop/cart.py": "from shop import prices\n\ndef total():\n    return prices.NET",
    "shop/prices.py": "NET = 5\nGROSS = 6",
    "shop/mail.py": "def send():\n    return 'mail.html'",
    "shop/pages/cart.html": '{% extends "frame.html" %}',
    "shop/pages/frame.html": "",
    "shop/pages/mail.html": "",
    "shop/schema/001.sql": "",
    "tests/__snapshots__/test_cart.ambr": "",
    "tests/other/conftest.py": "",
    "tool.py": "",
    "specs/schema/spec.md": "",
    "prompts/greeting.md": "",
}
ALL_CODE = "__init__.py cart.py mail.py prices.py tool.py"


def found(project, test, ran, faults=""):
    project.write({**PROJECT, "tests/test_cart.py": test, "faults.toml": faults})
    footprint = Footprints(SourceTree(project.root)).of(
        ["tests/test_cart.py"], ran, ["faults.toml"]
    )
    files = {file.rpartition("/")[2] for file in footprint.whole | footprint.data}
    assert files >= {"test_cart.py", "test_cart.ambr"}
    files -= {"test_cart.py", "test_cart.ambr"}
    return " ".join(sorted(files)), [text for _, text in footprint.excerpts]


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("", "cart.py"),
        ("render('cart.html')", "cart.html cart.py frame.html"),
        ("render(f'{name}.html')", "cart.html cart.py frame.html mail.html"),
        ("migrate(HERE / 'schema')", "001.sql cart.py"),
        ("read(f'prompts/{name}.md')", "cart.py greeting.md"),
        ("load('tool.py')", "cart.py tool.py"),
        ("import subprocess", "__init__.py cart.py mail.html mail.py prices.py tool.py"),
    ],
)
def test_files_count_by_what_ran_and_by_what_strings_name(project, line, files):
    assert found(project, f"from shop import cart\n{line}", ["shop/cart.py"])[0] == files


def test_of_a_module_that_is_merely_imported_only_names_in_use_count(project):
    assert found(project, "from shop import cart", ["shop/cart.py"])[1] == ["NET = 5\n"]


def test_the_files_that_written_faults_edit_count(project):
    faults = 'edits = [{ file = "shop/schema/001.sql" }, { file = "shop/prices.py" }]'
    assert found(project, "", ["shop/cart.py"], faults)[0] == "001.sql cart.py prices.py"


@pytest.mark.parametrize(
    ("test", "files"),
    [
        ("from shop import cart", "__init__.py cart.py prices.py"),
        ("from shop import cart\nimportlib.import_module(name)", ALL_CODE),
        ("def test_by_a_plugin(client): ...", ALL_CODE),
    ],
)
def test_without_the_sensor_all_that_may_be_imported_counts(project, test, files):
    assert found(project, test, None)[0].replace(" mail.html", "") == files
