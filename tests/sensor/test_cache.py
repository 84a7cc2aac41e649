"""A cached verdict must never outlive anything that could overturn it, nor be lost for less."""

import random
import re
import shutil

import pytest

from harness import Project
from sensing import FULL, statuses

GATE = ("--spec-coverage", "--spec-workers=1", "--spec-no-write")
# Each criterion has a test that sits on its limit only while one of its inputs holds 13.
INPUTS = {
    "plugin": "from_plugin",
    "conftest": "from_conftest",
    "helper": "helper.count()",
    "constant": "helper.COUNT",
    "by_path": 'runpy.run_path("tests/rows/one.py")["COUNT"]',
    "data": 'int(Path("tests/form.validation.md").read_text())',
    "listing": 'int(max(os.listdir(os.environ["OUTSIDE"] + "/counts")))',
    "existence": '50 if Path("tests/large.txt").exists() else 13',
    "outside_module": "library.COUNT",
    "variable": 'int(os.environ.get("RUNNER_COUNT", 13))',
    "copied_variable": 'int(dict(os.environ).get("CI_COUNT", 13))',
    "python_child": 'int(subprocess.check_output([sys.executable, "-c", READ, "tests/child.txt"]))',
    "other_child": 'int(subprocess.check_output(["cat", os.environ["OUTSIDE"] + "/count.txt"]))',
}
CRITERION = "1. **L-{n}** WHEN a crate holds more than 12 jars THEN packing SHALL raise `TooFull`\n"
FUNCTION = """
def pack_{name}(jars):
    if jars > 12:
        raise TooFull(jars)
    return jars
"""
TEST = """
import os, runpy, subprocess, sys
from pathlib import Path

import pytest

import crates
{imports}
READ = "import sys; print(open(sys.argv[1]).read())"

@pytest.mark.spec("L-{n}")
def test_limit({fixture}):
    assert crates.pack_{name}(12) == 12
    with pytest.raises(crates.TooFull):
        crates.pack_{name}({count})
"""


def crates(project, names):
    fixture = "import pytest\n\n@pytest.fixture\ndef {}():\n    return 13\n"
    files = {
        "pytest.ini": "[pytest]\npythonpath = . tests\naddopts = -p tests.sizes\n",
        ".specs/features/crates/spec.md": "# Crates\n\n## Acceptance Criteria\n\n",
        "crates.py": "class TooFull(Exception):\n    pass\n",
        "tests/sizes.py": fixture.format("from_plugin"),
        "tests/conftest.py": fixture.format("from_conftest"),
        "tests/helper.py": "COUNT = 13\n\ndef count():\n    return 13\n",
        "tests/rows/one.py": "COUNT = 13\n",
        "tests/form.validation.md": "13",
        "tests/child.txt": "13",
        "../outside/counts/13": "",
        "../outside/count.txt": "13",
        "../outside/library.py": "COUNT = 13\n",
    }
    for n, name in enumerate(names, 1):
        count = INPUTS[name]
        files[".specs/features/crates/spec.md"] += CRITERION.format(n=n)
        files["crates.py"] += FUNCTION.format(name=name)
        files[f"tests/test_{name}.py"] = TEST.format(
            n=n,
            name=name,
            count=count,
            fixture=count if count.startswith("from_") else "",
            imports="".join(f"import {m}\n" for m in ("helper", "library") if m in count),
        )
    outside = str(project.write(files).root.parent / "outside")

    def gate(*args, **env):
        return project.gate(*GATE, *args, env={"PYTHONPATH": outside, "OUTSIDE": outside, **env})

    return gate


def weak(run, names):
    return {name for n, name in enumerate(names, 1) if run.statuses[f"L-{n}"] == "weak"}


def mutants_run(run):
    found = re.findall(r"/(\d+) mutants run", run.output)
    return int(found[-1]) if found else 0


@pytest.mark.skipif(not shutil.which("cat"), reason="needs a program other than Python")
def test_each_input_of_a_test_overturns_its_kill(project):
    gate = crates(project, INPUTS)
    assert weak(gate(), INPUTS) == set()

    # No two of these edits reach the same test, so each must be noticed by itself.
    for file in ("tests/sizes.py", "tests/rows/one.py", "tests/form.validation.md"):
        project.replace(file, "13", "50")
    for file in ("tests/child.txt", "../outside/count.txt", "../outside/library.py"):
        project.replace(file, "13", "50")
    project.replace("tests/helper.py", "return 13", "return 50")
    project.write({"../outside/counts/50": "", "tests/large.txt": ""})
    run = gate(RUNNER_COUNT="50", CI_COUNT="50")
    assert weak(run, INPUTS) == INPUTS.keys() - {"conftest", "constant"}
    assert "tests that start cat are not cached" in run.output

    project.replace("tests/conftest.py", "13", "50").replace("tests/helper.py", "13", "50")
    assert weak(gate(RUNNER_COUNT="50", CI_COUNT="50"), INPUTS) == INPUTS.keys()


