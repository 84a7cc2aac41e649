"""A cached verdict must never outlive anything that could overturn it."""

import pytest

from sensing import FULL, statuses

# The test notices the fault only while every one of its inputs says "strict".
FILES = {
    "pytest.ini": "[pytest]\nusefixtures = from_conftest\n",
    "fees.py": """
        from policy import MODE

        def fee(pounds):
            return pounds + 2

        def mode():
            return MODE  # pragma: no mutate
    """,
    "policy.py": 'MODE = "strict"  # pragma: no mutate\n',
    "stock.py": "def crates(tins):\n    return tins // 12\n",
    "mode.txt": "strict",
    "tests/helper.py": 'MODE = "strict"\n',
    "tests/conftest.py": """
        import pytest

        @pytest.fixture
        def from_conftest():
            return "strict"
    """,
    "tests/test_fees.py": """
        import os
        from pathlib import Path

        import fees, helper, library

        def test_fee(from_conftest, pytestconfig):
            modes = {"strict", from_conftest, helper.MODE, library.MODE, fees.mode()}
            modes.add(Path("mode.txt").read_text())
            modes.add(Path(os.environ["OUTSIDE"], "mode.txt").read_text())
            modes.add(os.environ.get("MODE", "strict"))
            modes.update(pytestconfig.getini("doctest_optionflags")[1:])
            charged = fees.fee(10)
            assert len(modes) > 1 or charged == 12
    """,
    "tests/test_stock.py": """
        from stock import crates

        def test_crates():
            assert crates(25) == 2
    """,
    "../outside/library.py": 'MODE = "strict"\n',
    "../outside/mode.txt": "strict",
}


@pytest.fixture
def gate(project):
    project.write(FILES)
    outside = str(project.root.parent / "outside")

    def run(*args, **env):
        return project.gate(*FULL, *args, env={"PYTHONPATH": outside, "OUTSIDE": outside, **env})

    return run


def fates_in(run, file):
    return {mutant["status"] for mutant in run.report["mutants"] if mutant["file"] == file}


@pytest.mark.parametrize(
    "file",
    [
        "policy.py",
        "tests/helper.py",
        "tests/conftest.py",
        "mode.txt",
        "../outside/library.py",
        "../outside/mode.txt",
    ],
)
def test_an_edit_of_the_same_size_overturns_a_kill(project, gate, file):
    assert fates_in(gate(), "fees.py") == {"killed"}
    project.replace(file, "strict", "sloppy")
    assert fates_in(gate(), "fees.py") == {"survived"}


def test_so_do_the_environment_the_options_and_the_test_itself(project, gate):
    assert fates_in(gate(), "fees.py") == {"killed"}
    assert fates_in(gate(MODE="sloppy"), "fees.py") == {"survived"}
    assert fates_in(gate(), "fees.py") == {"killed"}
    assert fates_in(gate("-odoctest_optionflags=ELLIPSIS SKIP"), "fees.py") == {"survived"}
    assert fates_in(gate(), "fees.py") == {"killed"}
    project.replace("tests/test_fees.py", "> 1", "> 0")
    assert fates_in(gate(), "fees.py") == {"survived"}


def test_a_second_run_does_only_what_an_edit_can_affect(project, gate):
    first = gate()
    warm = gate("-p", "no:faulthandler", "--spec-workers=1"), gate("-p", "no:faulthandler")
    assert "mutants run" in warm[0].output
    assert "mutants run" not in warm[1].output
    assert warm[1].report["mutants"] == warm[0].report["mutants"]

    project.replace("stock.py", "tins // 12", "int(tins) // 12")
    kept = sum(mutant["file"] == "fees.py" for mutant in first.report["mutants"])
    assert f"{kept} from the cache" in gate("-p", "no:faulthandler").output


def test_a_damaged_cache_is_dropped(project, gate):
    first = gate(MODE="sloppy")
    entries = list((project.root / ".pytest_cache/d/specgate").iterdir())
    assert any(b"survived" in entry.read_bytes() for entry in entries)
    for entry in entries:
        entry.write_bytes(entry.read_bytes().replace(b'"survived"', b'"killed"'))
    assert statuses(gate(MODE="sloppy")) == statuses(first)


def test_without_the_cache_nothing_is_stored(project, gate):
    assert gate("--spec-no-cache").verdict == "PASS"
    assert not (project.root / ".pytest_cache/d/specgate").exists()


def test_a_spent_budget_blocks_and_is_not_remembered(gate):
    spent = gate("--spec-budget=0")
    assert (spent.verdict, set(statuses(spent).values())) == ("BLOCKED", {"unmeasured"})
    assert "budget" in spent.output
    assert gate("--spec-budget=600").verdict == "PASS"
