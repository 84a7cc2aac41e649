"""Which criteria an entry speaks of: by ID where it gives one, else by its words."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from specgate_analyzers.audit.entries import ReportEntry
from specgate_analyzers.language.stems import content_stems
from specgate_analyzers.specs.ids import find_mentions, key_of
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.specs.names import STORY_NUMBER, Names

_ITEM_NUMBER = re.compile(r"(?i)\W*(?:AC|CA)?[- #]?(\d{1,3})\b(?!\.\d)")
_LEAD = 40  # an ID further into a label is a cross-reference
_LEAST_SHARE = 0.5


class Subjects:
    def __init__(self, feature: Feature) -> None:
        self._criteria = {each.id: each for each in feature.criteria}
        self._names = Names(feature.criteria, feature.groups)
        self._with_word: dict[str, list[str]] = defaultdict(list)
        self._stories: dict[int, frozenset[str]] = {}
        for each in feature.criteria:
            for word in content_stems(f"{each.title} {each.text}"):
                self._with_word[word].append(each.id)
            for key in map(key_of, (each.id, *each.aliases)):
                if len(key) == 2 and isinstance(key[0], int):
                    self._stories[key[0]] = content_stems(each.story)

    def of(self, entry: ReportEntry) -> list[Criterion]:
        story = self._story(entry)
        ids, group = self._named(entry.label, story)
        if not ids and story and (item := _ITEM_NUMBER.match(entry.label)):
            ids = list(self._names.resolve((story, int(item[1]))) or ())
        ids = ids or self._worded_like(entry.label, group)
        if not ids and not entry.more[:1].isdigit():
            ids = self._named(entry.more, story)[0]
        ids = ids or self._worded_like(entry.more, group)
        for heading in reversed(entry.headings):
            ids = ids or self._named(heading, story)[0]
        return [self._criteria[name] for name in dict.fromkeys(ids) if name in self._criteria]

    def _named(self, text: str, story: int | None) -> tuple[list[str], list[str]]:
        """The criteria that it names, and those that it only names as members of a group."""
        ids: list[str] = []
        group: list[str] = []
        for mention in find_mentions(text):
            if mention.start <= _LEAD and not mention.id.isdecimal():
                members = self._names.resolve(key_of(mention.id), story) or ()
                (ids if len(members) == 1 else group).extend(members)
        return ids, group

    def _story(self, entry: ReportEntry) -> int | None:
        for text in (entry.label[:_LEAD], *reversed(entry.headings)):
            if number := STORY_NUMBER.search(text):
                return int(number[1])
            words = content_stems(text)
            fitting = [n for n, title in self._stories.items() if title and title <= words]
            if fitting:
                return max(fitting, key=lambda number: len(self._stories[number]))
        return None

    def _worded_like(self, label: str, among: Collection[str]) -> list[str]:
        words = content_stems(label)
        shared = Counter(
            name
            for word in words
            for name in self._with_word.get(word, ())
            if not among or name in among
        )
        best, second, *_ = (*shared.most_common(2), ("", 0), ("", 0))
        enough = 2 if among else max(3, _LEAST_SHARE * len(words))
        return [best[0]] if best[1] >= enough and best[1] > second[1] else []
