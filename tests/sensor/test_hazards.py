"""Project shapes that fool mutation tools, one under fixtures/ for each."""

import os
import py_compile
import site
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from sensing import FULL, assert_fates_as_commented, files_of, statuses

POSIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
PLUGINS = {
    "asyncio-tests": ["asyncio"],
    "django-sqlite": ["django"],
    "hypothesis-tests": ["hypothesispytest"],
    "noisy-addopts": ["xdist", "pytest_cov", "rerunfailures"],
}
HAZARDS = [
    *PLUGINS,
    "changing-ids",
    "child-processes",
    "flaky-test",
    "hidden-by-caches",
    "import-time",
    "leftover-state",
    "messy-tests",
    "namespace-package",
    "order-dependent",
    "runaway",
    "shared-resource",
    "threads-at-import",
]
CHAINING_SITE = """
import os, sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

sys.site_runs = getattr(sys, "site_runs", 0) + 1
others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if spec := PathFinder.find_spec("sitecustomize", others):
    spec.loader.exec_module(module_from_spec(spec))
"""


@pytest.mark.parametrize("hazard", HAZARDS)
def test_every_fate_is_true_and_the_tree_is_untouched(project, tmp_path, hazard):
    before = files_of(project.copy_fixture(hazard))
    run = project.gate(*FULL, plugins=PLUGINS.get(hazard, ()), env={"OUTSIDE": str(tmp_path)})
    assert_fates_as_commented(project, run)
    assert files_of(project) == before


@pytest.mark.parametrize("hazard", ["leftover-state", "stale-bytecode"])
def test_spawning_gives_the_fates_that_forking_does(project, hazard):
    forked = project.copy_fixture(hazard).gate(*FULL)
    project.write({"pyproject.toml": '[tool.pytest-specgate]\nstart_method = "spawn"\n'})
    assert statuses(project.gate(*FULL)) == statuses(forked)


def test_a_conftest_that_imports_the_project_leaves_every_fate_true(project):
    project.write(
        {
            "tides.py": """
                import re
                def _table(hours):
                    return {"high": hours[1]}  # killed
                TABLE = _table([6, 12])
                TIME = re.compile("[0-9]{2}")  # killed
                SOURCE = str("almanac")  # survived
            """,
            "conftest.py": "import tides\n",
            "test_tides.py": """
                import tides
                def test_high_water(capsys, monkeypatch, tmp_path):
                    assert tides.TABLE == {"high": 12}
                    assert tides.TIME.fullmatch("12")
            """,
        }
    )
    assert_fates_as_commented(project, project.gate(*FULL))


def test_an_import_error_kills_only_where_the_importer_lets_it_through(project):
    project.write(
        {
            "tides.py": """
                _HOURS = [6, 12]
                _GAP = 12 // (3 - 2) + 12 // (5 - 4)
                _LAST = _HOURS[1]
                _FIRST = _HOURS[0 + 1]
            """,
            "test_tides.py": """
                from contextlib import suppress

                with suppress(IndexError):
                    import tides

                def test_nothing(): ...
            """,
        }
    )
    mutants = project.gate(*FULL, "--spec-workers=1").report["mutants"]
    assert [mutant["line"] for mutant in mutants if mutant["status"] == "killed"] == [2, 2]


def test_a_memory_bomb_is_stopped_by_its_size(project):
    run = project.copy_fixture("memory-bomb").gate(*FULL, "--spec-workers=1")
    assert "it ran past its memory limit" in {m["reason"] for m in run.report["mutants"]}


def test_bytecode_of_the_tree_or_of_another_mutant_is_never_used(project):
    source = project.copy_fixture("stale-bytecode").root / "dials.py"
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert_fates_as_commented(project, project.gate(*FULL, "--spec-workers=1"))


