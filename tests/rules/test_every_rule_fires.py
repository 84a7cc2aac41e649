"""Every rule fires in a real run of the gate.

A rule brings its example as `examples/<rule>.toml`. All keys are optional:

    criteria   list items under "Acceptance Criteria" in the spec of a feature named as the rule
    code       a module, which the tests know as `shop`
    tests      a test module; `pytest` is imported
    faults     the feature's faults.toml
    settings   lines for `[tool.pytest-specgate]`
    [files]    any other file, by its path
    [before]   the same keys, for what was different at the merge base
    project    examples with the same word here share one project and one run; by default all do
    shown_by   instead of all this, the test file that makes it fire, where files are not enough

A shallow rule needs no file: its class in fixtures/shallow/test_shallow.py is its example.
"""

import sys
from functools import cache
from pathlib import Path

import pytest

from harness import FIXTURES, REPOSITORY, Project
from specgate_analyzers.core.rules import rule_names

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

EXAMPLES = {
    path.stem: tomllib.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("examples").glob("*.toml"))
}
SHALLOW_TESTS = (FIXTURES / "shallow" / "test_shallow.py").read_text("utf-8")


def files_of(rule, example):
    module, folder = rule.replace("-", "_"), f".specs/features/{rule}"
    heads = {
        "criteria": (f"{folder}/spec.md", "## Acceptance Criteria\n\n"),
        "faults": (f"{folder}/faults.toml", "format = 1\n"),
        "code": (f"shop_{module}.py", ""),
        "tests": (f"tests/{module}/test_{module}.py", "import pytest\n"),
    }
    files = {path: head + example[key] for key, (path, head) in heads.items() if key in example}
    if "code" in example and "tests" in example:
        path = heads["tests"][0]
        files[path] = f"import shop_{module} as shop\n{files[path]}"
    return files | example.get("files", {})


def write_examples(project, examples):
    # A table of an array, such as a waiver, must come after the plain settings.
    settings = sorted((each.get("settings", "") for each in examples.values()), reverse=True)
    head = '[tool.pytest.ini_options]\npythonpath = ["."]\n'
    if any(settings):
        head += "[tool.pytest-specgate]\n"
    project.write({"pyproject.toml": head + "\n".join(settings)})
    for rule, example in examples.items():
        project.write(files_of(rule, example))


@pytest.fixture(scope="module")
def run_of(tmp_path_factory):
    @cache
    def run(name):
        examples = {rule: each for rule, each in EXAMPLES.items() if each.get("project") == name}
        project = Project(tmp_path_factory.mktemp("rules") / "project")
        write_examples(project, {r: each | each.get("before", {}) for r, each in examples.items()})
        project.commit_as_main()
        write_examples(project, examples)
        return project.gate("--spec-coverage", "--spec-base=main")

    return run


@pytest.mark.parametrize("rule", EXAMPLES)
def test_a_rule_fires_on_its_example(run_of, rule):
    if test_file := EXAMPLES[rule].get("shown_by"):
        assert f'"{rule}"' in (REPOSITORY / test_file).read_text("utf-8")
        return
    run = run_of(EXAMPLES[rule].get("project"))
    own_files = {*files_of(rule, EXAMPLES[rule]), "pyproject.toml"}
    fired_in = {finding["file"] for finding in run.findings(rule)}
    assert fired_in & own_files, f"{rule} did not fire on its example:\n{run.output}"


@pytest.mark.parametrize("rule", rule_names())
def test_a_rule_has_an_example(rule):
    has_class = f"class Test{rule.title().replace('-', '')}:" in SHALLOW_TESTS
    advice = f"write tests/rules/examples/{rule}.toml; the top of {Path(__file__).name} says how"
    assert rule in EXAMPLES or has_class, advice
