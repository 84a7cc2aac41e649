"""What the fates of mutants make of a criterion."""

import sys
from itertools import count

import pytest

from specgate_analyzers.core.findings import Blocker
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.judgement.model import Assessment, Challenge, Evidence, Judgement
from specgate_analyzers.mutants.model import (
    Aim,
    Difference,
    Mutant,
    MutantResult,
    Observation,
    Sensing,
)
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.python.provenance import Checksums
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.verdict.result import Measurements, Request
from specgate_analyzers.verdict.weighing import weigh

KEY = "shop:1.1"
OPERATORS = {"outcome": "outcome-value", "trigger": "trigger-limit"}
SERIAL = count()


def fate(role, status, *, tie=None, rivals=1, missed=False, seen=None):
    tie = tie or ("words" if role == "general" else "stated")
    aims = (Aim(KEY, role, "5", rivals, tie=tie, advice="assert it"),) if role else ()
    operator = OPERATORS.get(role, "condition")
    mutant = Mutant(f"m{next(SERIAL)}", "shop.py", 1, operator, "…", 0, 1, "", (1, 1), aims)
    return MutantResult(
        mutant,
        status,
        patch="",
        survived_for=(KEY,) if role and (missed or status == "survived") else (),
        observations=(seen,) if seen else (),
    )


@pytest.fixture
def weighed(project):
    tree = SourceTree(project.write({"shop.py": "FEE = 5\n"}).root)

    def run(*results, sensing=None, tier="light", request=None, score=None, **traits):
        state = {
            "status": traits.pop("status", "covered"),
            "challenges": traits.pop("challenges", ()),
        }
        criterion = Criterion("shop", "1.1", "acceptance", "spec.md", 3, "text", **traits)
        evidence = (Evidence("test_shop.py::test_fee", Place("test_shop.py", 2)),)
        judgement = Judgement(criterion, Outcome(), evidence=evidence, **state)
        measured = Measurements(
            request=request or Request(coverage=True),
            settings=Settings(min_score=score),
            features=(),
            tests=(),
            collection_errors=(),
            searched=(),
            assessment=Assessment((judgement,)),
            sensing=sensing or Sensing(tier, results),
            comparison=None,
            checksums=Checksums("", "", ""),
            command="",
            version="",
        )
        return weigh(measured, tree)

    return run


def summary(assessment):
    severities = sorted(finding.severity for finding in assessment.findings)
    return assessment.judgements[0].status, *severities, *["blocked"] * len(assessment.blockers)


