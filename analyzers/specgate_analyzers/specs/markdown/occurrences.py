"""Weighs each occurrence of a criterion against the others in its file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from specgate_analyzers.specs.drafts import Draft
from specgate_analyzers.specs.ids import Key, key_of
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.marks import kind_of

_FULLEST_FIRST = ("heading", "label", "fence", "item", "text", "table")


@dataclass(frozen=True)
class Occurrence:
    draft: Draft
    block: Block
    announced: bool  # by its heading; else it was found by its form or its ID alone
    under_unknown_label: bool

    @property
    def is_marked(self) -> bool:
        """It has a checkbox, an ID, a scenario's title or the form of a criterion."""
        draft = self.draft
        return self.block.tick is not None or bool(
            draft.written or draft.scenario or draft.clauses.formal
        )


def without_repeats(occurrences: Sequence[Occurrence]) -> list[Draft]:
    """An ID in a summary table or a closing checklist is no second criterion of that ID."""
    by_id: dict[Key, list[Occurrence]] = defaultdict(list)
    for each in occurrences:
        if each.draft.written:
            by_id[key_of(each.draft.written)].append(each)
    repeats: set[Draft] = set()
    for same in by_id.values():
        best = min(same, key=_rank)
        # Two in like places are a fault of the spec, which `duplicate-id` reports.
        peers = [e for e in same if _rank(e) == _rank(best)] if best.announced else [best]
        repeats.update({each.draft for each in same} - {each.draft for each in peers})
    return [each.draft for each in occurrences if each.draft not in repeats]


def demote_doubtful(occurrences: Sequence[Occurrence]) -> None:
    """Beside clear criteria, a doubtful one is kept as a requirement: listed, but not gating."""
    clear = [each for each in occurrences if each.announced and each.draft.kind == "acceptance"]
    if not clear:
        return
    marks_its_criteria = sum(each.is_marked for each in clear) > 0.4 * len(clear)
    for each in occurrences:
        stray = not each.announced and kind_of(each.draft.written) not in ("acceptance", "edge")
        plain = each.draft.kind == "acceptance" and each.under_unknown_label and not each.is_marked
        if stray or (plain and marks_its_criteria):
            each.draft.kind = "requirement"


def _rank(occurrence: Occurrence) -> tuple[bool, int]:
    return not occurrence.announced, _FULLEST_FIRST.index(occurrence.block.kind)
