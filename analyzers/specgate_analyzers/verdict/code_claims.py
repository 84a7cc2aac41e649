"""What the code admits of itself: stubs that a criterion's tests run."""

from collections.abc import Iterator, Sequence

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Lines, Survey
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.stubs import Stub, find_stubs
from specgate_analyzers.verdict.rules.stub import stub


def stubs_to_look_for(tree: SourceTree, judgements: Sequence[Judgement]) -> list[Stub]:
    """None where no criterion has a test that could run one."""
    return find_stubs(tree) if _tested(judgements) else []


def _tested(judgements: Sequence[Judgement]) -> list[Judgement]:
    return [j for j in judgements if j.links and j.status not in ("deferred", "not-run")]


def stubs_run(
    stubs: Sequence[Stub], judgements: Sequence[Judgement], survey: Survey, changed: Lines
) -> Iterator[Finding]:
    """One finding a stub, on the criterion where it weighs most."""
    ranked = sorted(
        _tested(judgements), key=lambda j: (not j.criterion.security, not j.criterion.gates)
    )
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
