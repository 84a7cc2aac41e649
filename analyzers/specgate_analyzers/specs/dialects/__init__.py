"""One file a dialect of Markdown specs. Gherkin files are read by `gherkin_text`."""

from pathlib import PurePosixPath

from specgate_analyzers.specs.dialects import add, dot_specs, kiro, openspec, plain, rune, spec_kit
from specgate_analyzers.specs.dialects.dialect import Dialect

# The most telling signature comes first.
DIALECTS = tuple(each.DIALECT for each in (add, openspec, rune, spec_kit, dot_specs, kiro))


def dialect_of(file: str, text: str) -> Dialect:
    """By its content, as teams keep one tool's specs in another's folder; else by its place."""
    path = PurePosixPath(file)
    by_place = [each for each in DIALECTS if any(map(path.match, each.places))]
    by_content = (each for each in (*by_place, *DIALECTS) if each.signature.search(text))
    return next(by_content, by_place[0] if by_place else plain.DIALECT)
