"""What sets one way of writing specs apart from the others."""

import re
from collections.abc import Callable
from dataclasses import dataclass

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
