"""What people have written that points from a test towards a criterion, short of a link."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from specgate_analyzers.links.model import Link
from specgate_analyzers.links.scan import StaticTest
from specgate_analyzers.sources import SourceTree
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.specs.selection import Specs
from specgate_analyzers.suggestions.citations import Citations
from specgate_analyzers.suggestions.index import Wordings

# On a scale where the test that reads most like the criterion has about 1.
_CITED = 2.0
_SAME_REQUIREMENT = 0.8
_LIKE_REQUIREMENT = 0.4
_GROUP = 0.3


@dataclass(frozen=True)
class Clue:
    criterion: Criterion
    test: str
    weight: float
    reason: str


def find_clues(
    tree: SourceTree, specs: Specs, links: Sequence[Link], tests: Sequence[StaticTest]
) -> dict[str, dict[int, list[Clue]]]:
    """By criterion and by the test's position. Of clues of one kind, the first is kept."""
    position = {test.id: number for number, test in enumerate(tests)}
    citations = Citations(tree, tests)
    by_criterion: dict[str, list[Link]] = defaultdict(list)
    for link in links:
        by_criterion[link.criterion].append(link)
    found: dict[str, dict[int, list[Clue]]] = defaultdict(dict)
    for feature in specs.features:
        cited = (
            Clue(criterion, test.id, _CITED, f"cited at {place}")
            for criterion, test, place in citations.of(feature)
        )
        for clue in (*cited, *_from_links(feature, by_criterion)):
            if clue.test in position:
                kept = found[clue.criterion.key].setdefault(position[clue.test], [])
                if all(each.weight != clue.weight for each in kept):
                    kept.append(clue)
    return found


def _from_links(feature: Feature, links: dict[str, list[Link]]) -> Iterator[Clue]:
    requirements = {key_of(c.id): c for c in feature.criteria if c.kind == "requirement"}
    gating = [each for each in feature.criteria if each.gates]
    for criterion in gating:
        for link in links[criterion.key]:
            yield Clue(criterion, link.test, _GROUP, f"its group is named at {link.place}")
        for name in criterion.requirements:
            if requirement := requirements.get(key_of(name)):
                reason = f"cites {requirement.id}, as the criterion does"
                for link in links[requirement.key]:
                    yield Clue(criterion, link.test, _SAME_REQUIREMENT, reason)
    wordings = Wordings([each.text for each in gating])
    for requirement in requirements.values():
        if not requirement.gates and (nearest := wordings.nearest(requirement.text)) is not None:
            reason = f"cites {requirement.id}, which reads like the criterion"
            for link in links[requirement.key]:
                yield Clue(gating[nearest], link.test, _LIKE_REQUIREMENT, reason)
