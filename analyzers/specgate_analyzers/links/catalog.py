"""Every name that a test may use, across all features, and which feature a shared name means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from specgate_analyzers.core.places import Place
from specgate_analyzers.language.words import words_of
from specgate_analyzers.specs.ids import Key, find_mentions, key_of
from specgate_analyzers.specs.model import Feature
from specgate_analyzers.specs.names import Names, other_spelling

_FEATURE_CUES = frozenset({"feature", "features", "spec", "specs", "task", "tasks"})


@dataclass(frozen=True)
class Context:
    """What the surroundings of a name say about it."""

    # Sets of features that are named there, the most telling first.
    features: tuple[frozenset[str], ...] = ()
    story: int | None = None


@dataclass(frozen=True)
class Target:
    feature: str
    members: tuple[str, ...]  # criterion IDs: several for a group, none for an unmapped row


class Catalog:
    """Each look-up gives no target for an unknown name, and several for an ambiguous one."""

    def __init__(self, features: Iterable[Feature]) -> None:
        by_name = {feature.name: feature for feature in features}
        self._names = {name: Names(f.criteria, f.groups) for name, f in by_name.items()}
        self._owners: dict[Key, list[str]] = defaultdict(list)
        self._titles: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._spellings: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_key = {key_of(name): name for name in by_name}
        for name, feature in by_name.items():
            for key in self._names[name].members:
                self._owners[key].append(name)
            for criterion in (each for each in feature.criteria if each.title):
                self._titles[title_key(criterion.title)][name].append(criterion.id)
            for spelling in _spellings(name):
                self._spellings[spelling].add(name)
        self.keys = self._owners.keys()
        self.has_titles = bool(self._titles)
        self._longest = max(map(len, self._spellings), default=0)
        self._first_words = {spelling[0] for spelling in self._spellings}

    def feature_called(self, name: str) -> str | None:
        """`login` for "Login", and `004-note-list` also for "note-list"."""
        fitting = self._spellings.get(tuple(words_of(name)), set())
        return self._by_key.get(key_of(name)) or (min(fitting) if len(fitting) == 1 else None)

    def features_named_in(self, text: str) -> tuple[frozenset[str], frozenset[str]]:
        """Those named unmistakably, as in `specs/login`, and all whose name occurs at all."""
        words = words_of(text) if len(self._names) > 1 else []
        plainly, merely, start = set[str](), set[str](), 0
        while start < len(words):
            length = self._longest if words[start] in self._first_words else 0
            while length and tuple(words[start : start + length]) not in self._spellings:
                length -= 1
            spelling = tuple(words[start : start + length])
            cued = start > 0 and words[start - 1] in _FEATURE_CUES
            if length and (cued or not spelling[-1].isdigit() or len(spelling) > 1):
                merely |= self._spellings[spelling]
                if cued or (len(spelling) > 1 and spelling[0].isdigit()):
                    plainly |= self._spellings[spelling]
            start += length or 1
        return frozenset(plainly), frozenset(merely)

    def may_know(self, key: Key) -> bool:
        is_item = len(key) == 2 and key[0] in ("ac", "as", "ca") and isinstance(key[1], int)
        return is_item or key in self._owners or other_spelling(key) in self._owners

    def find(self, key: Key, context: Context, feature: str = "") -> list[Target]:
        """`feature` is a prefix, which counts only if it names one."""
        if named := self.feature_called(feature) if feature else None:
            return self._targets([named], key, context.story)
        if len(self._names) == 1:
            return self._targets(self._names, key, context.story)
        for names in context.features:
            if targets := self._targets(sorted(names), key, context.story):
                return _narrowed(targets, context)
        # Every feature has its positions, so in a file about one feature they mean no other.
        if any(context.features) and key and len(str(key[0])) == 1:
            return []
        owners = self._owners.get(key) or self._owners.get(other_spelling(key, context.story), [])
        return self._targets(owners[:10], key, context.story)

    def find_marked(
        self, marker: str, context: Context, place: Place | None = None
    ) -> list[list[Target]]:
        """A marker holds one name, or a list or range of IDs."""
        prefix, _, name = marker.partition(":")
        if not self.feature_called(prefix) or not name:
            prefix, name = "", marker
        if targets := self._find_anywhere(key_of(name), context, prefix):
            return [targets]
        if titled := self.find_title(name, context):
            return [titled]
        several = list(
            find_mentions(name, place.file, place.line) if place else find_mentions(name)
        )
        if len(several) < 2:
            return [[]]
        return [self._find_anywhere(key_of(each.id), context, prefix) for each in several]

    def find_title(self, title: str, context: Context) -> list[Target]:
        owners = self._titles.get(title_key(title), {})
        named = next(
            (both for names in context.features if (both := names & owners.keys())), owners
        )
        targets = [Target(name, (each,)) for name in sorted(named) for each in owners[name]]
        return _narrowed(targets, context)

    def _find_anywhere(self, key: Key, context: Context, feature: str) -> list[Target]:
        return self.find(key, context, feature) or self.find(key, Context(), feature)

    def _targets(self, features: Iterable[str], key: Key, story: int | None) -> list[Target]:
        found = ((name, self._names[name].resolve(key, story)) for name in features)
        return [Target(name, members) for name, members in found if members is not None]


def title_key(title: str) -> str:
    """A title and a test's name agree in their letters, not in their spaces and apostrophes."""
    return "".join(words_of(title))


def _spellings(feature: str) -> Sequence[tuple[str, ...]]:
    words = tuple(words_of(feature))
    numbered = len(words) > 1 and re.fullmatch(r"\d+", words[0])
    return [words, words[1:], words[:1]] if numbered else [words] if words else []


def _narrowed(targets: list[Target], context: Context) -> list[Target]:
    for names in context.features:
        targets = [each for each in targets if each.feature in names] or targets
    return targets
