"""The likeliest tests for each criterion that has no link of its own."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest

from specgate_analyzers.links.model import Link
from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion, Specs, criteria_of
from specgate_analyzers.suggestions import reasons
from specgate_analyzers.suggestions.clues import Clue, find_clues
from specgate_analyzers.suggestions.model import Candidate, Suggestion
from specgate_analyzers.suggestions.profiles import Profiler
from specgate_analyzers.suggestions.similarity import Scores, by_words, in_context, index_tests
from specgate_analyzers.suggestions.unlinked import unlinked_criteria
from specgate_analyzers.suite.collector import Collector

_SHOWN = 3
_ALL_VALUES_BONUS = 0.15


def suggest(tree: SourceTree, specs: Specs, links: Sequence[Link]) -> list[Suggestion]:
    unlinked = unlinked_criteria(specs, links)
    if not unlinked:
        return []
    suite = _Ranking(tree)
    scores = suite.scores(specs, links)
    clues = find_clues(tree, specs, links, suite.tests)
    return [suite.suggestion(each, scores[each], clues[each.key]) for each in unlinked]


class _Ranking:
    def __init__(self, tree: SourceTree) -> None:
        self.tests = Collector(tree).tests()
        self._profiler = Profiler(tree)
        self._profiles = [self._profiler.profile(test) for test in self.tests]
        self._index = index_tests(self._profiles)

    def scores(self, specs: Specs, links: Sequence[Link]) -> dict[Criterion, Scores]:
        """Linked criteria and other features take part, since they compete for the same tests."""
        position = {test.id: number for number, test in enumerate(self.tests)}
        known: dict[str, Scores] = defaultdict(dict)
        for link in links:
            if link.test in position and not link.via_group:
                known[link.criterion][position[link.test]] = 1
        criteria = (each for each in criteria_of(specs.all_features) if each.gates)
        found = {each: known[each.key] or by_words(each, self._index) for each in criteria}
        return in_context(found, [test.module for test in self.tests])

    def suggestion(
        self, criterion: Criterion, scores: Scores, clues: Mapping[int, Sequence[Clue]]
    ) -> Suggestion:
        outcome, index = read_outcome(criterion), self._index
        values = {t: reasons.asserted_values(outcome, self._profiles[t]) for t in (*scores, *clues)}

        def total(test: int) -> float:
            share = len(values[test]) / (len(outcome.values) or 1)
            pointed = sum(clue.weight for clue in clues.get(test, ()))
            return scores.get(test, 0) + _ALL_VALUES_BONUS * share + pointed

        def candidate(test: int) -> Candidate:
            profile = self._profiles[test]
            why = (
                *(clue.reason for clue in clues.get(test, ())),
                f"asserts {', '.join(values[test])}" if values[test] else "",
                reasons.shared_words(criterion, profile, index),
                reasons.reached_code(criterion, profile, index, self._profiler),
            )
            assertion = reasons.likeliest_assertion(criterion, outcome, profile, index)
            return Candidate(profile.test.id, profile.place, assertion, tuple(filter(None, why)))

        best = map(candidate, nlargest(_SHOWN, values, key=total))
        # One without a reason shares nothing but the title of the story.
        return Suggestion(criterion, tuple(each for each in best if each.reasons))
