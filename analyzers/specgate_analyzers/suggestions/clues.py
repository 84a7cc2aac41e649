"""What people have written that points from a test towards a criterion, short of a link."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from specgate_analyzers.links.catalog import Catalog
from specgate_analyzers.links.model import Link
from specgate_analyzers.links.pointers import Pointers
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.model import Feature, Specs
from specgate_analyzers.suggestions.citations import Citations
from specgate_analyzers.suggestions.index import Wordings
from specgate_analyzers.suite.collector import StaticTest

# On a scale where the test that reads most like the criterion has about 1.
_CITED = 2.0
_SAME_REQUIREMENT = 0.8
_AMBIGUOUS_ID = 0.5
_LIKE_REQUIREMENT = 0.4
_GROUP = 0.3


@dataclass(frozen=True)
class Clue:
    criterion: str  # its key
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
    clues = list(_from_ambiguous_ids(tree, specs, tests))
    for feature in specs.features:
        for criterion, test, place in citations.of(feature):
            clues.append(Clue(criterion.key, test.id, _CITED, f"cited at {place}"))
        clues += _from_links(feature, by_criterion)
    found: dict[str, dict[int, list[Clue]]] = defaultdict(dict)
    for clue in (each for each in clues if each.test in position):
        kept = found[clue.criterion].setdefault(position[clue.test], [])
        if all(each.weight != clue.weight for each in kept):
            kept.append(clue)
    return found


def _from_links(feature: Feature, links: dict[str, list[Link]]) -> Iterator[Clue]:
    requirements = {key_of(c.id): c for c in feature.criteria if c.kind == "requirement"}
    gating = [each for each in feature.criteria if each.gates]
    for criterion in gating:
        for link in links[criterion.key]:
            yield Clue(criterion.key, link.test, _GROUP, f"its group is named at {link.place}")
        for name in criterion.requirements:
            if requirement := requirements.get(key_of(name)):
                reason = f"cites {requirement.id}, as the criterion does"
                for link in links[requirement.key]:
                    yield Clue(criterion.key, link.test, _SAME_REQUIREMENT, reason)
    wordings = Wordings([each.text for each in gating])
    for requirement in requirements.values():
        if not requirement.gates and (nearest := wordings.nearest(requirement.text)) is not None:
            reason = f"cites {requirement.id}, which reads like the criterion"
            for link in links[requirement.key]:
                yield Clue(gating[nearest].key, link.test, _LIKE_REQUIREMENT, reason)


def _from_ambiguous_ids(
    tree: SourceTree, specs: Specs, tests: Sequence[StaticTest]
) -> Iterator[Clue]:
    """An ID that several features share links nothing, but it narrows the choice."""
    pointers = Pointers(tree, Catalog(specs.all_features))
    for test in tests:
        for pointer in pointers.in_words(test):
            if len(pointer.targets) > 1 and pointer.source != "module":
                reason = f"names {pointer.name}, which may mean this criterion"
                for target in (each for each in pointer.targets if len(each.members) == 1):
                    key = f"{target.feature}:{target.members[0]}"
                    yield Clue(key, test.id, _AMBIGUOUS_ID, reason)
