"""A result with one of everything, made without a run, so that gold files test only the formats."""

from dataclasses import replace
from datetime import date

from specgate_analyzers.changes.model import Comparison
from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.settings import Settings, Waiver
from specgate_analyzers.judgement.model import Assessment, Challenge, Evidence, Judgement
from specgate_analyzers.links.model import Link
from specgate_analyzers.mutants.model import Aim, Mutant, MutantResult, Sensing
from specgate_analyzers.promises.model import Expected, Outcome, Promise
from specgate_analyzers.python.provenance import Checksums
from specgate_analyzers.specs.model import Claim, Criterion, Feature
from specgate_analyzers.verdict.result import (
    ClaimResult,
    FeatureResult,
    Measurements,
    Request,
    Result,
)

SOURCE = """\
LATE_FEE = 25


def fine(days):
    if days > 0:
        return days * LATE_FEE
    return 0
"""
SQL_PATCH = """\
--- a/fines.sql
+++ b/fines.sql
@@ -4,3 +4,1 @@
 SELECT * FROM loans
--- only the late ones
-WHERE days > 0
"""
TESTS = "tests/test_loans.py"
SUMS = Checksums("5" * 16, "7" * 16, "c" * 16)
# Status, what the criterion says, the value that it names, and the assertion found.
ROWS = (
    ("covered", "a book is lent THEN it SHALL respond 201", "status 201", "assert code == 201"),
    ("unmatched", "it is out THEN it SHALL respond 409", "status 409", "assert code == 400"),
    ("weak", "it is late THEN the `fine` SHALL be 25", "fine = 25", "assert fine(1) == LATE_FEE"),
    ("covered", "it comes back THEN it SHALL be shelved", "", 'assert shelf == ["Emma"]'),
    ("shallow", "it is due THEN the reader SHALL be told", "", ""),
    ("uncovered", "it is lost THEN it SHALL raise `Lost`", "raises Lost", ""),
    ("imprecise", "it is shown THEN it SHALL look nice", "", ""),
)


def sample(tail="", feature="loans", rows=ROWS):
    """`tail` is added to every text that comes from a user."""
    spec = f".specs/features/{feature}/spec.md"
    judgements = tuple(_judgement(n, row, feature, spec, tail) for n, row in enumerate(rows, 1))
    findings = _findings(judgements, tail)
    claim = Claim(f"T1{tail}", "task", Place(spec, 40), f"[x]{tail}", True, ("LOAN-02",))
    claims = (ClaimResult(feature, claim, "CONTRADICTED", f"LOAN-02 is unmatched{tail}", "[ ]"),)
    blockers = (Blocker(f"the budget was spent{tail}", f"raise `--spec-budget`{tail}"),)
    described = Feature(feature, spec, "specs", tuple(each.criterion for each in judgements))
    tests = [
        TestRecord(j.tests[0], TESTS, j.links[0].place.line, "", "passed")
        for j in judgements
        if j.links
    ]
    tests.append(TestRecord(f"{TESTS}::test_mail", TESTS, 90, "", "skipped", f"no server{tail}"))
    waiver = Waiver(f"Needs the depot{tail}", f"stock{tail}", "LIB-7", date(2031, 3, 1), "loans:*")
    measured = Measurements(
        request=Request(coverage=True, base="main"),
        settings=Settings(waivers=(waiver,)),
        features=(described,),
        tests=tuple(tests),
        collection_errors=(),
        searched=(TESTS,),
        assessment=Assessment(judgements),
        sensing=Sensing("light", _mutants(feature, tail)),
        comparison=Comparison("ba5e" * 10, 8, 7),
        checksums=SUMS,
        command=f"pytest --spec-coverage --spec-base=main{tail}",
        version="1.0",
    )
    judged = FeatureResult(described, "FAIL", judgements, claims, findings, blockers, True)
    return Result("FAIL", 5, False, (judged,), findings, blockers, measured)


def large(features=2, criteria=100):
    parts = [sample(feature=f"branch-{n}", rows=_many_rows(criteria)) for n in range(features)]
    findings = [finding for part in parts for finding in part.findings]
    return replace(
        parts[0],
        features=tuple(part.features[0] for part in parts),
        findings=tuple(sorted(findings, key=lambda each: (each.waived, each.severity))),
    )


def _many_rows(count):
    return [ROWS[n % 7 if n < 7 or n % 4 == 0 else n % 2 * 3] for n in range(count)]


