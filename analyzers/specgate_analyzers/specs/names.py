"""Resolves any name of a criterion or group within one feature."""

import re
from collections.abc import Iterable

from specgate_analyzers.specs.ids import Key, key_of
from specgate_analyzers.specs.model import Criterion, Group

# "US2", "User Story 2", "us_2"
STORY_NUMBER = re.compile(r"(?i)(?<![a-z])(?:us|(?:user[ _]?)?story)[ _-]?(\d{1,3})(?![\d.]\d)")
_ITEM_PREFIXES = frozenset({"ac", "as", "ca"})


class Names:
    def __init__(self, criteria: Iterable[Criterion], groups: Iterable[Group] = ()) -> None:
        self.members: dict[Key, tuple[str, ...]] = {key_of(g.id): g.members for g in groups}
        for criterion in criteria:
            for name in (criterion.id, *criterion.aliases):
                self.members[key_of(name)] = (criterion.id,)
        positions = [key for key in self.members if len(key) == 2 and isinstance(key[0], int)]
        stories = {int(key[0]) for key in positions}
        # Where AC-1 is written on a criterion, AC-9 is a mistake and not the ninth.
        self._has_item_ids = any((prefix, 1) in self.members for prefix in _ITEM_PREFIXES)
        is_continuous = any(len(key) == 2 and key[0] == "ac" for key in self.members)
        self._only_story = (
            min(stories) if stories and (len(stories) == 1 or is_continuous) else None
        )

    def resolve(self, key: Key, story: int | None = None) -> tuple[str, ...] | None:
        """The IDs behind a name. `AC3` is the third of `story`, or of the only story."""
        if key in self.members:
            return self.members[key]
        if len(key) == 2 and self._has_item_ids:
            return None
        return self.members.get(other_spelling(key, story or self._only_story))


def other_spelling(key: Key, story: int | None = None) -> Key:
    """`AC-2.1` and `Req 2.1` for 2.1, `AC-PAY-03` for PAY-03, and `AC1` in story 2 for 2.1."""
    if len(key) > 2 and key[0] in (*_ITEM_PREFIXES, "req", "r"):
        return key[1:]
    return (story, key[1]) if story and len(key) == 2 and key[0] in _ITEM_PREFIXES else key
