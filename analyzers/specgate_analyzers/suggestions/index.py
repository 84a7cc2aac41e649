"""A search over weighted terms, in which rare terms count most."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest

from specgate_analyzers.suggestions.words import terms_in

# Only so many documents answer to one term, so a search costs the same in any size of project.
_MOST_POSTINGS = 300
_LEAST_SHARED_WORDS = 0.35


class Index:
    def __init__(self, documents: Sequence[Mapping[str, float]]) -> None:
        postings: dict[str, list[tuple[float, int]]] = defaultdict(list)
        for number, document in enumerate(documents):
            for term, weight in document.items():
                postings[term].append((weight, number))
        self._rarity = {
            term: math.log(1 + len(documents) / (0.5 + sum(weight for weight, _ in found)))
            for term, found in postings.items()
        }
        self._postings = {term: nlargest(_MOST_POSTINGS, found) for term, found in postings.items()}

    def rarity(self, term: str) -> float:
        return self._rarity.get(term, 0.0)

    def search(self, query: Mapping[str, float]) -> dict[int, float]:
        """The score of each document that shares a term, by its position."""
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(query):
            worth = query[term] * self.rarity(term)
            for weight, number in self._postings.get(term, ()):
                scores[number] += worth * weight
        return scores


class Wordings:
    """Finds the sentence that another one retells."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self._terms = [set(terms_in(each)) for each in sentences]
        self._index = Index([dict.fromkeys(terms, 1.0) for terms in self._terms])

    def nearest(self, text: str) -> int | None:
        terms = set(terms_in(text))
        scores = self._index.search(dict.fromkeys(terms, 1.0))
        if not scores:
            return None
        best = max(scores, key=scores.__getitem__)
        words = {term for term in terms if " " not in term}
        shared = len(words & self._terms[best])
        return best if shared >= max(2, _LEAST_SHARED_WORDS * len(words)) else None