@POSIX_ONLY
def test_data_is_copied_and_no_link_lets_a_write_through(project):
    root = project.copy_fixture("data-files").root
    (root / "tariffs").rename(root / "kept")
    (root / "tariffs").symlink_to(root / "kept")
    (root / ".above").symlink_to(root.parent)
    os.mkfifo(root / "pipe")
    run = project.gate(*FULL)
    (root / ".above").unlink()
    assert_fates_as_commented(project, run)
    assert project.read("kept/zones.txt") == "40\n"


def test_installed_packages_are_not_copied(project):
    project.copy_fixture("stale-bytecode").write(
        {
            ".venv/pyvenv.cfg": "",
            **{f".venv/lib/package_{number}.py": "" for number in range(2000)},
            "node_modules/left-pad/index.js": "",
            "test_copy.py": """
                import os

                def test_no_copy_has_them():
                    in_copy = "PYTEST_XDIST_WORKER" in os.environ
                    assert os.path.exists(".venv") == os.path.exists("node_modules") != in_copy
            """,
        }
    )
    assert_fates_as_commented(project, project.gate(*FULL))


def test_a_red_copy_blocks_and_names_the_test(project):
    project.copy_fixture("red-in-copy").write({"../wall-chart.txt": "10"})
    run = project.gate(*FULL)
    assert (run.verdict, set(statuses(run).values())) == ("BLOCKED", {"unmeasured"})
    assert "test_agrees_with_the_wall_chart fails on clean code" in run.output


def test_the_repository_is_copied_for_tests_that_need_it(project):
    test = "import os\n\ndef test_checkout():\n    assert os.path.exists('.git/HEAD')\n"
    project.copy_fixture("stale-bytecode").write({".git/HEAD": "", "test_checkout.py": test})
    assert_fates_as_commented(project, project.gate(*FULL, "-pno:cacheprovider", "--strict-config"))


def test_a_forced_fault_that_passes_blocks(project):
    conftest = """
        import subprocess, sys

        subprocess.run([sys.executable, "app.py"])
    """
    project.write(
        {"app.py": "LIMIT = 3\n", "conftest.py": conftest, "test_a.py": "def test_a(): ..."}
    )
    assert "the tests pass even when app.py ends the process" in project.gate(*FULL).output


def installed(project, backend, *flags):
    """The Python of a new environment that sees our packages, and has the project installed."""
    project.copy_fixture("editable-install").replace(
        "pyproject.toml", "setuptools.build_meta", backend
    )
    folder = project.root.parent / "environment"
    venv.create(folder, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths(vars={"base": folder, "platbase": folder})
    ours = "".join(f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
    Path(paths["purelib"], "ours.pth").write_text(ours)
    python = Path(paths["scripts"], Path(sys.executable).name)
    offline = ("--no-build-isolation", "--no-deps", "--no-index", "--disable-pip-version-check")
    install = project.run(python, "-m", "pip", "install", *offline, *flags, ".")
    assert install.exit == 0, install.output
    return python


@pytest.mark.parametrize("backend", ["setuptools.build_meta", "hatchling.build"])
def test_an_editable_install_is_turned_to_the_copy(project, monkeypatch, backend):
    monkeypatch.setattr(sys, "executable", str(installed(project, backend, "-e")))
    assert_fates_as_commented(project, project.gate(*FULL))


def test_an_installed_wheel_leaves_every_mutant_unmeasured(project, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(installed(project, "hatchling.build")))
    run = project.gate(*FULL)
    assert (run.verdict, set(statuses(run).values())) == ("BLOCKED", {"unmeasured"})
    assert "pip install -e" in run.output


def test_a_sitecustomize_that_runs_the_next_one_runs_once(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CHAINING_SITE)
    test = "import sys, app\n\ndef test_a():\n    assert (app.limit(), sys.site_runs) == (3, 1)\n"
    project.write({"app.py": "def limit():\n    return 3  # killed\n", "test_a.py": test})
    assert_fates_as_commented(project, project.gate(*FULL, env={"PYTHONPATH": str(tmp_path)}))
