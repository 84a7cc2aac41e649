"""The dialects of Markdown specs. Each is one file here that defines `DIALECT`.

Gherkin files are read by `gherkin_text`.
"""

import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import PurePosixPath

from specgate_analyzers.specs.dialects import plain
from specgate_analyzers.specs.dialects.dialect import Dialect


def all_dialects(further: Sequence[Dialect] = ()) -> tuple[Dialect, ...]:
    """In the order in which they are asked: a project's own come before ours."""
    return (*further, *_built_in())


def dialects_at(file: str, dialects: Sequence[Dialect]) -> list[Dialect]:
    """Those in one of whose places the file lies."""
    path = PurePosixPath(file)
    return [each for each in dialects if any(map(path.match, each.places))]


def dialect_of(file: str, text: str, dialects: Sequence[Dialect]) -> Dialect:
    """By its content, as teams keep one tool's specs in another's folder; else by its place."""
    by_place = dialects_at(file, dialects)
    for dialect in (*by_place, *dialects):
        if dialect.signature.search(text) and dialect is not plain.DIALECT:
            return dialect
    return by_place[0] if by_place else plain.DIALECT


@cache
def _built_in() -> list[Dialect]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    found = [module.DIALECT for module in modules if hasattr(module, "DIALECT")]
    return sorted(found, key=lambda dialect: dialect.rank)