def test_only_what_an_edit_can_affect_runs_again(project, tmp_path):
    names = ("plugin", "helper", "data")
    gate = crates(project, names)
    cold = gate()
    assert mutants_run(cold) == len(cold.report["mutants"])

    project.write({"README.md": "# Crates\n", "notes.txt": "nobody reads this"})
    project.replace("crates.py", "class", "# Jars.\n\nclass")
    project.replace("crates.py", "(jars):", "(\n    jars,\n):")
    project.replace("tests/test_data.py", "READ =", "# A comment.\nREAD =")
    project.replace("pytest.ini", "addopts", "# A comment.\naddopts")
    warm = gate(RUNNER_NAME="another")
    assert mutants_run(warm) == 0
    assert warm.report["mutants"] == gate("--spec-no-cache").report["mutants"]

    project.replace("crates.py", "pack_data(\n    jars,\n):", "pack_data(jars):\n    _check(jars)")
    project.write({"crates.py": project.read("crates.py") + "\ndef _check(jars):\n    int(jars)\n"})
    run = gate()
    assert 0 < mutants_run(run) == sum("crates:L-3" in m["criteria"] for m in run.report["mutants"])

    moved = Project(tmp_path / "elsewhere")
    shutil.copytree(project.root, moved.root, dirs_exist_ok=True, ignore=lambda *_: ["__pycache__"])
    outside = str(tmp_path / "outside")
    assert (
        "mutants run"
        not in moved.gate(*GATE, env={"PYTHONPATH": outside, "OUTSIDE": outside}).output
    )


# Each edit can be made and taken back. Some overturn a kill, and some change nothing.
EDITS = [
    ("tests/sizes.py", "return 13", "return 50"),
    ("tests/helper.py", "return 13", "return 50"),
    ("tests/helper.py", "COUNT = 13", "COUNT = 50"),
    ("tests/rows/one.py", "13", "50"),
    ("tests/form.validation.md", "13", "50"),
    ("tests/test_helper.py", "(12) == 12", "(3) == 3"),
    ("tests/test_data.py", "raises(crates.TooFull)", "raises(Exception)"),
    ("tests/test_plugin.py", "import crates", "import  crates  # under test\n"),
    ("crates.py", "class TooFull", "# Jars.\n\n\nclass  TooFull"),
    ("crates.py", "TooFull(Exception)", "TooFull(ValueError)"),
    ("crates.py", "pack_data(jars):\n    if", "pack_data(jars):\n    jars = min(jars, 99)\n    if"),
    ("crates.py", "pack_helper(jars):\n    if jars > 12", "pack_helper(jars):\n    if jars >= 13"),
    (".specs/features/crates/spec.md", "**L-2** WHEN a crate", "**L-2** WHEN any crate"),
]


@pytest.mark.parametrize("seed", [7])
def test_after_random_edits_a_warm_run_equals_a_cold_one(project, seed):
    gate, chance = crates(project, ("plugin", "helper", "by_path", "data")), random.Random(seed)
    gate()
    for _ in range(3):
        edits = chance.sample(EDITS, 3)
        for file, old, new in edits:
            project.replace(file, *((new, old) if new in project.read(file) else (old, new)))
        warm, cold = gate().report, gate("--spec-no-cache").report
        for part in ("verdict", "features", "findings", "mutants"):
            assert warm[part] == cold[part], (seed, edits)


def test_a_kill_rests_on_code_that_only_the_mutant_runs(project):
    code = """
        def refuse():
            raise ValueError  # pragma: no mutate

        def fee(pounds):
            if pounds > 10:
                refuse()  # pragma: no mutate
            return 2  # pragma: no mutate
    """
    test = "import fees\n\ndef test_fee():\n    assert fees.fee(10) == 2\n"
    project.write({"fees.py": code, "test_fees.py": test})
    assert "killed" in statuses(project.gate(*FULL)).values()
    project.replace("fees.py", "def refuse():", "def refuse():\n    return  # pragma: no mutate")
    assert "killed" not in statuses(project.gate(*FULL)).values()


def test_a_damaged_cache_is_dropped_and_none_is_made_unasked(project):
    gate = crates(project, ["variable"])
    first = gate("--spec-no-cache", RUNNER_COUNT="50")
    assert not (project.root / ".pytest_cache/d/specgate").exists()
    gate(RUNNER_COUNT="50")
    entries = list((project.root / ".pytest_cache/d/specgate").iterdir())
    assert any(b"survived" in entry.read_bytes() for entry in entries)
    for entry in entries:
        entry.write_bytes(entry.read_bytes().replace(b'"survived"', b'"killed"'))
    assert statuses(gate(RUNNER_COUNT="50")) == statuses(first)


def test_each_run_on_a_spent_budget_goes_further(project):
    gate = crates(project, ["plugin"])
    runs = [gate("--spec-budget=0")]
    assert (runs[0].verdict, runs[0].report["mutants"]) == ("BLOCKED", [])
    assert "budget" in runs[0].output
    while runs[-1].verdict == "BLOCKED" and len(runs) < 5:
        runs.append(gate("--spec-budget=0"))
    assert runs[-1].verdict == "PASS"


@pytest.mark.parametrize(("library", "is_reused"), [("fastapi", True), ("contracts", False)])
def test_source_that_a_library_reads_counts_unless_it_is_for_errors(project, library, is_reused):
    reader = "import inspect\n\ndef line_of(code):\n    return inspect.getsourcelines(code)\n"
    test = f"""
        import dues
        from {library}.routing import line_of

        def test_fee():
            line_of(dues.fee)
            assert dues.fee(2) == 6
    """
    project.write(
        {
            f"../outside/{library}/__init__.py": "",
            f"../outside/{library}/routing.py": reader,
            "dues.py": "def fee(n):\n    return n * 3\n",
            "test_dues.py": test,
        }
    )
    outside = {"PYTHONPATH": str(project.root.parent / "outside")}
    project.gate(*FULL, env=outside)
    project.replace("dues.py", "def fee", "# Per head.\ndef fee")
    assert (mutants_run(project.gate(*FULL, env=outside)) == 0) == is_reused
