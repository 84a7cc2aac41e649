"""What sets one way of writing specs apart from the others."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.drafts import Reading
from specgate_analyzers.specs.markdown.outline import Document


@dataclass(frozen=True)
class Dialect:
    name: str
    places: tuple[str, ...]  # globs of the files that are read without being asked for
    signature: re.Pattern[str]  # tells it by its content, wherever the file lies
    read: Callable[[Document], Reading]
    has_tasks: bool = False  # in a tasks.md beside the spec
    rank: int = 100  # where the signatures of several dialects match, the lowest rank wins
    # Its places gate only in a project without other specs, and may hold files without criteria.
    optional: bool = False
    # For a file in one of its places, where the name of the file or its folder will not do.
    feature_name: Callable[[str], str] | None = None
    # Amends a reading from other files. It gets the file's path and those of all specs that gate.
    revise: Callable[[Reading, str, SourceTree, Collection[str]], None] | None = None
