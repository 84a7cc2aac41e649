"""How much each test reads like each criterion."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest

from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suggestions.index import Index
from specgate_analyzers.suggestions.profiles import Part, Profile
from specgate_analyzers.suggestions.words import terms_in

Scores = dict[int, float]  # by the test's position among the profiles

W = dict(
    name=3.0,
    prose=1.0,
    setting=1.0,
    checks=0.7,
    body=0.5,
    helpers=0.15,
    reached=0.2,
    k=1.5,
    b=0.6,
    phrase=0.5,
    story=0.2,
    qidf=0.5,
    feat=0.5,
    near=0.3,
    rival=0.3,
    value=0.15,
    title=1.0,
    result=0.0,
    req=0.3,
    n=40,
)


def compare(
    criteria: Sequence[Criterion], profiles: Sequence[Profile], index: Index
) -> list[Scores]:
    """For each criterion its likeliest tests, of which the best scores 1."""
    asked = [Counter(terms_in(f"{each.title} {each.text}")) for each in criteria]
    among_criteria = Index([dict.fromkeys(terms, 1.0) for terms in asked])
    found = []
    for criterion, terms in zip(criteria, asked, strict=True):
        query = dict.fromkeys(terms_in(criterion.story), W["story"]) | {
            t: 1 + math.log(n) for t, n in terms.items()
        }
        for term in query:
            query[term] *= max(among_criteria.rarity(term), 1) ** W["qidf"] * (
                W["phrase"] if " " in term else 1
            )
        for term in set(terms_in(criterion.result)) & query.keys():
            query[term] *= 1 + W["result"]
        found.append(_best(index.search(query)))
    return found


def index_tests(profiles: Sequence[Profile]) -> Index:
    """BM25F: a word counts by the part that holds it, and less in a long part."""
    usual: Counter[Part] = Counter()
    for profile in profiles:
        usual.update({part: terms.total() for part, terms in profile.parts.items()})
    documents = []
    for profile in profiles:
        counts: dict[str, float] = defaultdict(float)
        for part, terms in profile.parts.items():
            length = terms.total() * len(profiles) / (usual[part] or 1)
            worth = W[part] / (1 - W["b"] + W["b"] * length)
            for term, count in terms.items():
                counts[term] += worth * (1 + math.log(count))
        documents.append(
            {term: count / (count + W["k"]) for term, count in counts.items() if count}
        )
    return Index(documents)


def _best(scores: Mapping[int, float]) -> Scores:
    kept = nlargest(int(W["n"]), scores, key=scores.__getitem__)
    return {test: scores[test] / scores[kept[0]] for test in kept}
