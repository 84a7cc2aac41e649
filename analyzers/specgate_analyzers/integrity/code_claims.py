"""What the code admits of itself: stubs, and comments that own up to a deviation."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from specgate_analyzers.findings import Finding
from specgate_analyzers.integrity.model import Stub
from specgate_analyzers.integrity.stubs import find_stubs
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Lines, Survey
from specgate_analyzers.rules.spec_deviation import spec_deviations
from specgate_analyzers.rules.stub import stub
from specgate_analyzers.sources import SourceTree, UnreadableSource


def inspect_code(
    tree: SourceTree,
    judgements: Sequence[Judgement],
    survey: Callable[[], Survey],
    changed: Lines | None,
) -> tuple[Finding, ...]:
    """`survey` costs a run of the suite, so it is called only if some function is a stub."""
    findings: list[Finding] = []
    for file in (*tree.project_code, *tree.test_code):
        with suppress(UnreadableSource):
            findings.extend(spec_deviations(file, tree.text(file)))
    tested = [j for j in judgements if j.links and j.status not in ("deferred", "not-run")]
    if tested and (stubs := find_stubs(tree)):
        findings.extend(_stubs_run(stubs, tested, survey(), changed or {}))
    return tuple(findings)


def _stubs_run(
    stubs: list[Stub], judgements: list[Judgement], survey: Survey, changed: Lines
) -> Iterator[Finding]:
    """One finding a stub, on the criterion where it weighs most."""
    ranked = sorted(judgements, key=lambda j: (not j.criterion.security, not j.criterion.gates))
    for found in stubs:
        file = found.place.file
        runs = (
            (judgement.criterion, test)
            for judgement in ranked
            if found.empty or "NotImplementedError" not in judgement.criterion.text
            for test in judgement.tests
            if found.line in survey.by_test.get(test, {}).get(file, ())
        )
        if first := next(runs, None):
            lines = changed.get(file, frozenset())
            yield stub(found, *first, brought=not lines.isdisjoint({found.line, found.place.line}))
