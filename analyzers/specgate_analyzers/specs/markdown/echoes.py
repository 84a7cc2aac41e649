"""Drops the later or shorter mentions of a criterion that a spec goes through more than once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from specgate_analyzers.specs.drafts import Draft
from specgate_analyzers.specs.ids import Key, key_of
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.marks import kind_of

_FULLEST_FIRST = ("heading", "label", "fence", "item", "text", "table")


@dataclass(frozen=True)
class Sighting:
    draft: Draft
    block: Block
    announced: bool  # by its heading; else it was found by its form or its ID alone


def without_echoes(sightings: Sequence[Sighting]) -> list[Draft]:
    """An ID in a summary table or a closing checklist is no second criterion of that ID."""
    by_id: dict[Key, list[Sighting]] = defaultdict(list)
    for each in sightings:
        if each.draft.written:
            by_id[key_of(each.draft.written)].append(each)
    echoes: set[Draft] = set()
    for same in by_id.values():
        best = min(same, key=_rank)
        # Two in like places are a fault of the spec, which `duplicate-id` reports.
        peers = [e for e in same if _rank(e) == _rank(best)] if best.announced else [best]
        echoes.update({each.draft for each in same} - {each.draft for each in peers})
    has_acceptance = any(e.announced and e.draft.kind == "acceptance" for e in sightings)
    for each in sightings:
        stray = not each.announced and kind_of(each.draft.written) not in ("acceptance", "edge")
        if stray and has_acceptance:
            each.draft.kind = "requirement"
    return [each.draft for each in sightings if each.draft not in echoes]


def _rank(sighting: Sighting) -> tuple[bool, int]:
    return not sighting.announced, _FULLEST_FIRST.index(sighting.block.kind)
