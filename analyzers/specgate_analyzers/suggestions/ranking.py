"""The likeliest tests for each criterion that has no link of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest

from specgate_analyzers.links.model import Link
from specgate_analyzers.links.scan import scan_tests
from specgate_analyzers.sources import SourceTree
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.specs.outcomes.reading import read_outcome
from specgate_analyzers.specs.selection import Specs
from specgate_analyzers.suggestions.clues import find_clues
from specgate_analyzers.suggestions.model import Candidate, Suggestion
from specgate_analyzers.suggestions.profiles import Profile, Profiler
from specgate_analyzers.suggestions.reasons import (
    asserted_values,
    likeliest_assertion,
    reached_code,
    shared_words,
)
from specgate_analyzers.suggestions.similarity import Scores, W, compare, index_tests
from specgate_analyzers.suggestions.unlinked import unlinked_criteria

_SHOWN = 3


def suggest(tree: SourceTree, specs: Specs, links: Sequence[Link]) -> list[Suggestion]:
    wanted = {each.key for each in unlinked_criteria(specs, links)}
    if not wanted:
        return []
    tests = scan_tests(tree)
    profiler = Profiler(tree)
    profiles = [profiler.profile(test) for test in tests]
    index = index_tests(profiles)
    # Linked criteria and other features take part, since they compete for the same tests.
    criteria = [c for f in (*specs.features, *specs.others) for c in f.criteria if c.gates]
    scores = _in_context(criteria, profiles, compare(criteria, profiles, index))
    clues = find_clues(tree, specs, links, tests)

    def candidates(criterion: Criterion, found: Scores) -> Iterator[Candidate]:
        outcome, pointing = read_outcome(criterion), clues[criterion.key]
        values = {test: asserted_values(outcome, profiles[test]) for test in (*found, *pointing)}
        totals = {
            test: found.get(test, 0)
            + W["value"] * len(values[test]) / (len(outcome.values) or 1)
            + sum(clue.weight for clue in pointing.get(test, ()))
            for test in values
        }
        for test in nlargest(_SHOWN, totals, key=totals.__getitem__):
            profile = profiles[test]
            reasons = (
                *(clue.reason for clue in pointing.get(test, ())),
                values[test] and f"asserts {', '.join(values[test])}",
                shared_words(criterion, profile, index),
                reached_code(criterion, profile, index, profiler),
            )
            assertion = likeliest_assertion(criterion, outcome, profile, index)
            yield Candidate(profile.test.id, profile.place, assertion, tuple(filter(None, reasons)))

    return [
        Suggestion(criterion, tuple(candidates(criterion, found)))
        for criterion, found in zip(criteria, scores, strict=True)
        if criterion.key in wanted
    ]


def _in_context(
    criteria: Sequence[Criterion], profiles: Sequence[Profile], scores: Sequence[Scores]
) -> list[Scores]:
    """Tests of one feature tend to share a file, and a test tends to have one criterion."""
    votes: dict[object, Counter[object]] = defaultdict(Counter)
    claims: dict[int, float] = defaultdict(float)
    cls = lambda t: profiles[t].test.id.rpartition("::")[0]
    for criterion, found in zip(criteria, scores, strict=True):
        best: dict[str, float] = {}
        bestc = {}
        for test, score in found.items():
            best.setdefault(profiles[test].test.module, score ** W.get("p", 4))
            bestc.setdefault(cls(test), score ** W.get("p", 4))
            claims[test] += score ** W.get("p", 4)
        votes[criterion.feature].update(best)
        votes[criterion.feature, criterion.story].update(bestc)
    tops = {k: max(v.values(), default=1) for k, v in votes.items()}
    out = []
    for c, found in zip(criteria, scores, strict=True):
        out.append(
            {
                t: s
                * (
                    1
                    + W["feat"] * votes[c.feature][profiles[t].test.module] / tops[c.feature]
                    + W["near"] * votes[c.feature, c.story][cls(t)] / tops[c.feature, c.story]
                )
                / (1 + claims[t] - s ** W.get("p", 4)) ** W["rival"]
                for t, s in found.items()
            }
        )
    return out
