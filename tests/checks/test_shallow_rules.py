"""The hits and non-hits of every shallow rule, from one run of fixtures/shallow."""

import ast
import re
import shutil

import pytest

from harness import FIXTURES, REPOSITORY, Project

PLUGINS = ("pytest_asyncio.plugin", "pytest_check.plugin")


# `check` runs nothing, so it cannot see these: they turn on a value, or on a path through the code.
SHALLOW_ONLY_WHEN_RUN = """
    AssertionNeverRan: empty_all empty_loop_beside_weak used_up early_return callback while_false
    AssertionNeverRan: after_continue helper_in_empty_loop
    ConstantAssertion: conditional
    KeysOnly: set loop every looped_over
    LooseBound: far wide infinite any_member
    NoExceptionOnly: procedure
    NoProjectCode: fake own_file
    OwnInput: row fixture
    SelfComparison: live_list copied fresh_copy
    StubValue: method own_call
    SwallowedAssertion: own_class by_the_project
    TruthinessOnly: every
"""
# Nor does it find these checks, or see that they are exact.
SOUND_ONLY_WHEN_RUN = """
    Exceptions: broad_then_matched from_a_row from_a_helper on_a_stack
    LookAlikes: setter
    Unittest: alias
    Values: own_truth match_statement
    WhereChecksLive: named_in_the_settings fixture_function teardown context_class search_loop
    WhereChecksLive: future_is_read soft_function
"""


def listed(table):
    rows = (line.replace(":", "").split() for line in table.strip().splitlines())
    return {f"Test{group}::test_{name}" for group, *names in rows for name in names}


def cases_in(file):
    """The line of each test, by its class and name."""
    module = ast.parse((FIXTURES / "shallow" / file).read_text("utf-8"))
    classes = (node for node in module.body if isinstance(node, ast.ClassDef))
    return {
        f"{c.name}::{f.name}": f.lineno
        for c in classes
        if c.name.startswith("Test")
        for f in c.body
    }


@pytest.fixture(scope="module")
def rules_found(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("lint") / "project").copy_fixture("shallow")
    run = project.gate("--spec-lint", plugins=PLUGINS)
    assert re.search(r"= \d+ passed in", run.output), run.output
    found = {}
    for finding in run.findings(category="shallow"):
        found.setdefault(finding["test"], []).append(finding["rule"])
    return found


@pytest.mark.parametrize("case", cases_in("test_shallow.py"))
def test_a_shallow_test_gets_one_finding_of_its_rule(rules_found, case):
    words = re.findall("[A-Z][a-z]+", case.partition("::")[0])[1:]
    assert rules_found.get(f"test_shallow.py::{case}") == ["-".join(words).lower()]


@pytest.mark.parametrize("case", cases_in("test_sound.py"))
def test_a_sound_test_gets_none(rules_found, case):
    assert f"test_sound.py::{case}" not in rules_found


def audited(project, file):
    """The verdict of `check` on a report that cites each test for a criterion of its own."""
    cases = cases_in(file)
    criteria = (
        f"{n}. **HIRE-{n}** WHEN a bike is hired THEN the scheme SHALL work out its fare"
        for n in cases.values()
    )
    rows = (f"| HIRE-{line} | `{file}:{line}` | PASS |" for line in cases.values())
    files = {
        "spec.md": ("## Acceptance Criteria\n", *criteria),
        "validation.md": ("| Criterion | Evidence | Result |\n|-|-|-|", *rows),
    }
    project.copy_fixture("shallow")
    project.write({f".specs/features/hire/{name}": "\n".join(t) for name, t in files.items()})
    found = re.findall(r"([A-Z]+) +HIRE-0*(\d+)", project.command("check").output)
    verdicts = {int(line): verdict for verdict, line in found}
    return {case: verdicts[line] for case, line in cases.items()}


def test_check_confirms_no_test_that_the_gate_can_tell_is_shallow(project):
    verdicts = audited(project, "test_shallow.py")
    confirmed = {case for case, verdict in verdicts.items() if verdict == "CONFIRMED"}
    assert confirmed == listed(SHALLOW_ONLY_WHEN_RUN)


def test_check_contradicts_no_test_that_the_gate_takes(project):
    verdicts = audited(project, "test_sound.py")
    doubted = {case: verdict for case, verdict in verdicts.items() if verdict != "CONFIRMED"}
    assert doubted == dict.fromkeys(listed(SOUND_ONLY_WHEN_RUN), "UNCONFIRMED")


def test_a_new_file_is_a_new_rule(project, tmp_path):
    rule = """
        from specgate_analyzers.checks.drafts import Flaw
        from specgate_analyzers.core.findings import Rule

        RULE = Rule("unlucky-number", "shallow", "error", "13 is expected.", "Expect another.")

        def in_fact(fact):
            if fact.wanted.scalar == 13:
                return Flaw(RULE, "weak", "13 is unlucky", "expect another number")
    """
    copy = Project(tmp_path / "copy")
    package = "specgate_analyzers"
    shutil.copytree(REPOSITORY / "analyzers" / package, copy.root / package)
    copy.write({f"{package}/checks/rules/unlucky_number.py": rule})
    test = "import dice\ndef test_throw():\n    assert dice.throw() == 13\n"
    project.write({"dice.py": "def throw():\n    return 13\n", "test_dice.py": test})
    run = project.gate("--spec-lint", env={"PYTHONPATH": str(copy.root)})
    assert [each["rule"] for each in run.findings()] == ["unlucky-number"]
