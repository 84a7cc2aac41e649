"""The status of each criterion, from its links and what the linked tests checked."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from specgate_analyzers.assertions.model import TestChecks
from specgate_analyzers.findings import Blocker, Finding
from specgate_analyzers.judgement.model import Assessment, Evidence, Judgement, Status
from specgate_analyzers.links.model import Link, Linking
from specgate_analyzers.records import TestRecord
from specgate_analyzers.rules import criterion_failing, criterion_uncovered
from specgate_analyzers.specs.model import Feature
from specgate_analyzers.specs.outcomes.reading import read_outcome


def judge(
    features: Sequence[Feature],
    linking: Linking,
    tests: Sequence[TestRecord],
    checks: Mapping[str, TestChecks],
    *,
    lint: bool,
) -> Assessment:
    records = {test.id: test for test in tests}
    links_of: dict[str, list[Link]] = defaultdict(list)
    for link in linking.links:
        links_of[link.criterion].append(link)
    judgements = []
    findings: list[Finding] = []
    blockers = []
    for criterion in (each for feature in features for each in feature.criteria):
        links, outcome = links_of[criterion.key], read_outcome(criterion)
        ids = sorted({link.test for link in links})
        ran = [records[id] for id in ids if id in records and records[id].outcome != "not-run"]
        passed = [test.id for test in ran if test.outcome == "passed"]
        evidence = tuple(
            Evidence(id, check.place)
            for id in passed
            for check in checks.get(id, TestChecks()).checks
            if check.strength == "sound"
        )
        status: Status = "covered"
        if criterion.deferred:
            status = "deferred"
        elif failed := [test for test in ran if test.outcome == "failed"]:
            status = "failing"
            findings.append(criterion_failing.report(criterion, failed))
        elif len(ran) < len(ids):
            status = "not-run"
            message = f"a test of {criterion.key} did not run"
            blockers.append(Blocker(message, "run the whole suite", criterion.feature))
        elif not passed:
            status = "uncovered"
            findings.append(criterion_uncovered.report(criterion, ran, False))
        elif not evidence:
            status = "shallow"
            findings += [found for id in passed for found in checks.get(id, TestChecks()).findings]
        judgements.append(Judgement(criterion, outcome, status, tuple(links), evidence))
    if lint:
        passing = (test.id for test in tests if test.outcome == "passed" and test.id in checks)
        findings += [found for id in passing for found in checks[id].findings]
    return Assessment(tuple(judgements), tuple(findings), tuple(blockers))
