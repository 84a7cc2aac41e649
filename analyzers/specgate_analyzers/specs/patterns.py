"""Patterns such as `login:*`, by which settings and waivers name criteria."""

from fnmatch import fnmatchcase

from specgate_analyzers.specs.model import Criterion


def names_criterion(pattern: str, criterion: Criterion) -> bool:
    """Whether `ID` or `feature:ID`, with wildcards, names the criterion or one of its aliases."""
    wanted = pattern.casefold().replace("_", "-")
    feature = criterion.feature.casefold().replace("_", "-")
    names = (name.casefold().replace("_", "-") for name in (criterion.id, *criterion.aliases))
    return any(fnmatchcase(n, wanted) or fnmatchcase(f"{feature}:{n}", wanted) for n in names)
