"""The words of names in code, in a form that can be compared with a criterion's."""

import ast
from collections.abc import Iterable
from functools import lru_cache

from specgate_analyzers.language.stems import content_stems
from specgate_analyzers.promises.trigger import Stems
from specgate_analyzers.python.syntax import last_name, text_of

# Code has these everywhere, so they tie it to no criterion.
_EVERYDAY = "id get do all each one new no not up out len str int list none true false return value"
_EVERYDAY += " data args service"
# Verbs that code and spec use for one another.
_VERBS = (
    "create add insert register",
    "update edit change modify mark rename move patch",
    "delete remove purge",
)
_LONGEST_TEXT = 200
_SHORTEST_ABBREVIATION = 3


@lru_cache(maxsize=8192)
def stems(name: str) -> Stems:
    telling = content_stems(name) - content_stems(_EVERYDAY)
    return frozenset(stem for stem in telling if len(stem) > 1)


def stems_in(nodes: Iterable[ast.AST]) -> Stems:
    """The words of the names and texts among some nodes."""
    texts = (getattr(node, "arg", None) or text_of(node) or last_name(node) for node in nodes)
    return frozenset().union(*(stems(text[:_LONGEST_TEXT]) for text in texts))


def with_like_verbs(words: Stems) -> Stems:
    """`delete` too, for "remove"."""
    return words.union(*(kind for kind in map(stems, _VERBS) if kind & words))


def verbs_in(words: Stems) -> Stems:
    return with_like_verbs(words) & stems(" ".join(_VERBS))


def is_named(name: str, prose: Stems) -> bool:
    """Whether prose has every word of a name."""
    return bool(stems(name)) and stems(name) <= prose


def is_short_for(name: str, prose: Stems) -> bool:
    """As `org_id` is for "organisation"."""
    starts = (stem for stem in stems(name) if len(stem) >= _SHORTEST_ABBREVIATION)
    return any(word.startswith(start) for start in starts for word in prose)
