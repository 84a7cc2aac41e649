"""How much each test reads like each criterion. benchmarks/link_ranking.py measures the weights."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest

from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suggestions.index import Index
from specgate_analyzers.suggestions.profiles import Part, Profile
from specgate_analyzers.suggestions.words import terms_in

Scores = dict[int, float]  # by the test's position among the profiles

_PART_WEIGHTS: Mapping[Part, float] = {
    "name": 4,
    "setting": 2.5,
    "prose": 1.5,
    "checks": 0.4,
    "body": 0.3,
    "reached": 0.2,
    "helpers": 0.15,
}
_LENGTH_PENALTY = 0.6
_PHRASE_WEIGHT = 0.2
_STORY_WEIGHT = 0.2
_KEPT = 40
# Raised to this power, only a criterion's best few tests still count.
_SHARPNESS = 4
_FEATURE_FILE_BONUS = 0.6
_RIVALRY = 0.3


def index_tests(profiles: Sequence[Profile]) -> Index:
    """BM25F: a word counts by the part that holds it, less in a long part, and never above 1."""
    sizes: Counter[Part] = Counter()
    for profile in profiles:
        sizes.update({part: terms.total() for part, terms in profile.parts.items()})
    documents = []
    for profile in profiles:
        counts: dict[str, float] = defaultdict(float)
        for part, terms in profile.parts.items():
            length = terms.total() * len(profiles) / (sizes[part] or 1)
            worth = _PART_WEIGHTS[part] / (1 + _LENGTH_PENALTY * (length - 1))
            for term, count in terms.items():
                counts[term] += worth * (1 + math.log(count))
        documents.append({term: count / (count + 1) for term, count in counts.items()})
    return Index(documents)


def by_words(criterion: Criterion, index: Index) -> Scores:
    """The likeliest tests, of which the best scores 1."""
    own = Counter(terms_in(f"{criterion.title} {criterion.text}"))
    query = dict.fromkeys(terms_in(criterion.story), _STORY_WEIGHT)
    query |= {term: 1 + math.log(count) for term, count in own.items()}
    query |= {term: weight * _PHRASE_WEIGHT for term, weight in query.items() if " " in term}
    return _scaled(index.search(query))


def in_context(found: Mapping[Criterion, Scores], files: Sequence[str]) -> dict[Criterion, Scores]:
    """The tests of a feature tend to share a file, and a test to have one criterion."""
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    claims: dict[int, float] = defaultdict(float)
    for criterion, scores in found.items():
        best: dict[str, float] = defaultdict(float)
        for test, score in scores.items():
            claims[test] += score**_SHARPNESS
            best[files[test]] = max(best[files[test]], score**_SHARPNESS)
        for file, vote in best.items():
            votes[criterion.feature][file] += vote
    most = {feature: max(each.values()) for feature, each in votes.items()}

    def adjusted(criterion: Criterion, test: int, score: float) -> float:
        feature = criterion.feature
        bonus = _FEATURE_FILE_BONUS * votes[feature][files[test]] / most[feature]
        rivals = claims[test] - score**_SHARPNESS
        return score * (1 + bonus) / math.pow(1 + rivals, _RIVALRY)

    return {
        criterion: _scaled({test: adjusted(criterion, test, s) for test, s in scores.items()})
        for criterion, scores in found.items()
    }


def _scaled(scores: Mapping[int, float]) -> Scores:
    kept = nlargest(_KEPT, scores, key=scores.__getitem__)
    return {test: scores[test] / scores[kept[0]] for test in kept}