KILL = fate("general", "killed")
EMPTIED, NOT_EMPTIED = (fate("general", each, tie="emptied") for each in ("killed", "survived"))
CHANGED = Observation(KEY, True, (Difference("test", "result", 'reply["fee"]', "5", "6"),))
SAME = Observation(KEY, True, inputs="days = 30")
CAUGHT = Challenge("no-fee", "a fee", "it is free", Place("faults.toml", 3), (0,), "caught")
SHARD = Request(coverage=True, shard=(1, 2))
CASES = {
    "all killed": ([fate("outcome", "killed")], {}, ("covered",)),
    "outcome survives": ([fate("outcome", "survived"), KILL], {}, ("weak", "error")),
    "another test kills the trigger": (
        [fate("trigger", "killed", missed=True), KILL],
        {},
        ("weak", "error"),
    ),
    "one rival is killed": (
        [fate("outcome", "survived", rivals=2), fate("outcome", "killed", rivals=2)],
        {},
        ("covered",),
    ),
    "both rivals survive": (
        [fate("outcome", "survived", rivals=2), fate("outcome", "survived", rivals=2)],
        {},
        ("weak", "error"),
    ),
    "general survives": ([fate("general", "survived"), KILL], {}, ("covered", "warning")),
    "general survives, critical": (
        [fate("general", "survived"), KILL],
        {"critical": True},
        ("weak", "error"),
    ),
    "two general survivors are one warning": (
        [fate("general", "survived"), fate("general", "survived"), KILL],
        {},
        ("covered", "warning"),
    ),
    "only other tests kill a general one": (
        [fate("general", "killed", missed=True), EMPTIED],
        {},
        ("covered",),
    ),
    "emptied code passes": ([NOT_EMPTIED], {}, ("weak", "error")),
    "emptied code passes, but another fault is noticed": ([NOT_EMPTIED, KILL], {}, ("covered",)),
    "emptied code passes, critical": ([NOT_EMPTIED, KILL], {"critical": True}, ("covered",)),
    "a crash before an assertion": (
        [fate("general", "killed", tie="emptied")],
        {},
        ("covered",),
    ),
    "a write that was seen to matter": (
        [fate("outcome", "survived", tie="observed", seen=CHANGED), KILL],
        {},
        ("weak", "error"),
    ),
    "a write that changes nothing": (
        [fate("outcome", "survived", tie="observed", seen=SAME), fate("general", "survived"), KILL],
        {},
        ("covered", "warning"),
    ),
    "a write that could not be watched": (
        [fate("outcome", "survived", tie="observed"), KILL],
        {},
        ("covered", "warning"),
    ),
    "a second gap keeps the first status": (
        [fate("outcome", "survived")],
        {"status": "unmatched"},
        ("unmatched", "error"),
    ),
    "no fault": ([], {}, ("weak", "error")),
    "no fault, but a gap already": ([], {"status": "shallow"}, ("shallow",)),
    "no fault, but a written one": ([], {"challenges": (CAUGHT,)}, ("covered",)),
    "the old code passes too": (
        [fate("general", "survived", tie="taken-back"), KILL],
        {},
        ("covered", "warning"),
    ),
    "a timeout is noticed": ([fate("general", "timeout")], {}, ("covered",)),
    "a kind that does not gate": (
        [fate("outcome", "survived")],
        {"gates": False},
        ("weak", "warning"),
    ),
    "unmeasured": ([fate("outcome", "unmeasured")], {}, ("covered", "blocked")),
    "shard: survivor": ([fate("outcome", "survived")], {"request": SHARD}, ("weak", "error")),
    "shard: a rival is elsewhere": (
        [fate("outcome", "survived", rivals=2)],
        {"request": SHARD},
        ("covered",),
    ),
    "shard: kills may be elsewhere": (
        [fate("general", "survived")],
        {"request": SHARD},
        ("covered", "warning"),
    ),
    "shard: empty": ([], {"request": SHARD, "critical": True, "tier": "full"}, ("covered",)),
    "full: survivor and unreached": (
        [KILL, fate(None, "survived"), fate(None, "unreached")],
        {"tier": "full"},
        ("covered", "error", "error"),
    ),
    "full: score met": (
        [KILL, fate(None, "survived")],
        {"tier": "full", "score": 50},
        ("covered", "warning"),
    ),
    "full: score missed": (
        [KILL, fate(None, "unreached")],
        {"tier": "full", "score": 51},
        ("covered", "error"),
    ),
    "full: a score does not excuse an outcome": (
        [KILL, fate("outcome", "survived")],
        {"tier": "full", "score": 10},
        ("weak", "error"),
    ),
    "full: a shard has no score": (
        [fate(None, "survived")],
        {"tier": "full", "score": 90, "request": SHARD},
        ("covered", "warning"),
    ),
    "full: no mutant": ([], {"tier": "full", "status": "shallow"}, ("shallow", "blocked")),
    "full: no code changed": (
        [],
        {"tier": "full", "status": "shallow", "request": Request(base="main")},
        ("shallow",),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_fates(weighed, name):
    results, options, expected = CASES[name]
    assert summary(weighed(*results, **options)) == expected


@pytest.mark.parametrize(
    ("seen", "cause"),
    [
        (CHANGED, '`reply["fee"]` changes, and no assertion reads it'),
        (SAME, "their inputs never tell the two apart (days = 30)"),
        (Observation(KEY, reached=False), "they never run this code"),
    ],
)
def test_a_survivor_says_what_is_wrong_with_the_tests(weighed, seen, cause):
    (finding,) = weighed(fate("outcome", "survived", seen=seen)).findings
    assert finding.message.endswith(cause)


@pytest.mark.parametrize(
    "sensing",
    [
        Sensing(),
        Sensing("full", skipped=True),
        Sensing("light", blockers=(Blocker("red", "mend"),)),
    ],
)
def test_a_sensor_that_did_not_run_adds_nothing(weighed, sensing):
    assessment = weighed(sensing=sensing, critical=True)
    assert (summary(assessment), assessment.judgements[0].note) == (("covered",), "")


def test_a_finding_quotes_the_line_and_names_the_mutant(weighed):
    survivor = fate("outcome", "survived")
    (finding,) = weighed(survivor).findings
    assert (finding.place, finding.mutant) == (Place("shop.py", 1, "FEE = 5"), survivor.mutant.id)


def test_weighing_and_choosing_files_load_no_libcst(project):
    modules = ", ".join(
        f"specgate_analyzers.{m}" for m in ("verdict.weighing", "mutants.choice", "mutants.patches")
    )
    run = project.run(
        sys.executable, "-c", f"import sys, {modules}; print('libcst' in sys.modules)"
    )
    assert run.output.strip() == "False"
