"""Patterns such as `login:*`, by which settings and waivers name criteria."""

from fnmatch import fnmatchcase

from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.model import Criterion


def names_criterion(pattern: str, criterion: Criterion) -> bool:
    """Whether `ID` or `feature:ID`, with wildcards, names the criterion or one of its aliases."""
    feature, colon, wanted = _plain(pattern).partition(":")
    if not colon or not fnmatchcase(_plain(criterion.feature), feature):
        wanted = _plain(pattern)
    names = (criterion.id, *criterion.aliases)
    if any(mark in wanted for mark in "*?["):
        return any(fnmatchcase(_plain(name), wanted) for name in names)
    return key_of(wanted) in map(key_of, names)


def _plain(name: str) -> str:
    return name.casefold().replace("_", "-")
