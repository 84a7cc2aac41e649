"""A brief, before it is put into Markdown or JSON."""

from dataclasses import dataclass

from specgate_analyzers.faults.model import Fault
from specgate_analyzers.judgement.model import Challenge
from specgate_analyzers.specs.model import Criterion


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    run: bool  # by the criterion's tests


@dataclass(frozen=True)
class Excerpt:
    file: str
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Brief:
    criterion: Criterion
    promises: tuple[str, ...]
    parent: str  # the requirement or story that it belongs to
    siblings: tuple[str, ...]
    code: tuple[Excerpt, ...]
    not_run: tuple[str, ...]  # functions in `code` that no test of the criterion runs
    written: tuple[tuple[Fault, Challenge], ...]
    tests: tuple[Excerpt, ...]  # only in a second round
    cut: tuple[str, ...]  # what did not fit
