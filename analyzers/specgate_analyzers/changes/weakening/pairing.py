"""Finds each test of the base again in the change, by what it does before what it is called."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from specgate_analyzers.changes.pairs import pair_by
from specgate_analyzers.core.records import NodeId
from specgate_analyzers.suite.cases import Case
from specgate_analyzers.suite.terms import Term

_ALIKE = 0.6  # the share of a test's words that its successor must have
_MOST_HOLDERS = 40  # a word that more tests use does not lead to any one of them


class WordIndex:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases

    @cached_property
    def _holders(self) -> dict[Term, list[Case]]:
        holders = defaultdict(list)
        for case in self._cases:
            for word in case.words:
                holders[word].append(case)
        return holders

    def near(self, case: Case) -> list[Case]:
        held = (self._holders[word] for word in sorted(case.words, key=lambda word: word.key))
        rarest = sorted(filter(None, held), key=len)[:8]
        return list(dict.fromkeys(each for cases in rarest for each in cases[:_MOST_HOLDERS]))


def share(of: Case, within: Case) -> float:
    """How many of one test's words another has. Values tell more than names."""

    def weight(words: Iterable[Term]) -> int:
        return sum(2 if word.op == "const" else 1 for word in words)

    return weight(of.words & within.words) / (weight(of.words) or 1)


def are_alike(old: Case, new: Case) -> bool:
    return max(share(old, new), share(new, old)) >= _ALIKE


def pair_cases(before: Sequence[Case], after: Sequence[Case]) -> dict[Case, Case]:
    """For each old case that lives on, its successor. Duplicates may share one."""
    pairs: dict[Case, Case] = {}
    old_ids, new_ids = {case.id for case in before}, {case.id for case in after}
    old_rows = {(case.id, case.row, case.behaviour) for case in before}

    def free() -> list[Case]:
        taken = {(case.id, case.row, case.behaviour) for case in pairs.values()}
        return [case for case in after if (case.id, case.row, case.behaviour) not in taken]

    known = {(case.id, case.row, case.behaviour): case for case in after}
    pairs |= {c: known[key] for c in before if (key := (c.id, c.row, c.behaviour)) in known}
    pair_by(lambda case: (case.id, case.behaviour), before, free(), pairs)
    pair_by(lambda case: (case.name, case.behaviour), before, free(), pairs)
    pair_by(lambda case: case.behaviour, (case for case in before if case.words), free(), pairs)
    pair_by(lambda case: (case.id, case.row), before, free(), pairs)
    moved = [case for case in before if case.id not in new_ids]
    arrived = [case for case in free() if case.id not in old_ids]
    pair_by(lambda case: (NodeId.parse(case.id).in_file, case.row), moved, arrived, pairs)
    # A test that was a copy of another loses nothing as it goes.
    staying = {c.behaviour: c for c in after if (c.id, c.row, c.behaviour) in old_rows and c.words}
    pairs |= {c: staying[c.behaviour] for c in before if c not in pairs and c.behaviour in staying}
    _match_alike(pairs, [case for case in before if case not in pairs], free())
    pair_by(lambda case: case.id, before, free(), pairs)
    pair_by(
        lambda case: case.name, moved, [case for case in free() if case.id not in old_ids], pairs
    )
    return pairs


def _match_alike(pairs: dict[Case, Case], olds: list[Case], news: list[Case]) -> None:
    index = WordIndex(news)
    scored = [
        (kept + share(new, old) / 2 + (old.name == new.name) / 2, old, new)
        for old in olds
        for new in index.near(old)
        if (kept := share(old, new)) >= _ALIKE
    ]
    taken = set()
    for _, old, new in sorted(scored, key=lambda each: -each[0]):
        if old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