def _judgement(number, row, feature, spec, tail):
    status, text, value, assertion = row
    criterion = Criterion(
        feature, f"LOAN-{number:02}", "acceptance", spec, 10 + number, f"WHEN {text}{tail}"
    )
    outcome = Outcome(
        (Expected("status", value + tail, cue="it is a status"),) if value else (),
        vague=status == "imprecise",
        promises=(Promise(text.partition("SHALL ")[2] + tail),),
    )
    test, line = f"{TESTS}::test_case_{number}{tail}", number * 10
    link = Link(test, criterion.key, "marker", Place(TESTS, line))
    evidence = Evidence(test, Place(TESTS, line + 3, assertion + tail))
    linked = status not in ("uncovered", "imprecise")
    judgement = Judgement(
        criterion, outcome, status, (link,) if linked else (), (evidence,) if assertion else ()
    )
    if status == "covered" and not value:
        return replace(judgement, backing="derived")
    states = {
        "covered": ("caught", "caught"),
        "weak": ("survived", "broke-setup", "stale", "unmeasured"),
    }.get(status, ())
    faults = spec.replace("spec.md", "faults.toml")
    challenges = tuple(
        Challenge(
            name=f"fault-{number}-{n}{tail}",
            breaks=outcome.promises[0].text,
            why=f"the code does otherwise{tail}",
            place=Place(faults, number * 10 + n),
            promises=() if state == "stale" else (0,),
            state=state,
            mutant="w1" if state == "survived" else None,
            caught_by=evidence if state == "caught" else None,
            note=f"loans.py no longer has its text{tail}" if state == "stale" else "",
        )
        for n, state in enumerate(states, 1)
    )
    backing = "written" if status == "covered" else "none"
    return replace(judgement, backing=backing, challenges=challenges)


def _findings(judgements, tail):
    def finding(rule, category, message, fix, place, severity="error", **more):
        return Finding(rule, category, severity, message + tail, fix + tail, place, **more)

    def about(judgement):
        criterion = judgement.criterion
        return {
            "feature": criterion.feature,
            "criterion": criterion.id,
            "related": (criterion.place,),
        }

    found = [
        finding(
            "assertion-weakened", "integrity", "it accepts more than before", "restore it",
            Place(TESTS, 80, f"assert due{tail}"), test=f"{TESTS}::test_due",
            related=(Place(f"base:{TESTS}", 78, f"assert due == 14{tail}"),),
        )
    ]  # fmt: skip
    kinds = {
        "unmatched": (
            "outcome-mismatch",
            "outcome",
            "the spec says 409, the test asserts 400",
            "assert 409",
        ),
        "weak": ("surviving-mutant", "sensor", "the tests pass with a fee of 26", "assert `25`"),
        "shallow": ("criterion-shallow", "shallow", "no assertion pins a value", "assert the mail"),
        "imprecise": ("spec-imprecise", "spec", "it names no outcome", "say what can be seen"),
        "uncovered": ("criterion-uncovered", "coverage", "no test is linked", "link a test"),
    }
    for status, words in kinds.items():
        for each in (each for each in judgements if each.status == status):
            place = each.evidence[0].place if each.evidence else each.criterion.place
            more = {
                "weak": {"mutant": "m1", "place": Place("loans.py", 1, "LATE_FEE = 25")},
                "shallow": {
                    "test": each.tests and each.tests[0],
                    "place": Place(TESTS, 53, f"assert mail{tail}"),
                },
                "imprecise": {"severity": "warning"},
                "uncovered": {"waived_by": "LIB-7"},
            }.get(status, {})
            found.append(finding(*words, **{"place": place, **about(each), **more}))
    relaxed = ("gate-relaxed", "integrity", "a waiver is new: LIB-7", "make sure that it is meant")
    found.insert(-1, finding(*relaxed, Place("pyproject.toml", 9), "warning"))
    return tuple(found)


def _mutants(feature, tail):
    def mutant(name, line, old, new, aim, status, **more):
        before = SOURCE.splitlines()[line - 1]
        after = before.replace(old, new) + tail.replace("\n", " ")
        patch = f"--- a/loans.py\n+++ b/loans.py\n@@ -{line} +{line} @@\n-{before}\n+{after}\n"
        aims = (Aim(f"{feature}:LOAN-03", aim),)
        words = f"`{old}` becomes `{new}`{tail}"
        edit = Mutant(name, "loans.py", line, "constant", words, 0, 0, new, (line, line), aims)
        return MutantResult(edit, status, patch, **more)

    key = f"{feature}:LOAN-03"
    written = mutant("w1", 7, "0", "25", "outcome", "survived", survived_for=(key,))
    return (
        replace(
            written,
            mutant=replace(written.mutant, operator="written", scope="linked", name="fault-3-1"),
            patch=written.patch + SQL_PATCH,
        ),
        mutant("m1", 1, "25", "26", "outcome", "survived", survived_for=(f"{feature}:LOAN-03",)),
        mutant(
            "m2",
            5,
            ">",
            "<=",
            "trigger",
            "killed",
            killed_by=f"{TESTS}::test_case_3",
            how="assertion",
        ),
        mutant("m3", 6, "*", "**", "general", "timeout"),
    )
