"""Finds the story that a traceability row points at, by its number, title or priority."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from specgate_analyzers.language.words import STOP_WORDS, words_of
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.specs.names import STORY_NUMBER

EDGE = re.compile(r"(?i)\W{0,4}(?:edge|casos? de borda|casos? l[ií]mite)")
_PRIORITY = re.compile(r"(?<![\w-])P\d(?!\d)")
_LABEL = re.compile(r"p\d|mvp|ac\d*|\d+")
# A word or a priority that more stories share tells nothing, and would cost quadratic time.
_MAX_SHARED = 20
_TITLE_WEIGHT = 2


class Stories:
    def __init__(self, criteria: Sequence[Criterion]) -> None:
        self._edges = tuple(each.id for each in criteria if each.kind == "edge")
        self._members: dict[str, list[str]] = defaultdict(list)
        self._numbers: dict[str, int] = {}
        self._by_priority: dict[str, dict[str, None]] = defaultdict(dict)
        self._weights: dict[str, dict[str, int]] = defaultdict(dict)  # by word, then by story
        for each in (each for each in criteria if each.kind == "acceptance"):
            self._members[each.story].append(each.id)
            self._by_priority[each.priority][each.story] = None
            for word in _words(each.text):
                self._weights[word][each.story] = 1
            for key in map(key_of, (each.id, *each.aliases)):
                if len(key) == 2 and isinstance(key[0], int):
                    self._numbers[each.story] = key[0]
        self._by_number = {number: title for title, number in self._numbers.items()}
        self._by_title = {_title_key(title): title for title in self._members}
        for title in self._members:
            for word in _words(title):
                self._weights[word][title] = _TITLE_WEIGHT

    def members_of(self, cell: str) -> tuple[str, ...]:
        if EDGE.match(cell):
            return self._edges
        return tuple(member for title in self._titles(cell) for member in self._members[title])

    def number_of(self, cell: str) -> int | None:
        titles = self._titles(cell)
        return self._numbers.get(titles[0]) if len(titles) == 1 else None

    def _titles(self, cell: str) -> list[str]:
        if numbers := [int(number) for number in STORY_NUMBER.findall(cell)]:
            return [self._by_number[number] for number in numbers if number in self._by_number]
        if (key := _title_key(cell)) and key in self._by_title:
            return [self._by_title[key]]
        priorities = dict.fromkeys(_PRIORITY.findall(cell))
        fitting = [self._by_priority.get(each, {}) for each in priorities]
        words = _words(cell)
        scores: Counter[str] = Counter()
        for weights in (self._weights.get(word, {}) for word in words):
            if len(weights) < _MAX_SHARED:
                scores.update({t: w for t, w in weights.items() if not fitting or t in fitting[0]})
        best = max(scores.values(), default=0)
        if best and len(fitting) < 2 and (fitting or best > len(words)):
            return sorted(title for title, score in scores.items() if score == best)
        return [title for titles in fitting if len(titles) < _MAX_SHARED for title in titles]


def _words(text: str) -> set[str]:
    return {word for word in words_of(text[:1000]) if not _LABEL.fullmatch(word)} - STOP_WORDS


def _title_key(title: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(title) if not re.fullmatch(r"p\d|mvp", word))
