"""The status of each criterion, from its links and what the linked tests checked."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from specgate_analyzers.checks.model import TestChecks
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.judgement.model import Assessment
from specgate_analyzers.links.model import Link, Linking
from specgate_analyzers.specs.model import Feature


def judge(
    features: Sequence[Feature],
    linking: Linking,
    tests: Sequence[TestRecord],
    checks: Mapping[str, TestChecks],
    *,
    lint: bool,
) -> Assessment:
    judged, excused = _judge_features(features, linking, tests, checks)
    feature_of = _features_of_tests(features, linking)
    shallow: dict[Finding, None] = {}  # every row of a test carries the same findings
    for test in tests:
        if test.outcome != "passed" or test.function_id in excused or test.id not in checks:
            continue
        for finding in checks[test.id].findings:
            if lint:
                shallow[finding] = None
            elif test.id in feature_of:
                # The criterion's own finding is the error; this one says what is wrong.
                shallow[replace(finding, severity="warning", feature=feature_of[test.id])] = None
    return replace(judged, findings=(*judged.findings, *shallow))


def _judge_features(
    features: Sequence[Feature],
    linking: Linking,
    tests: Sequence[TestRecord],
    checks: Mapping[str, TestChecks],
) -> tuple[Assessment, set[str]]:
    if not features:
        return Assessment(), set()
    # Imported here, so that a run without specs does not load the reading of outcomes.
    from specgate_analyzers.judgement.comparison import Comparer
    from specgate_analyzers.judgement.features import judge_feature

    links_of: dict[str, list[Link]] = defaultdict(list)
    for link in linking.links:
        links_of[link.criterion].append(link)
    records, comparer = {test.id: test for test in tests}, Comparer(checks)
    parts = [judge_feature(feature, links_of, records, comparer) for feature in features]
    whole = Assessment(
        judgements=tuple(each for part, _ in parts for each in part.judgements),
        findings=tuple(each for part, _ in parts for each in part.findings),
        blockers=tuple(each for part, _ in parts for each in part.blockers),
    )
    return whole, {test for _, excused in parts for test in excused}


def _features_of_tests(features: Sequence[Feature], linking: Linking) -> dict[str, str]:
    """For each linked test, the first feature that it speaks for."""
    criteria = (each for feature in features for each in feature.criteria if not each.deferred)
    feature_of = {criterion.key: criterion.feature for criterion in criteria}
    links = (link for link in reversed(linking.links) if link.criterion in feature_of)
    return {link.test: feature_of[link.criterion] for link in links}
