"""Finds the tests that check the text of a source file rather than what it does.

A checksum fails on every mutant, harmless or not, so it must kill none. Such a test reads the file
as data, and either runs none of its code or also fails when the file only gains a comment.
"""

from collections import defaultdict

from pytest_specgate.sensor.campaign.suite import SurveyedTests
from pytest_specgate.sensor.protocol import Trial
from pytest_specgate.sensor.workers.pool import Pool
from pytest_specgate.sensor.workers.worker import Worker
from specgate_analyzers.core.records import function_id
from specgate_analyzers.python.sources import SourceTree

_COMMENT = b"\n# This comment changes nothing.\n"


def find_text_checks(
    pool: Pool, tree: SourceTree, suite: SurveyedTests, known: set[str]
) -> dict[str, frozenset[str]]:
    """By file, the tests whose failure says nothing of a mutant in it.

    `known` are those whose assertions show what they are.
    """
    measures = suite.measures
    found: dict[str, set[str]] = defaultdict(set)
    if known:
        found.update((file, set(known)) for file in tree.project_code)
    may_read: dict[str, set[str]] = {}
    for test in suite.tests:
        for file in measures.source_only_read.get(test, ()):
            found[file].add(test)
        # What is read during collection can serve any test.
        files = {*measures.source_read.get(test, ()), *measures.source_read.get("", ())}
        if test in measures.unwatched:
            files.update(measures.at_import, *measures.by_test.values())
        if files := {file for file in files if test not in found[file]}:
            may_read[test] = files

    def failing(worker: Worker, planted: dict[str, bytes]) -> set[str]:
        functions = dict.fromkeys(map(function_id, may_read))
        trial = Trial(tuple(functions), until="end", in_order=True)
        limits = suite.full_limits
        outcome = worker.run_fresh(trial, limits, planted, functions=frozenset(functions))
        return {failure.test for failure in outcome.failures}

    if may_read:
        read = set().union(*may_read.values())
        commented = {file: (tree.root / file).read_bytes() + _COMMENT for file in read}
        if suspects := pool.map(failing, [commented])[0]:
            for test in suspects - pool.map(failing, [{}])[0]:
                for file in may_read.get(test, ()):
                    found[file].add(test)
    return {file: frozenset(tests) for file, tests in found.items() if tests}
