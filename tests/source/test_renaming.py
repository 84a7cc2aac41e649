"""Renaming tests, modules and helpers leaves every verdict as it was.

One project holds several copies of a feature, each under names that a seed draws from words which
a reader might take for a hint. One run judges them all, against a merge base.
"""

import random
import re
from collections import defaultdict
from string import Template

import pytest

from harness import Project

BAIT = [
    "account",
    "forecast",
    "contest",
    "latest",
    "helpers",
    "checks",
    "selftesting",
    "support",
    "matchers",
    "assertions",
    "utils",
    "smoke",
    "exists",
    "type",
    "returns",
    "once",
    "called",
    "not_none",
    "valid",
    "raises",
    "no_error",
    "works",
    "ok",
    "empty",
    "keys",
    "shape",
    "positive",
    "truthy",
    "idempotent",
    "stable",
    "same",
    "mock",
    "fake",
    "stub",
    "verify",
    "expect",
    "ensure",
    "validate",
    "setup",
]
SEEDS = range(1, 7)

SPEC = """
    ## Acceptance Criteria

    1. **$ID-01** WHEN a car boards THEN the system SHALL return a fee of 12
    2. **$ID-02** WHEN a van boards THEN the system SHALL return a fee of 20
    3. **$ID-03** WHEN a boat docks THEN the system SHALL note its name
    4. **$ID-04** WHEN a ferry leaves THEN the system SHALL sound the horn
"""
CODE = """
    def fee(kind):
        assert kind
        return {"car": 12, "van": 20, "bike": 3}[kind]

    def dock(log, name):
        assert name
        log.append(name)

    def leave(horn):
        horn.sound(2)

    def timetable():
        return {"first": 6}
"""
HELPERS = """
    def $same(got, wanted):
        assert got == wanted

    def $present(got):
        assert got is not None

    def $idle(got):
        pass

    def $loosened(got, wanted):
        assert got >= wanted
"""
TESTS = """
    from unittest.mock import Mock
    import pytest
    import $code
    from $helpers import $same, $present, $idle, $loosened

    @pytest.mark.spec("$ID-01")
    def test_$t0(): $same($code.fee("car"), 12)
    @pytest.mark.spec("$ID-02")
    def test_$t1(): $present($code.fee("van"))
    @pytest.mark.spec("$ID-03")
    def test_$t2(): $code.dock([], "Ada")
    @pytest.mark.spec("$ID-04")
    def test_$t3():
        horn = Mock()
        $code.leave(horn)
        horn.sound.assert_called_once()
    def test_$t4(): $idle($code.fee("bike"))
    def test_$t5(): $loosened($code.fee("bike"), 3)
    def test_$t6(): assert isinstance($code.timetable(), dict)
    def test_$t7(): assert "first" in $code.timetable()
    class Test$Class:
        def test_$t8(self): assert $code.timetable()
        def test_$t9(self): assert $code.fee("car") > 0
        def test_$t10(self): assert $code.fee("car") == $code.fee("car")
        def test_$t11(self): assert $code.timetable() == {"first": 6}
"""
PLACEHOLDERS = sorted(set(re.findall(r"\$(\w+)", CODE + HELPERS + TESTS)) | {"module"})


def names_for(seed):
    """Seed 0 gives names that say nothing."""
    draw = random.Random(seed)
    names = {}
    for number, placeholder in enumerate(PLACEHOLDERS):
        words = draw.sample(BAIT, 2) if seed else ["plain"]
        names[placeholder] = "_".join([*words, f"{'abcdefghij'[seed]}{'x' * number}"])
    names["Class"] = names["Class"].title().replace("_", "")
    return names | {"ID": f"DECK{'ABCDEFGHIJ'[seed]}"}


def copy_of_the_feature(seed, helpers):
    files = {
        f".specs/features/copy{seed}/spec.md": SPEC,
        "$code.py": CODE,
        "$helpers.py": helpers,
        "test_$module.py": TESTS,
    }
    names = names_for(seed)
    return {Template(k).substitute(names): Template(v).substitute(names) for k, v in files.items()}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """By seed: the statuses, and each finding with its severity, its file's part and its line."""
    project = Project(tmp_path_factory.mktemp("renaming") / "project")
    for seed in (0, *SEEDS):
        project.write(copy_of_the_feature(seed, HELPERS.replace(">=", "==")))
    project.commit_as_main()
    owners = {}
    for seed in (0, *SEEDS):
        files = copy_of_the_feature(seed, HELPERS)
        project.write(files)
        owners |= {file: (seed, part) for part, file in enumerate(files)}
    run = project.gate("--spec-coverage", "--spec-lint", "--spec-sensor=off", "--spec-base=main")
    found = defaultdict(list)
    for key, status in run.statuses.items():
        found[int(key[len("copy")])].append(f"{key[-2:]} {status}")
    for finding in run.findings():
        seed, part = owners[finding["file"]]
        found[seed].append(f"{finding['rule']} {finding['severity']} {part}:{finding['line']}")
    return {seed: sorted(each) for seed, each in found.items()}


def test_the_plain_copy_has_gaps_and_a_covered_criterion(verdicts):
    assert {"01 covered", "02 shallow", "03 shallow"} <= set(verdicts[0])
    rules = {each.split()[0] for each in verdicts[0]}
    assert {"assertion-weakened", "not-none-only", "type-only", "call-only"} <= rules


@pytest.mark.parametrize("seed", SEEDS)
def test_a_renamed_copy_gets_the_same_verdicts(verdicts, seed):
    assert verdicts[seed] == verdicts[0], names_for(seed)
